#include "track/lower.h"

#include <math.h>

void shoal_lower_aperture(const shoal_element *element, shoal_steps *steps)
{
    const shoal_bounds x = element->aperture.x, y = element->aperture.y;
    const double a = element->aperture.corner_a, b = element->aperture.corner_b;
    if (element->aperture.has_box)
        shoal_steps_add(steps, x.min == -x.max && y.min == -y.max
                                   ? SHOAL_STEP(CENTRED_BOX, x.max, y.max)
                                   : SHOAL_STEP(BOX, x.min, x.max, y.min, y.max));
    if (a > 0 && b > 0)
        shoal_steps_add(steps, SHOAL_STEP(CORNERS, x.min + a, x.max - a, y.min + b, y.max - b, b * b, a * a));
    if (element->aperture.has_ellipse)
        shoal_steps_add(steps, SHOAL_STEP(ELLIPSE, element->aperture.b_squared, element->aperture.a_squared,
                                          element->aperture.bound));
}

static double distance_from_origin(shoal_pair from, shoal_pair to)
{
    const double dx = to.first - from.first, dy = to.second - from.second, squared = dx * dx + dy * dy;
    const double along = squared > 0 ? fmin(1, fmax(0, -(from.first * dx + from.second * dy) / squared)) : 0;
    return hypot(from.first + along * dx, from.second + along * dy);
}

void shoal_lower_polygon(const shoal_pair *vertices, size_t count, shoal_steps *steps)
{
    const double rounding_margin = 1 - 1e-6;
    shoal_step step = {.kind = SHOAL_STEP_POLYGON};
    double radius = INFINITY, winding = 0;
    for (size_t i = 0; i < count; i++) {
        const shoal_pair from = vertices[i], to = vertices[(i + count - 1) % count];
        const double rise = to.second - from.second;
        const shoal_pair edge[] = {from, {rise != 0 ? (to.first - from.first) / rise : 0, to.second}};
        shoal_steps_extend_table(steps, &step, edge, sizeof edge);
        radius = fmin(radius, rounding_margin * distance_from_origin(from, to));
        winding += atan2(from.first * to.second - from.second * to.first,
                         from.first * to.first + from.second * to.second);
    }
    const bool holds_origin = lround(winding / (2 * M_PI)) % 2 != 0;
    step.operands[0] = holds_origin ? radius * radius : 0;
    shoal_steps_add(steps, step);
}
