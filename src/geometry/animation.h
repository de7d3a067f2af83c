/* Keyframes as X3D defines them, and where they put each part of a mesh at a given fraction. All Local. */
#ifndef SHOAL_ANIMATION_H
#define SHOAL_ANIMATION_H

#include "core/numbers.h"
#include "core/vector.h"
#include "geometry/affine.h"

/* Tracks and joints are named by their places in the animation's vectors, counted from 1. 0 is none. */

/* Keys that never decrease, each with width values. Both lie among the animation's numbers. */
typedef struct {
    size_t key_count, width, first_key, first_value;
    size_t driver; /* an earlier track, of width 1, that stands between the clock and this one */
} shoal_keyframes;

typedef enum {
    SHOAL_JOINT_TRANSLATION,
    SHOAL_JOINT_CENTRE,
    SHOAL_JOINT_SCALE,
    SHOAL_JOINT_ROTATION, /* these two are an axis and an angle */
    SHOAL_JOINT_SCALE_AXES,
    SHOAL_JOINT_FIELDS
} shoal_joint_field;

/* An X3D Transform. */
typedef struct {
    size_t parent; /* an earlier joint */
    double fields[SHOAL_JOINT_FIELDS][4];
    size_t tracks[SHOAL_JOINT_FIELDS];
} shoal_joint;

/* Some of a mesh's points, whose coordinates under the joint are the track's values. */
typedef struct {
    shoal_range points;
    size_t track, joint;
} shoal_moving_part;

/* Starts as all zeros. */
typedef struct {
    shoal_vector numbers, tracks, joints, parts;
} shoal_animation;

typedef struct {
    double fraction;
    bool is_of_clock; /* otherwise each track is given the fraction itself, and drivers are passed over */
} shoal_moment;

/* One frame is at the moment. More run evenly from fraction 0 to 1, with both ends. */
typedef struct {
    uint64_t frames; /* 0 leaves the mesh as its file has it */
    shoal_moment moment;
} shoal_film;

static inline shoal_moment shoal_film_moment(const shoal_film *film, uint64_t frame)
{
    return film->frames > 1
               ? (shoal_moment){(double)frame / (double)(film->frames - 1), film->moment.is_of_clock}
               : film->moment;
}

/* The values at from, moved by weight of the way to those at to. Both are places among the numbers. */
typedef struct {
    size_t from, to;
    double weight;
} shoal_blend;

shoal_blend shoal_animation_blend(const shoal_animation *animation, size_t track, shoal_moment moment);
/* From under the joint to the world. */
shoal_affine shoal_animation_place(const shoal_animation *animation, size_t joint, shoal_moment moment);
/* From under the joint to its parent, by its fields alone. */
shoal_affine shoal_joint_map(const shoal_joint *joint);
bool shoal_animation_has_drivers(const shoal_animation *animation);
void shoal_animation_free(shoal_animation *animation);

#endif
