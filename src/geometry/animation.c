#include "geometry/animation.h"

#include <string.h>

static const shoal_keyframes *track_at(const shoal_animation *animation, size_t track)
{
    return (const shoal_keyframes *)animation->tracks.items + track - 1;
}

static double mix(const double *numbers, shoal_blend blend, size_t index)
{
    return numbers[blend.from + index] +
           blend.weight * (numbers[blend.to + index] - numbers[blend.from + index]);
}

// NOLINTNEXTLINE(misc-no-recursion): drivers form short chains
shoal_blend shoal_animation_blend(const shoal_animation *animation, size_t track, shoal_moment moment)
{
    const shoal_keyframes *frames = track_at(animation, track);
    const double *numbers = animation->numbers.items, *keys = numbers + frames->first_key;
    const double fraction = moment.is_of_clock && frames->driver
                                ? mix(numbers, shoal_animation_blend(animation, frames->driver, moment), 0)
                                : moment.fraction;
    /* The last key that is not past the fraction, so that a repeated key is a jump. */
    size_t key = 0;
    for (size_t end = frames->key_count; fraction > keys[0] && key + 1 < end;) {
        const size_t middle = (key + end) / 2;
        *(keys[middle] <= fraction ? &key : &end) = middle;
    }
    const size_t from = frames->first_value + key * frames->width;
    if (fraction <= keys[0] || key + 1 == frames->key_count) return (shoal_blend){from, from, 0};
    return (shoal_blend){from, from + frames->width, (fraction - keys[key]) / (keys[key + 1] - keys[key])};
}

static shoal_vec3 vec3_of(const double *values)
{
    return (shoal_vec3){{values[0], values[1], values[2]}};
}

/* At a steady rate along the shorter arc, through quaternions. */
static void mix_turns(const double *numbers, shoal_blend blend, double turn[4])
{
    const double *from = numbers + blend.from, *to = numbers + blend.to;
    const shoal_vec3 a = shoal_vec3_scale(sin(from[3] / 2), shoal_vec3_unit(vec3_of(from))),
                     b = shoal_vec3_scale(sin(to[3] / 2), shoal_vec3_unit(vec3_of(to)));
    const double cosine = shoal_vec3_dot(a, b) + cos(from[3] / 2) * cos(to[3] / 2);
    const double arc = fmax(acos(fmin(fabs(cosine), 1)), 1e-9);
    const double of_a = sin((1 - blend.weight) * arc), of_b = copysign(sin(blend.weight * arc), cosine);
    const shoal_vec3 axis = shoal_vec3_step(shoal_vec3_scale(of_a, a), of_b, b);
    memcpy(turn, axis.at, sizeof axis);
    turn[3] = 2 * atan2(shoal_vec3_length(axis), of_a * cos(from[3] / 2) + of_b * cos(to[3] / 2));
}

shoal_affine shoal_joint_map(const shoal_joint *joint)
{
    const double *turn = joint->fields[SHOAL_JOINT_ROTATION], *axes = joint->fields[SHOAL_JOINT_SCALE_AXES];
    const shoal_vec3 centre = vec3_of(joint->fields[SHOAL_JOINT_CENTRE]);
    const shoal_affine steps[] = {
        shoal_affine_turn(vec3_of(axes), -axes[3]),
        shoal_affine_scale(vec3_of(joint->fields[SHOAL_JOINT_SCALE]), (shoal_vec3){{0, 0, 0}}),
        shoal_affine_turn(vec3_of(axes), axes[3]),
        shoal_affine_turn(vec3_of(turn), turn[3]),
        shoal_affine_shift(shoal_vec3_step(vec3_of(joint->fields[SHOAL_JOINT_TRANSLATION]), 1, centre)),
    };
    shoal_affine map = shoal_affine_shift(shoal_vec3_scale(-1, centre));
    for (size_t i = 0; i < SHOAL_LEN(steps); i++) map = shoal_affine_join(steps[i], map);
    return map;
}

shoal_affine shoal_animation_place(const shoal_animation *animation, size_t joint, shoal_moment moment)
{
    shoal_affine map = shoal_affine_shift((shoal_vec3){0});
    while (joint) {
        shoal_joint now = ((const shoal_joint *)animation->joints.items)[joint - 1];
        for (size_t field = 0; field < SHOAL_JOINT_FIELDS; field++) {
            if (!now.tracks[field]) continue;
            const shoal_blend blend = shoal_animation_blend(animation, now.tracks[field], moment);
            if (field >= SHOAL_JOINT_ROTATION)
                mix_turns(animation->numbers.items, blend, now.fields[field]);
            else
                for (size_t i = 0; i < 3; i++) now.fields[field][i] = mix(animation->numbers.items, blend, i);
        }
        map = shoal_affine_join(shoal_joint_map(&now), map);
        joint = now.parent;
    }
    return map;
}

bool shoal_animation_has_drivers(const shoal_animation *animation)
{
    for (size_t track = 1; track <= animation->tracks.count; track++)
        if (track_at(animation, track)->driver) return true;
    return false;
}

void shoal_animation_free(shoal_animation *animation)
{
    shoal_vector_free(&animation->numbers);
    shoal_vector_free(&animation->tracks);
    shoal_vector_free(&animation->joints);
    shoal_vector_free(&animation->parts);
}
