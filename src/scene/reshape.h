/* Refining and merging a scene, on the device. */
#ifndef SHOAL_RESHAPE_H
#define SHOAL_RESHAPE_H

#include "scene/album.h"

/* Collective. Splits, merges and seeds leaves by one level, and drops the witnesses, messages and moments.
 * The new cells are made beside the old, so a failure leaves the scene as it was; it is SHOAL_EINPUT if they
 * do not fit. */
shoal_status shoal_scene_reshape(shoal_scene *scene, shoal_album *album, shoal_reshaping rule,
                                 shoal_error *err);

#endif
