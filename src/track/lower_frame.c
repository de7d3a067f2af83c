#include "track/lower.h"

#include <math.h>

void shoal_lower_shift(double x, double y, shoal_steps *steps)
{
    if (x != 0 || y != 0) shoal_steps_add(steps, SHOAL_STEP(SHIFT, x, y));
}

void shoal_lower_rotation(char axis, double angle, shoal_steps *steps)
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
    shoal_lower_shift(element->frame.shift_x, element->frame.shift_y, steps);
    shoal_steps_add(steps, SHOAL_STEP(DELAY, element->frame.shift_zeta));
    for (size_t i = 0; i < SHOAL_LEN(element->frame.axes); i++)
        shoal_lower_rotation(element->frame.axes[i], element->frame.angles[i], steps);
}
