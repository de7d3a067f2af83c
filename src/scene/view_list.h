/* The views that a scene was made from, as its file keeps them. */
#ifndef SHOAL_VIEW_LIST_H
#define SHOAL_VIEW_LIST_H

#include "geometry/camera.h"
#include "io/store.h"

/* Starts as all zeros. */
typedef struct {
    size_t count;
    char **names;
    shoal_camera *cameras;
    uint64_t *fingerprints;
} shoal_view_list;

/* Local. Copies the name. */
shoal_status shoal_view_list_add(shoal_view_list *views, const char *name, const shoal_camera *camera,
                                 uint64_t fingerprint, shoal_error *err);
void shoal_view_list_free(shoal_view_list *views);

/* Collective. Every rank passes the same list. */
shoal_status shoal_view_list_write(const shoal_view_list *views, const shoal_team *team, shoal_store *store,
                                   shoal_error *err);
/* Local. Free the list whatever this returns. */
shoal_status shoal_view_list_read(shoal_store *store, shoal_view_list *views, shoal_error *err);

#endif
