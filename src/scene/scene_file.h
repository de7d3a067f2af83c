/* A scene in a store, as docs/scene-file.md lays it out. All Collective. Any number of ranks reads any file.
 */
#ifndef SHOAL_SCENE_FILE_H
#define SHOAL_SCENE_FILE_H

#include "io/store.h"
#include "scene/scene.h"
#include "scene/view_list.h"

/* With work, the file also gets what only an unfinished run needs. */
shoal_status shoal_scene_write(shoal_scene *scene, bool with_work, shoal_store *store, shoal_error *err);
/* Free the scene whatever this returns. Messages leave the path to the caller. */
shoal_status shoal_scene_read(shoal_device *device, shoal_store *store, shoal_scene *scene, shoal_error *err);

/* Reads a result, or the latest checkpoint of a run that has not finished, and the views that it was made
 * from. Free both whatever this returns. */
shoal_status shoal_scene_load(shoal_device *device, const char *path, shoal_scene *scene,
                              shoal_view_list *views, shoal_error *err);

/* Writes a column that every rank holds whole. */
shoal_status shoal_common_write(const shoal_team *team, shoal_store *store, const shoal_field *field,
                                uint64_t rows, const void *values, shoal_error *err);

#endif
