#include "geometry/box.h"

#include "core/quantity.h"

shoal_status shoal_box_parse(const char *text, shoal_box *box, shoal_error *err)
{
    double numbers[6];
    if (shoal_parse_reals(text, ",", numbers, 6) != 6)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--box: '%s' is not six numbers X0,Y0,Z0,X1,Y1,Z1", text);
    for (int i = 0; i < 3; i++) {
        box->low.at[i] = fmin(numbers[i], numbers[3 + i]);
        box->high.at[i] = fmax(numbers[i], numbers[3 + i]);
        if (!isnormal(box->high.at[i] - box->low.at[i]))
            return SHOAL_FAIL(
                err, SHOAL_EINPUT,
                "--box: '%s' has no usable extent along %c; give one corner and then the opposite one", text,
                "xyz"[i]);
    }
    return SHOAL_OK;
}

static bool is_hit(const shoal_box *box, shoal_vec3 origin, shoal_vec3 direction)
{
    double enter = 0, leave = INFINITY;
    for (int i = 0; i < 3; i++) {
        const double a = (box->low.at[i] - origin.at[i]) / direction.at[i];
        const double b = (box->high.at[i] - origin.at[i]) / direction.at[i];
        enter = fmax(enter, fmin(a, b));
        leave = fmin(leave, fmax(a, b));
    }
    return enter < leave;
}

/* A lattice of points finds a box that is small in the picture, and one of rays finds a box that is large. */
bool shoal_box_is_seen(const shoal_box *box, const shoal_camera *camera)
{
    enum { POINTS = 9, RAYS = 27 };
    for (int i = 0; i < POINTS * POINTS * POINTS; i++) {
        shoal_vec3 point, direction;
        for (int axis = 0, rest = i; axis < 3; axis++, rest /= POINTS)
            point.at[axis] =
                box->low.at[axis] + (box->high.at[axis] - box->low.at[axis]) * (rest % POINTS) / (POINTS - 1);
        if (shoal_camera_sees(camera, point)) return true;
        const int column = i % RAYS, row = i / RAYS;
        if (shoal_camera_ray(camera, camera->lens.width * (column / (RAYS - 1.0)),
                             camera->lens.height * (row / (RAYS - 1.0)), &direction) &&
            is_hit(box, camera->centre, direction))
            return true;
    }
    return false;
}

shoal_status shoal_box_check_seen(const shoal_box *box, const shoal_camera *cameras, size_t camera_count,
                                  shoal_error *err)
{
    for (size_t i = 0; i < camera_count; i++)
        if (shoal_box_is_seen(box, &cameras[i])) return SHOAL_OK;
    const double *low = box->low.at, *high = box->high.at;
    return SHOAL_FAIL(
        err, SHOAL_EINPUT,
        "no camera sees the box %.10g,%.10g,%.10g,%.10g,%.10g,%.10g; give --box in the cameras' "
        "coordinates, or leave it out",
        low[0], low[1], low[2], high[0], high[1], high[2]);
}
