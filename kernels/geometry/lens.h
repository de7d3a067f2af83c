/* Between a camera's pixels and directions in its own frame: x right, y down, z forward. The top-left
 * pixel's centre is (0.5, 0.5). The host and the kernels both include this. */
#ifndef SHOAL_LENS_H
#define SHOAL_LENS_H

#ifdef __OPENCL_VERSION__
#define SHOAL_FLOAT_MATH(name) name
#else
#include <math.h>
#include <stdbool.h>
#define SHOAL_FLOAT_MATH(name) name##f
#endif

/* An ideal point is (x/z, y/z), or for a fisheye the angle from the axis laid along (x, y). Distortion moves
 * it, and the focal lengths and principal point make it a pixel. Every member has four bytes. */
typedef struct {
    int width, height;
    float fx, fy, cx, cy, skew;
    float radial[4], divisor[3]; /* the terms of r^2, r^4... in a ratio of two polynomials that start at 1 */
    float tangential[2], prism[2];
    int is_fisheye;
    /* shoal_lens_prepare sets these. Past reach the distortion curve turns back, or is far out of view. */
    int is_distorted;
    float reach;
    int unused; /* an even number of members leaves no gap before a double */
} shoal_lens;

/* A camera as a kernel takes it, by value or in a buffer: see shoal_camera_eye. */
typedef struct {
    shoal_lens lens;
    float rotation[9]; /* world to camera, by rows */
    float centre[3];
} shoal_eye;

/* The factor on the radius, and its derivative with respect to r2. */
static inline float shoal_lens_gain(const shoal_lens *lens, float r2, float *slope)
{
    const float *k = lens->radial, *d = lens->divisor;
    const float below = 1 / (1 + r2 * (d[0] + r2 * (d[1] + r2 * d[2])));
    const float gain = (1 + r2 * (k[0] + r2 * (k[1] + r2 * (k[2] + r2 * k[3])))) * below;
    *slope = (k[0] + r2 * (2 * k[1] + r2 * (3 * k[2] + r2 * 4 * k[3])) -
              gain * (d[0] + r2 * (2 * d[1] + r2 * 3 * d[2]))) *
             below;
    return gain;
}

/* The Jacobian is by rows. */
static inline void shoal_lens_distort(const shoal_lens *lens, float u, float v, float moved[2],
                                      float jacobian[4])
{
    float slope;
    const float r2 = u * u + v * v, gain = shoal_lens_gain(lens, r2, &slope);
    const float p1 = lens->tangential[0], p2 = lens->tangential[1], s1 = lens->prism[0], s2 = lens->prism[1];
    const float shared = gain + 2 * (p1 * v + p2 * u);
    const float along_u = 2 * (slope * u + p2), along_v = 2 * (slope * v + p1);
    moved[0] = shared * u + (p2 + s1) * r2;
    moved[1] = shared * v + (p1 + s2) * r2;
    jacobian[0] = shared + u * (along_u + 2 * (p2 + s1));
    jacobian[1] = u * along_v + 2 * v * (p2 + s1);
    jacobian[2] = v * along_u + 2 * u * (p1 + s2);
    jacobian[3] = shared + v * (along_v + 2 * (p1 + s2));
}

/* False for a point behind the lens or past its reach. The pixel may still lie outside the picture. */
static inline bool shoal_lens_project(const shoal_lens *lens, const float point[3], float pixel[2])
{
    float scale;
    if (lens->is_fisheye) {
        const float off_axis = SHOAL_FLOAT_MATH(hypot)(point[0], point[1]);
        if (off_axis == 0 && !(point[2] > 0)) return false;
        scale = off_axis > 0 ? SHOAL_FLOAT_MATH(atan2)(off_axis, point[2]) / off_axis : 0;
    } else {
        if (!(point[2] > 0)) return false;
        scale = 1 / point[2];
    }
    const float u = point[0] * scale, v = point[1] * scale;
    float moved[2] = {u, v}, jacobian[4];
    if (lens->is_distorted) {
        if (!(u * u + v * v <= lens->reach * lens->reach)) return false;
        shoal_lens_distort(lens, u, v, moved, jacobian);
    }
    pixel[0] = lens->fx * moved[0] + lens->skew * moved[1] + lens->cx;
    pixel[1] = lens->fy * moved[1] + lens->cy;
    return true;
}

