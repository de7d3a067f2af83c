#include "commands/render.h"
#include "core/quantity.h"
#include "io/folders.h"
#include "io/mesh_formats.h"
#include "io/picture.h"
#include "io/points.h"

#include <ctype.h>
#include <string.h>

enum { MOST_SAMPLES = 16, MOST_TYPED_CUBES = 256, MOST_CUBES = SHOAL_MOST_VIEWS / 6 };

static const double degree = M_PI / 180, farthest_light = 1000;

static shoal_status refuse(const char *option, const char *wanted, const char *text, shoal_error *err)
{
    return SHOAL_FAIL(err, SHOAL_EINPUT, "--%s takes %s, not '%s'", option, wanted, text);
}

static shoal_status check_size(const char *option, double width, double height, shoal_error *err)
{
    const shoal_status status = shoal_picture_check_size(width, height, err);
    if (status) shoal_error_prefix(err, "--%s", option);
    return status;
}

static shoal_status parse_circle(const shoal_mesh_render_options *given, shoal_staging *staging,
                                 shoal_error *err)
{
    shoal_circle *circle = &staging->circle;
    const char *size = given->size ? given->size : "1280x960", *up = given->up ? given->up : "y";
    const char *axis = up + (*up == '-' || *up == '+');
    double sides[2];
    if (shoal_parse_reals(size, "xX,", sides, 2) != 2 || sides[0] != floor(sides[0]) ||
        sides[1] != floor(sides[1]))
        return refuse("size", "WIDTHxHEIGHT, such as 1920x1080", size, err);
    const shoal_status status = check_size("size", sides[0], sides[1], err);
    if (status) return status;
    if (strlen(axis) != 1 || !strchr("xyzXYZ", *axis)) return refuse("up", "x, y, z, -x, -y or -z", up, err);
    if (given->field_of_view >= 180 || (given->field_of_view > 0 && given->field_of_view < 0.01))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--fov takes from 0.01 degrees to less than 180");
    *circle = (shoal_circle){(int)sides[0], (int)sides[1],
                             degree * (given->field_of_view > 0 ? given->field_of_view : 45),
                             .distance = given->distance, .elevations = staging->elevations};
    circle->up.at[tolower(*axis) - 'x'] = *up == '-' ? -1 : 1;
    circle->elevation_count = shoal_parse_reals(given->elevation ? given->elevation : "20", ",",
                                                staging->elevations, SHOAL_MOST_ELEVATIONS);
    for (size_t i = 0; i < circle->elevation_count; i++) staging->elevations[i] *= degree;
    return circle->elevation_count > 0
               ? SHOAL_OK
               : refuse("elevation", "up to 64 angles in degrees, such as 10,40", given->elevation, err);
}

static shoal_status parse_lighting(const shoal_mesh_render_options *given, shoal_lighting *lighting,
                                   shoal_error *err)
{
    double colour[3] = {0};
    const uint64_t samples = given->samples == SHOAL_NOT_GIVEN ? 1 : given->samples;
    *lighting = (shoal_lighting){.ambient = 0.35,
                                 .samples = (int)samples,
                                 .has_ground = given->ground,
                                 .has_shadows = !given->no_shadows};
    if (samples == 0 || samples > MOST_SAMPLES)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--samples takes 1 to %d", MOST_SAMPLES);
    if (given->light && shoal_parse_reals(given->light, ",", lighting->light.at, 3) != 3)
        return refuse("light", "a point X,Y,Z", given->light, err);
    if (given->ambient && !(shoal_parse_real(given->ambient, &lighting->ambient) && lighting->ambient >= 0 &&
                            lighting->ambient <= 1))
        return refuse("ambient", "a number from 0 to 1", given->ambient, err);
    bool is_colour = !given->background || shoal_parse_reals(given->background, ",", colour, 3) == 3;
    for (int c = 0; c < 3; c++)
        is_colour &= colour[c] >= 0 && colour[c] <= 255 && colour[c] == floor(colour[c]);
    lighting->background = shoal_colour_pack(colour[0] / 255, colour[1] / 255, colour[2] / 255);
    return is_colour ? SHOAL_OK
                     : refuse("background", "R,G,B, whole numbers from 0 to 255", given->background, err);
}

static shoal_status read_centres(const char *text, shoal_mesh *centres, shoal_error *err)
{
    shoal_vec3 typed[MOST_TYPED_CUBES];
    double numbers[3 * MOST_TYPED_CUBES];
    const size_t count = shoal_parse_reals(text, ",;:", numbers, SHOAL_LEN(numbers));
    if (count == 0 && (shoal_is_file(text) || strpbrk(text, "/_") || *shoal_path_extension(text)))
        return shoal_points_read(text, centres, err);
    if (count == 0 || count % 3)
        return refuse("cube", "points X,Y,Z[:X,Y,Z...], or a file of points", text, err);
    memcpy(typed, numbers, count * sizeof *numbers);
    shoal_status status = SHOAL_OK;
    for (size_t i = 0; !status && i < count / 3; i++) status = shoal_mesh_add_point(centres, typed[i], err);
    return status;
}

