/* The photographs that a scene is made from, as pyramids on the device. Those that do not fit there are
 * decoded again, a few ahead, whenever their turn comes. */
#ifndef SHOAL_ALBUM_H
#define SHOAL_ALBUM_H

#include "io/photos.h"
#include "kernels/scene/arguments.h"
#include "scene/scene.h"

/* A view touches only what it sees with between 1/far and near pixels to a finest cell's side. */
typedef struct {
    double near, far; /* or 0 for no limit */
} shoal_clipping;

typedef struct {
    shoal_viewpoint from;
    shoal_pyramid pyramid;
    shoal_photo photo;
    shoal_buffer *pixels; /* NULL if it is streamed */
} shoal_page;

enum { SHOAL_PAGES_AT_ONCE = 16 };

typedef struct {
    const shoal_dataset *dataset;
    shoal_program *program;
    size_t count, resident; /* the first pages stay on the device */
    shoal_page *pages;
    shoal_buffer *viewpoints, *streamed;
    struct shoal_spread {
        size_t first, count;
        shoal_photo photos[SHOAL_PAGES_AT_ONCE];
        shoal_photo_batch *decoding;
    } spreads[2];
} shoal_album;

/* Collective. Decodes every one of these views, so that a bad file shows now. Borrows the data set. Close
 * the album whatever this returns. */
shoal_status shoal_album_open(const shoal_scene *scene, const shoal_dataset *dataset, const size_t *views,
                              size_t count, shoal_clipping clipping, shoal_album *album, shoal_error *err);
/* Local. Accepts one that is all zeros. */
void shoal_album_close(shoal_album *album);
/* Local. A page's pyramid, until the next call. Streaming is quickest in the pages' order. */
shoal_status shoal_album_show(shoal_album *album, size_t page, const shoal_buffer **pixels, shoal_error *err);

/* Local. The pixels that a finest cell's side covers on the far side of the box. */
double shoal_least_footprint(const shoal_grid *grid, const shoal_eye *eye);

#endif