/* Newton's method, kept within the lens's reach. False if nothing there lands on the point. */
static inline bool shoal_lens_undistort(const shoal_lens *lens, float point[2])
{
    const float target_u = point[0], target_v = point[1];
    const float tolerance = 1e-12F * (1e-2F + target_u * target_u + target_v * target_v);
    float step_u = target_u, step_v = target_v, last_miss = INFINITY, u = 0, v = 0;
    for (int attempt = 0; attempt < 48; attempt++) {
        const float next_u = u + step_u, next_v = v + step_v;
        float moved[2], jacobian[4];
        shoal_lens_distort(lens, next_u, next_v, moved, jacobian);
        const float miss_u = target_u - moved[0], miss_v = target_v - moved[1];
        const float miss = miss_u * miss_u + miss_v * miss_v;
        if (!(miss < last_miss && next_u * next_u + next_v * next_v <= lens->reach * lens->reach)) {
            step_u /= 2;
            step_v /= 2;
            continue;
        }
        point[0] = u = next_u;
        point[1] = v = next_v;
        if (miss <= tolerance) return true;
        last_miss = miss;
        const float inverse = 1 / (jacobian[0] * jacobian[3] - jacobian[1] * jacobian[2]);
        step_u = (jacobian[3] * miss_u - jacobian[1] * miss_v) * inverse;
        step_v = (jacobian[0] * miss_v - jacobian[2] * miss_u) * inverse;
    }
    return last_miss <= 100 * tolerance; /* large coefficients that cancel leave more rounding */
}

/* The unit direction through (x, y). False where there is none, as in the corners of a round fisheye. */
static inline bool shoal_lens_ray(const shoal_lens *lens, float x, float y, float direction[3])
{
    const float down = (y - lens->cy) / lens->fy;
    float ideal[2] = {(x - lens->cx - lens->skew * down) / lens->fx, down};
    const bool exists = !lens->is_distorted || shoal_lens_undistort(lens, ideal);
    const float r2 = ideal[0] * ideal[0] + ideal[1] * ideal[1];
    float across;
    if (lens->is_fisheye && r2 > 0) {
        const float angle = SHOAL_FLOAT_MATH(sqrt)(r2);
        across = SHOAL_FLOAT_MATH(sin)(angle) / angle;
        direction[2] = SHOAL_FLOAT_MATH(cos)(angle);
    } else {
        across = direction[2] = 1 / SHOAL_FLOAT_MATH(sqrt)(1 + r2);
    }
    direction[0] = ideal[0] * across;
    direction[1] = ideal[1] * across;
    return exists;
}

/* The unit direction in the world. Depth along the camera's axis is distance times *axial. */
static inline bool shoal_eye_ray(const shoal_eye *eye, float x, float y, float direction[3], float *axial)
{
    float own[3];
    const bool exists = shoal_lens_ray(&eye->lens, x, y, own);
    for (int i = 0; i < 3; i++)
        direction[i] =
            eye->rotation[i] * own[0] + eye->rotation[3 + i] * own[1] + eye->rotation[6 + i] * own[2];
    *axial = own[2];
    return exists;
}

static inline bool shoal_eye_project(const shoal_eye *eye, const float point[3], float pixel[2])
{
    const float x = point[0] - eye->centre[0], y = point[1] - eye->centre[1], z = point[2] - eye->centre[2];
    const float *r = eye->rotation;
    const float own[3] = {r[0] * x + r[1] * y + r[2] * z, r[3] * x + r[4] * y + r[5] * z,
                          r[6] * x + r[7] * y + r[8] * z};
    return shoal_lens_project(&eye->lens, own, pixel);
}

#endif
