/* Points and directions in space, on the host. */
#ifndef SHOAL_VEC3_H
#define SHOAL_VEC3_H

#include <math.h>

typedef struct {
    double at[3];
} shoal_vec3;

/* a + scale b */
static inline shoal_vec3 shoal_vec3_step(shoal_vec3 a, double scale, shoal_vec3 b)
{
    return (shoal_vec3){{a.at[0] + scale * b.at[0], a.at[1] + scale * b.at[1], a.at[2] + scale * b.at[2]}};
}

static inline shoal_vec3 shoal_vec3_minus(shoal_vec3 a, shoal_vec3 b)
{
    return shoal_vec3_step(a, -1, b);
}

static inline shoal_vec3 shoal_vec3_scale(double scale, shoal_vec3 a)
{
    return (shoal_vec3){{scale * a.at[0], scale * a.at[1], scale * a.at[2]}};
}

static inline double shoal_vec3_dot(shoal_vec3 a, shoal_vec3 b)
{
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

static inline shoal_vec3 shoal_vec3_cross(shoal_vec3 a, shoal_vec3 b)
{
    return (shoal_vec3){{a.at[1] * b.at[2] - a.at[2] * b.at[1], a.at[2] * b.at[0] - a.at[0] * b.at[2],
                         a.at[0] * b.at[1] - a.at[1] * b.at[0]}};
}

static inline double shoal_vec3_length(shoal_vec3 a)
{
    return sqrt(shoal_vec3_dot(a, a));
}

/* Zero stays zero. */
static inline shoal_vec3 shoal_vec3_unit(shoal_vec3 a)
{
    const double length = shoal_vec3_length(a);
    return length > 0 ? shoal_vec3_scale(1 / length, a) : a;
}

/* The cofactors of a matrix. Those of a symmetric one are its inverse times its determinant. */
static inline void shoal_vec3_adjugate(const shoal_vec3 rows[3], shoal_vec3 adjugate[3])
{
    for (int i = 0; i < 3; i++) adjugate[i] = shoal_vec3_cross(rows[(i + 1) % 3], rows[(i + 2) % 3]);
}

static inline shoal_vec3 shoal_vec3_transform(const shoal_vec3 rows[3], shoal_vec3 a)
{
    return (shoal_vec3){{shoal_vec3_dot(rows[0], a), shoal_vec3_dot(rows[1], a), shoal_vec3_dot(rows[2], a)}};
}

#endif
