#include "track/lower.h"

#include <math.h>

static void add_shift(shoal_steps *steps, double x, double y)
{
    if (x != 0 || y != 0) shoal_steps_add(steps, SHOAL_STEP(SHIFT, x, y));
}

/* The particle goes on to the new plane, but the reference particle stays where it was. */
static void add_shift_s(shoal_steps *steps, double s)
{
    if (s == 0) return;
    shoal_steps_add(steps, SHOAL_STEP(EXACT_DRIFT, s));
    shoal_steps_add(steps, SHOAL_STEP(DELAY, s));
}

static void add_rotation(shoal_steps *steps, char axis, double angle)
{
    if (angle == 0) return;
    if (axis == 's') {
        shoal_steps_add(steps, SHOAL_STEP(ROLL, cos(angle), sin(angle)));
    } else if (axis == 'y') {
        shoal_steps_add(steps, SHOAL_STEP(YAW, cos(angle), sin(angle)));
    } else { /* a yaw, seen from a frame that lies on its side */
        shoal_steps_add(steps, SHOAL_STEP(ROLL, 0, 1));
        shoal_steps_add(steps, SHOAL_STEP(YAW, cos(angle), -sin(angle)));
        shoal_steps_add(steps, SHOAL_STEP(ROLL, 0, -1));
    }
}

void shoal_lower_frame(const shoal_element *element, shoal_steps *steps)
{
    add_shift(steps, element->frame.shift_x, element->frame.shift_y);
    shoal_steps_add(steps, SHOAL_STEP(DELAY, element->frame.shift_zeta));
    for (size_t i = 0; i < SHOAL_LEN(element->frame.axes); i++)
        add_rotation(steps, element->frame.axes[i], element->frame.angles[i]);
}

/* How far the point that lies s metres into the element has moved. */
static shoal_alignment displacement_at(shoal_alignment a, double s)
{
    const double lever = s - a.anchor;
    a.shift_x += lever * cos(a.pitch) * sin(a.yaw);
    a.shift_y += lever * sin(a.pitch);
    a.shift_s += lever * (cos(a.pitch) * cos(a.yaw) - 1);
    return a;
}

void shoal_lower_entry(shoal_alignment alignment, shoal_steps *steps)
{
    const shoal_alignment moved = displacement_at(alignment, 0);
    add_shift(steps, moved.shift_x, moved.shift_y);
    add_shift_s(steps, moved.shift_s);
    add_rotation(steps, 'y', moved.yaw);
    add_rotation(steps, 'x', -moved.pitch);
    add_rotation(steps, 's', moved.roll);
}

void shoal_lower_exit(shoal_alignment alignment, double length, shoal_steps *steps)
{
    const shoal_alignment moved = displacement_at(alignment, length);
    add_rotation(steps, 's', -moved.roll);
    add_rotation(steps, 'x', moved.pitch);
    add_rotation(steps, 'y', -moved.yaw);
    add_shift_s(steps, -moved.shift_s);
    add_shift(steps, -moved.shift_x, -moved.shift_y);
}
