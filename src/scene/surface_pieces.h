/* Sorts the connected pieces of a surface from its fragments: those that are tiny, or that few views saw. A
 * fit leaves such matter where it can please two or three views without the others noticing. All Local. */
#ifndef SHOAL_SURFACE_PIECES_H
#define SHOAL_SURFACE_PIECES_H

#include "scene/surface_net.h"

#define SHOAL_IN_FRAGMENT UINT32_MAX

/* Given how many views saw each point, numbers the points of sound pieces in order. The others get
 * SHOAL_IN_FRAGMENT. */
shoal_status shoal_pieces_number(const shoal_net *net, const uint8_t *views, uint32_t *numbers,
                                 shoal_error *err);

#endif
