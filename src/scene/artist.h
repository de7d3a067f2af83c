/* Fills a gallery with pictures of a scene. */
#ifndef SHOAL_SCENE_ARTIST_H
#define SHOAL_SCENE_ARTIST_H

#include "run/gallery.h"
#include "scene/scene.h"

/* Collective. *seconds is the time spent rendering. */
shoal_status shoal_scene_fill_gallery(shoal_scene *scene, const shoal_gallery *gallery, double *seconds,
                                      shoal_error *err);

#endif
