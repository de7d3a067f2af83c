#include "geometry/camera.h"

#include <assert.h>

static_assert(sizeof(shoal_camera) == sizeof(shoal_lens) + 12 * sizeof(double), "cameras are hashed whole");

static bool any_is_set(const float *values, int count)
{
    for (int i = 0; i < count; i++)
        if (values[i] != 0) return true;
    return false;
}

/* Walks out from the axis until the curve stops rising, or has left the picture far behind. */
static float find_reach(const shoal_lens *lens)
{
    enum { STEPS = 2048 };
    const float corner = hypotf(fmaxf(fabsf(lens->cx), fabsf((float)lens->width - lens->cx)) / lens->fx,
                                fmaxf(fabsf(lens->cy), fabsf((float)lens->height - lens->cy)) / lens->fy);
    float reach = 0, landed = 0;
    for (int step = 1; step < STEPS && landed < 2 * corner; step++) {
        const float angle = (float)M_PI * (float)step / STEPS;
        const float radius = lens->is_fisheye ? angle : tanf(angle / 2);
        float slope;
        const float next = radius * shoal_lens_gain(lens, radius * radius, &slope);
        if (!(next > landed)) break;
        reach = radius;
        landed = next;
    }
    return reach;
}

void shoal_lens_prepare(shoal_lens *lens)
{
    lens->is_distorted = lens->is_fisheye || any_is_set(lens->radial, 4) || any_is_set(lens->divisor, 3) ||
                         any_is_set(lens->tangential, 2) || any_is_set(lens->prism, 2);
    lens->reach = lens->is_distorted ? find_reach(lens) : 0;
}

shoal_lens shoal_lens_shrink(shoal_lens lens, int shrink)
{
    lens.width /= shrink;
    lens.height /= shrink;
    lens.fx /= (float)shrink;
    lens.fy /= (float)shrink;
    lens.cx /= (float)shrink;
    lens.cy /= (float)shrink;
    lens.skew /= (float)shrink;
    return lens;
}

shoal_eye shoal_camera_eye(const shoal_camera *camera, shoal_vec3 origin, double unit)
{
    shoal_eye eye = {.lens = camera->lens};
    for (int i = 0; i < 9; i++) eye.rotation[i] = (float)camera->axes[i / 3].at[i % 3];
    for (int i = 0; i < 3; i++) eye.centre[i] = (float)((camera->centre.at[i] - origin.at[i]) / unit);
    return eye;
}

bool shoal_camera_sees(const shoal_camera *camera, shoal_vec3 point)
{
    const shoal_vec3 offset = shoal_vec3_minus(point, camera->centre);
    float own[3], pixel[2];
    for (int i = 0; i < 3; i++) own[i] = (float)shoal_vec3_dot(camera->axes[i], offset);
    return shoal_lens_project(&camera->lens, own, pixel) && pixel[0] >= 0 && pixel[1] >= 0 &&
           pixel[0] <= (float)camera->lens.width && pixel[1] <= (float)camera->lens.height;
}

bool shoal_camera_ray(const shoal_camera *camera, double x, double y, shoal_vec3 *direction)
{
    float own[3];
    const bool exists = shoal_lens_ray(&camera->lens, (float)x, (float)y, own);
    *direction = (shoal_vec3){0};
    for (int i = 0; i < 3; i++) *direction = shoal_vec3_step(*direction, own[i], camera->axes[i]);
    return exists;
}

shoal_camera shoal_camera_look_at(shoal_lens lens, shoal_vec3 centre, shoal_vec3 target, shoal_vec3 up)
{
    const shoal_vec3 forward = shoal_vec3_unit(shoal_vec3_minus(target, centre));
    const shoal_vec3 right = shoal_vec3_unit(shoal_vec3_cross(forward, up));
    return (shoal_camera){lens, {right, shoal_vec3_cross(forward, right), forward}, centre};
}
