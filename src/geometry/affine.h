/* Maps that keep lines straight, on the host. */
#ifndef SHOAL_AFFINE_H
#define SHOAL_AFFINE_H

#include "geometry/vec3.h"

typedef struct {
    shoal_vec3 rows[3], shift;
} shoal_affine;

static inline shoal_affine shoal_affine_scale(shoal_vec3 factors, shoal_vec3 shift)
{
    return (shoal_affine){{{{factors.at[0], 0, 0}}, {{0, factors.at[1], 0}}, {{0, 0, factors.at[2]}}}, shift};
}

static inline shoal_affine shoal_affine_shift(shoal_vec3 shift)
{
    return shoal_affine_scale((shoal_vec3){{1, 1, 1}}, shift);
}

/* Anticlockwise about an axis of any length. Without an axis, nothing turns. */
static inline shoal_affine shoal_affine_turn(shoal_vec3 axis, double angle)
{
    const shoal_vec3 unit = shoal_vec3_unit(axis);
    shoal_affine turn = shoal_affine_shift((shoal_vec3){0});
    for (int r = 0; r < 3 && shoal_vec3_length(unit) > 0; r++) {
        const shoal_vec3 kept = shoal_vec3_scale(cos(angle), turn.rows[r]);
        turn.rows[r] = shoal_vec3_step(shoal_vec3_step(kept, (1 - cos(angle)) * unit.at[r], unit), sin(angle),
                                       shoal_vec3_cross(turn.rows[r], unit));
    }
    return turn;
}

static inline shoal_vec3 shoal_affine_apply(const shoal_affine *map, shoal_vec3 point)
{
    return shoal_vec3_step(shoal_vec3_transform(map->rows, point), 1, map->shift);
}

/* Right up to its length and sign. */
static inline shoal_vec3 shoal_affine_normal(const shoal_affine *map, shoal_vec3 normal)
{
    shoal_vec3 cofactors[3];
    shoal_vec3_adjugate(map->rows, cofactors);
    return shoal_vec3_transform(cofactors, normal);
}

/* The inner map acts first. */
static inline shoal_affine shoal_affine_join(shoal_affine outer, shoal_affine inner)
{
    shoal_affine both = {.shift = shoal_affine_apply(&outer, inner.shift)};
    for (int r = 0; r < 3; r++)
        for (int k = 0; k < 3; k++)
            both.rows[r] = shoal_vec3_step(both.rows[r], outer.rows[r].at[k], inner.rows[k]);
    return both;
}

#endif
