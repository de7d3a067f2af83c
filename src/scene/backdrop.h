/* A plain region of a photograph shows no parallax, so matter can settle anywhere along its rays. Where most
 * of those pass through the box, the whole region is taken for sky or backdrop, up to its edges. */
#ifndef SHOAL_BACKDROP_H
#define SHOAL_BACKDROP_H

#include "scene/album.h"

/* Collective. Gives each cell a bit for each view, modulo 32, that sees it against its backdrop. The caller
 * frees them whatever this returns. */
shoal_status shoal_backdrop_object(const shoal_scene *scene, shoal_album *album, shoal_buffer **objections,
                                   shoal_error *err);

#endif
