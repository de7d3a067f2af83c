/* Cutting a polygon into triangles. */
#ifndef SHOAL_POLYGON_H
#define SHOAL_POLYGON_H

#include "geometry/vec3.h"

#include <stddef.h>
#include <stdint.h>

enum { SHOAL_MOST_CORNERS = 4096 };

/* Local. Gives count - 2 triangles, of places among the 3 or more corners, that turn as the polygon does. It
 * may be concave, and need not be quite flat. A convex one becomes a fan about its first corner. */
void shoal_polygon_cut(const shoal_vec3 *corners, size_t count, uint16_t (*triangles)[3]);

#endif