static shoal_status parse_cubes(const shoal_mesh_render_options *given, shoal_staging *staging,
                                shoal_error *err)
{
    const char *depth = given->cube_depth ? given->cube_depth : "float";
    const int bits = strcmp(depth, "16") == 0 ? 16 : strcmp(depth, "24") == 0 ? 24 : 0;
    const double size = given->cube_size == SHOAL_NOT_GIVEN ? 512 : (double)given->cube_size;
    if (!bits && strcasecmp(depth, "float") != 0) return refuse("cube-depth", "float, 16 or 24", depth, err);
    if (!bits && given->near + given->far > 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--near and --far go with --cube-depth 16 or 24");
    if (!given->cubes)
        return given->cube_depth || given->cube_size != SHOAL_NOT_GIVEN
                   ? SHOAL_FAIL(err, SHOAL_EINPUT, "--cube-size and --cube-depth go with --cube")
                   : SHOAL_OK;
    const shoal_vector *centres = &staging->cube_centres.points;
    shoal_status status = check_size("cube-size", size, size, err);
    if (status || (status = read_centres(given->cubes, &staging->cube_centres, err))) return status;
    staging->cubes = (shoal_cubes){centres->items, centres->count, (int)size, bits, given->near, given->far};
    return centres->count <= MOST_CUBES
               ? SHOAL_OK
               : SHOAL_FAIL(err, SHOAL_EINPUT, "--cube takes up to %d points", MOST_CUBES);
}

shoal_status shoal_staging_parse(const shoal_mesh_render_options *given, shoal_staging *staging,
                                 shoal_error *err)
{
    shoal_status status = shoal_film_parse(&given->film, &staging->film, err);
    if (!status) status = parse_circle(given, staging, err);
    if (!status) status = parse_lighting(given, &staging->lighting, err);
    if (!status && given->light_size != SHOAL_NOT_GIVEN)
        status = given->light_depth
                     ? check_size("light-size", (double)given->light_size, (double)given->light_size, err)
                     : SHOAL_FAIL(err, SHOAL_EINPUT, "--light-size goes with --light-depth");
    return status ? status : parse_cubes(given, staging, err);
}

/* It looks at the middle of the box, and just takes in its corners. */
static shoal_status aim_light(const shoal_box *box, int size, shoal_staging *staging, shoal_error *err)
{
    const shoal_vec3 light = staging->lighting.light, middle = shoal_box_middle(box);
    const shoal_vec3 forward = shoal_vec3_unit(shoal_vec3_minus(middle, light)), up = staging->circle.up;
    shoal_camera *camera = &staging->from_light;
    *camera = shoal_camera_look_at(
        (shoal_lens){0}, light, middle,
        fabs(shoal_vec3_dot(forward, up)) < 0.999 ? up : shoal_orbit_direction(up, M_PI, 0));
    double widest = 1e-6;
    for (int k = 0; k < 8; k++) {
        shoal_vec3 corner;
        for (int axis = 0; axis < 3; axis++)
            corner.at[axis] = (k >> axis & 1 ? box->high : box->low).at[axis] - light.at[axis];
        const shoal_vec3 own = shoal_vec3_transform(camera->axes, corner);
        widest = own.at[2] > 0 ? fmax(widest, fmax(fabs(own.at[0]), fabs(own.at[1])) / own.at[2]) : INFINITY;
    }
    const float half = (float)size / 2, focal = (float)(half / widest);
    camera->lens = (shoal_lens){size, size, focal, focal, half, half};
    if (widest < 10) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "--light-depth: the light is too near for one picture to hold the mesh; give its place "
                      "to --cube instead");
}

static shoal_status complete_cubes(const shoal_box *box, shoal_cubes *cubes, shoal_error *err)
{
    double reach = 0;
    for (size_t i = 0; i < cubes->count; i++)
        reach =
            fmax(reach, shoal_box_radius(box) +
                            shoal_vec3_length(shoal_vec3_minus(cubes->centres[i], shoal_box_middle(box))));
    if (cubes->far == 0) cubes->far = 1.01 * reach;
    if (cubes->near == 0) cubes->near = cubes->far / 1000;
    return cubes->near < cubes->far
               ? SHOAL_OK
               : SHOAL_FAIL(err, SHOAL_EINPUT, "--near must be less than --far, which is %g", cubes->far);
}

shoal_status shoal_staging_complete(const shoal_mesh_render_options *given, const shoal_box *box,
                                    shoal_staging *staging, shoal_error *err)
{
    shoal_lighting *lighting = &staging->lighting;
    const shoal_vec3 up = lighting->up = staging->circle.up, middle = shoal_box_middle(box);
    const double radius = shoal_box_radius(box);
    /* A little way down, so that it does not fight with a floor of the mesh's own. */
    lighting->ground = fmin(shoal_vec3_dot(box->low, up), shoal_vec3_dot(box->high, up)) - 1e-5 * radius;
    if (!given->light)
        lighting->light =
            shoal_vec3_step(middle, 8 * radius, shoal_orbit_direction(up, -35 * degree, 50 * degree));
    if (!(shoal_vec3_length(shoal_vec3_minus(lighting->light, middle)) <= farthest_light * radius))
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "--light must lie within %g of the mesh, or its shadows would lose their precision",
                          farthest_light * radius);
    const shoal_status status =
        given->light_depth
            ? aim_light(box, given->light_size == SHOAL_NOT_GIVEN ? 1024 : (int)given->light_size, staging,
                        err)
            : SHOAL_OK;
    return status || !given->cubes ? status : complete_cubes(box, &staging->cubes, err);
}
