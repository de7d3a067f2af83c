#include "geometry/polygon.h"

#include <stdbool.h>
#include <string.h>

/* Positive if a, b and c turn anticlockwise about the normal. */
static double turn(shoal_vec3 normal, shoal_vec3 a, shoal_vec3 b, shoal_vec3 c)
{
    return shoal_vec3_dot(normal, shoal_vec3_cross(shoal_vec3_minus(b, a), shoal_vec3_minus(c, a)));
}

static bool coincide(shoal_vec3 a, shoal_vec3 b)
{
    return a.at[0] == b.at[0] && a.at[1] == b.at[1] && a.at[2] == b.at[2];
}

/* Whether the corner at ring[tip] is convex, and its triangle holds no other corner. */
static bool is_ear(const shoal_vec3 *corners, const uint16_t *ring, size_t count, size_t tip,
                   shoal_vec3 normal)
{
    const shoal_vec3 a = corners[ring[(tip + count - 1) % count]], b = corners[ring[tip]],
                     c = corners[ring[(tip + 1) % count]];
    if (turn(normal, a, b, c) <= 0) return coincide(a, b) || coincide(b, c);
    for (size_t i = 2; i < count - 1; i++) {
        const shoal_vec3 other = corners[ring[(tip + i) % count]];
        if (turn(normal, c, a, other) >= 0 && turn(normal, a, b, other) >= 0 &&
            turn(normal, b, c, other) >= 0 && !coincide(other, a) && !coincide(other, b) &&
            !coincide(other, c))
            return false;
    }
    return true;
}

void shoal_polygon_cut(const shoal_vec3 *corners, size_t count, uint16_t (*triangles)[3])
{
    uint16_t ring[SHOAL_MOST_CORNERS];
    shoal_vec3 normal = {0};
    for (size_t i = 0; i < count; i++) ring[i] = (uint16_t)i;
    for (size_t i = 2; count > 3 && i < count; i++)
        normal = shoal_vec3_step(normal, 1,
                                 shoal_vec3_cross(shoal_vec3_minus(corners[i - 1], corners[0]),
                                                  shoal_vec3_minus(corners[i], corners[0])));
    /* A polygon that crosses itself, or has no area, may run out of ears. The rest of it becomes a fan. */
    bool has_ears = true;
    for (size_t tip = 1; count >= 3; count--, triangles++) {
        size_t tried = 0;
        for (tip %= count; has_ears && count > 3 && !is_ear(corners, ring, count, tip, normal);) {
            tip = (tip + 1) % count;
            has_ears = ++tried < count;
        }
        for (size_t k = 0; k < 3; k++) (*triangles)[k] = ring[(tip + count - 1 + k) % count];
        memmove(ring + tip, ring + tip + 1, (count - tip - 1) * sizeof *ring);
    }
}
