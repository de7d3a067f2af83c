#include "core/numbers.h"
#include "core/percentile.h"
#include "geometry/box.h"

enum { FEWEST_POINTS = 20, MOST_NEIGHBOUR_SEARCHES = 200 };

static double longest_side(const shoal_box *box)
{
    const shoal_vec3 sides = shoal_vec3_minus(box->high, box->low);
    return fmax(sides.at[0], fmax(sides.at[1], sides.at[2]));
}

static shoal_box widen(shoal_box box, double margin)
{
    const shoal_vec3 ones = {{1, 1, 1}};
    return (shoal_box){shoal_vec3_step(box.low, -margin, ones), shoal_vec3_step(box.high, margin, ones)};
}

static bool holds(const shoal_box *box, shoal_vec3 point)
{
    for (int i = 0; i < 3; i++)
        if (point.at[i] < box->low.at[i] || point.at[i] > box->high.at[i]) return false;
    return true;
}

/* The box of the points within the fence, less a percentage of them at each end of each axis. */
static shoal_box trim(const shoal_vec3 *points, size_t count, const shoal_box *fence, double percent,
                      double *scratch)
{
    shoal_box box;
    for (int axis = 0; axis < 3; axis++) {
        size_t kept = 0;
        for (size_t i = 0; i < count; i++)
            if (!fence || holds(fence, points[i])) scratch[kept++] = points[i].at[axis];
        shoal_sort_reals(scratch, kept);
        box.low.at[axis] = shoal_percentile(scratch, kept, percent);
        box.high.at[axis] = shoal_percentile(scratch, kept, 100 - percent);
    }
    return box;
}

/* Percentiles alone would either cut into the subject or let distant background in. */
static shoal_box round_points(const shoal_vec3 *points, size_t count, double *scratch)
{
    const shoal_box core = trim(points, count, NULL, 10, scratch),
                    fence = widen(core, 0.6 * longest_side(&core));
    const shoal_box box = trim(points, count, &fence, 0.25, scratch);
    return widen(box, 0.04 * longest_side(&box));
}

/* The point nearest to the cameras' axes, if those meet at more than a few degrees. */
static bool find_focus(const shoal_camera *cameras, size_t count, shoal_vec3 *focus)
{
    shoal_vec3 rows[3] = {0}, adjugate[3], sum = {0};
    for (size_t i = 0; i < count; i++) {
        const shoal_vec3 axis = cameras[i].axes[2],
                         centre = shoal_vec3_minus(cameras[i].centre, cameras[0].centre);
        for (int r = 0; r < 3; r++) {
            rows[r] = shoal_vec3_step(rows[r], -axis.at[r], axis);
            rows[r].at[r] += 1;
        }
        sum = shoal_vec3_step(sum, 1, shoal_vec3_step(centre, -shoal_vec3_dot(centre, axis), axis));
    }
    shoal_vec3_adjugate(rows, adjugate);
    const double determinant = shoal_vec3_dot(rows[0], adjugate[0]);
    if (!(determinant > 1e-3 * pow((double)count, 3))) return false;
    *focus = shoal_vec3_step(cameras[0].centre, 1 / determinant, shoal_vec3_transform(adjugate, sum));
    return true;
}

/* Half the picture's longer side at unit depth, capped so that a wide lens does not swallow the cameras. */
static double half_field(const shoal_lens *lens)
{
    return fmin(0.8, fmax(lens->width / (2.0 * lens->fx), lens->height / (2.0 * lens->fy)));
}

static bool round_focus(const shoal_camera *cameras, size_t count, double *scratch, shoal_box *box)
{
    shoal_vec3 focus;
    size_t seeing = 0;
    if (!find_focus(cameras, count, &focus)) return false;
    for (size_t i = 0; i < count; i++)
        if (shoal_camera_sees(&cameras[i], focus))
            scratch[seeing++] =
                half_field(&cameras[i].lens) * shoal_vec3_length(shoal_vec3_minus(focus, cameras[i].centre));
    if (seeing < 2 || 2 * seeing <= count) return false;
    *box = widen((shoal_box){focus, focus}, shoal_median(scratch, seeing));
    return true;
}

/* The usual distance from a camera to the nearest one that stands elsewhere, or 0. */
static double usual_baseline(const shoal_camera *cameras, size_t count, double extent, double *scratch)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i += shoal_divide_up(count, MOST_NEIGHBOUR_SEARCHES)) {
        double nearest = INFINITY;
        for (size_t j = 0; j < count; j++) {
            const double distance = shoal_vec3_length(shoal_vec3_minus(cameras[i].centre, cameras[j].centre));
            if (distance > 1e-4 * extent) nearest = fmin(nearest, distance);
        }
        if (isfinite(nearest)) scratch[found++] = nearest;
    }
    return found ? shoal_median(scratch, found) : 0;
}

/* Cameras that do not converge say little of depth. This takes the depths that they can triangulate: from two
 * baselines out to where neighbours have two degrees of parallax, or farther if the cameras spread widely. */
static shoal_box round_frusta(const shoal_camera *cameras, size_t count, double *scratch)
{
    shoal_box centres = {cameras[0].centre, cameras[0].centre};
    for (size_t i = 0; i < count; i++) shoal_box_include(&centres, cameras[i].centre);
    const double extent = longest_side(&centres), baseline = usual_baseline(cameras, count, extent, scratch);
    const double depths[] = {2 * baseline, fmax(30 * baseline, extent)};
    shoal_box box = SHOAL_EMPTY_BOX;
    for (size_t i = 0; i < count; i++) {
        const shoal_camera *camera = &cameras[i];
        for (int k = 0; k < 18; k++) {
            const int column = k % 3, row = k / 3 % 3;
            shoal_vec3 ray;
            if (!shoal_camera_ray(camera, camera->lens.width * column / 2.0, camera->lens.height * row / 2.0,
                                  &ray))
                continue;
            shoal_box_include(&box, shoal_vec3_step(camera->centre, depths[k / 9], ray));
        }
    }
    return box;
}

static bool is_usable(const shoal_box *box)
{
    const double side = longest_side(box);
    return isfinite(side) && side > 1e-11 * shoal_vec3_length(box->low);
}

shoal_status shoal_box_find(const shoal_camera *cameras, size_t camera_count, const shoal_vec3 *points,
                            size_t point_count, shoal_box *box, const char **source, shoal_error *err)
{
    double *scratch = calloc(shoal_max(camera_count, point_count), sizeof *scratch);
    if (!scratch) return SHOAL_NO_MEMORY(err, "the sparse points");
    *source = "sparse points";
    *box = point_count >= FEWEST_POINTS ? round_points(points, point_count, scratch) : (shoal_box){0};
    if (!is_usable(box)) {
        *source = "cameras";
        if (!round_focus(cameras, camera_count, scratch, box))
            *box = round_frusta(cameras, camera_count, scratch);
    }
    free(scratch);
    if (is_usable(box)) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "there are no sparse points and the cameras all stand in one place, so nothing "
                      "says where the scene is; give --box");
}
