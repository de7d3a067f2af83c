#include "geometry/orbit.h"

#include "core/percentile.h"

enum { LONGEST_SIDE = 1920 };

static void add_to_scatter(shoal_vec3 scatter[3], shoal_vec3 vector)
{
    for (int r = 0; r < 3; r++) scatter[r] = shoal_vec3_step(scatter[r], vector.at[r], vector);
}

/* The normal of the plane in which some vectors lie, if they spread over one widely enough. */
static bool find_plane(const shoal_vec3 scatter[3], double least_spread, shoal_vec3 *normal)
{
    /* The adjugate of a flat scatter has every row along the normal. */
    shoal_vec3 adjugate[3];
    shoal_vec3_adjugate(scatter, adjugate);
    int best = 0;
    for (int r = 1; r < 3; r++)
        if (adjugate[r].at[r] > adjugate[best].at[best]) best = r;
    *normal = shoal_vec3_unit(shoal_vec3_transform(adjugate, adjugate[best]));
    const double total = scatter[0].at[0] + scatter[1].at[1] + scatter[2].at[2];
    const double area = shoal_vec3_dot(*normal, shoal_vec3_transform(adjugate, *normal));
    const double thickness = shoal_vec3_dot(*normal, shoal_vec3_transform(scatter, *normal));
    return area > least_spread * total * total && thickness < 0.01 * total;
}

/* Up is across the ring in which the cameras stand, or across their horizons, or else their own mean. */
static shoal_vec3 find_up(const shoal_camera *cameras, size_t count)
{
    shoal_vec3 middle = {0}, up = {0}, places[3] = {0}, horizons[3] = {0}, gazes[3] = {0}, normal;
    for (size_t i = 0; i < count; i++) middle = shoal_vec3_step(middle, 1 / (double)count, cameras[i].centre);
    for (size_t i = 0; i < count; i++) {
        add_to_scatter(places, shoal_vec3_minus(cameras[i].centre, middle));
        add_to_scatter(horizons, cameras[i].axes[0]);
        add_to_scatter(gazes, cameras[i].axes[2]);
        up = shoal_vec3_step(up, -1 / (double)count, cameras[i].axes[1]);
    }
    const bool is_ring = find_plane(places, 0.05, &normal) &&
                         shoal_vec3_dot(normal, shoal_vec3_transform(gazes, normal)) < 0.7 * (double)count;
    if (is_ring || (find_plane(horizons, 0.02, &normal) && fabs(shoal_vec3_dot(up, normal)) > 0.5))
        return shoal_vec3_scale(shoal_vec3_dot(up, normal) < -0.1 ? -1 : 1, normal);
    return shoal_vec3_length(up) > 0.1 ? shoal_vec3_unit(up) : shoal_vec3_scale(-1, cameras[0].axes[1]);
}

static shoal_lens plain_lens(const shoal_lens *like)
{
    const int longest = like->width > like->height ? like->width : like->height;
    const float scale = fminf(1, LONGEST_SIDE / (float)longest);
    const float width = ceilf(scale * (float)like->width - 0.01F),
                height = ceilf(scale * (float)like->height - 0.01F);
    return (shoal_lens){(int)width, (int)height, scale * like->fx, scale * like->fx, width / 2, height / 2};
}

typedef struct {
    double start, step;
} sweep;

/* Leaves out the widest gap between the cameras' bearings, if it is more than a third of the circle. */
static sweep choose_sweep(double *bearings, size_t camera_count, size_t count)
{
    const double first = bearings[0];
    shoal_sort_reals(bearings, camera_count);
    double start = bearings[0], gap = bearings[0] + 2 * M_PI - bearings[camera_count - 1];
    for (size_t i = 1; i < camera_count; i++) {
        if (bearings[i] - bearings[i - 1] <= gap) continue;
        gap = bearings[i] - bearings[i - 1];
        start = bearings[i];
    }
    if (gap <= 2 * M_PI / 3) return (sweep){first, 2 * M_PI / (double)count};
    const double step = (2 * M_PI - gap) / (double)count;
    return (sweep){start + step / 2, step};
}

shoal_status shoal_orbit_make(const shoal_box *box, const shoal_camera *cameras, size_t camera_count,
                              shoal_camera *orbit, size_t count, shoal_error *err)
{
    double *bearings = calloc(3 * camera_count, sizeof *bearings);
    if (!bearings) return SHOAL_NO_MEMORY(err, "an orbit");
    double *heights = bearings + camera_count, *radii = heights + camera_count;
    const shoal_vec3 diagonal = shoal_vec3_minus(box->high, box->low), target = shoal_box_middle(box);
    const shoal_vec3 up = find_up(cameras, camera_count);
    const shoal_vec3 east =
        shoal_vec3_unit(shoal_vec3_cross(up, (shoal_vec3){{fabs(up.at[0]) < 0.5, fabs(up.at[0]) >= 0.5}}));
    const shoal_vec3 north = shoal_vec3_cross(up, east);
    for (size_t i = 0; i < camera_count; i++) {
        const shoal_vec3 offset = shoal_vec3_minus(cameras[i].centre, target);
        bearings[i] = atan2(shoal_vec3_dot(offset, north), shoal_vec3_dot(offset, east));
        heights[i] = shoal_vec3_dot(offset, up);
        radii[i] = hypot(shoal_vec3_dot(offset, north), shoal_vec3_dot(offset, east));
    }
    const shoal_vec3 hub = shoal_vec3_step(target, shoal_median(heights, camera_count), up);
    const double radius = fmax(shoal_median(radii, camera_count), 0.05 * shoal_vec3_length(diagonal));
    const sweep arc = choose_sweep(bearings, camera_count, count);
    for (size_t i = 0; i < count; i++) {
        const double bearing = arc.start + arc.step * (double)i;
        const shoal_vec3 centre =
            shoal_vec3_step(shoal_vec3_step(hub, radius * cos(bearing), east), radius * sin(bearing), north);
        orbit[i] = shoal_camera_look_at(plain_lens(&cameras[0].lens), centre, target, up);
    }
    free(bearings);
    return SHOAL_OK;
}

shoal_vec3 shoal_orbit_direction(shoal_vec3 up, double bearing, double elevation)
{
    const shoal_vec3 front = {{0, -up.at[2], up.at[2] == 0}};
    const shoal_vec3 level =
        shoal_vec3_step(shoal_vec3_scale(cos(bearing), front), sin(bearing), shoal_vec3_cross(up, front));
    return shoal_vec3_step(shoal_vec3_scale(cos(elevation), level), sin(elevation), up);
}

void shoal_orbit_circle(shoal_vec3 middle, double radius, const shoal_circle *circle, shoal_camera *orbit,
                        size_t count)
{
    const float width = (float)circle->width, height = (float)circle->height;
    const float focal = (float)(width / 2 / tan(circle->field_of_view / 2));
    const shoal_lens lens = {circle->width, circle->height, focal, focal, width / 2, height / 2};

    const double distance =
        circle->distance > 0 ? circle->distance : radius * hypot(1, 2 * focal / fminf(width, height));
    for (size_t i = 0; i < count; i++) {
        const double bearing = 2 * M_PI * (double)i / (double)count,
                     elevation = circle->elevations[i % circle->elevation_count];
        orbit[i] = shoal_camera_look_at(
            lens, shoal_vec3_step(middle, distance, shoal_orbit_direction(circle->up, bearing, elevation)),
            middle, shoal_orbit_direction(circle->up, bearing, elevation + M_PI / 2));
    }
}
