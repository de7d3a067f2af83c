/* Rendering a data set's views into a folder, for scenes and meshes alike. */
#ifndef SHOAL_GALLERY_H
#define SHOAL_GALLERY_H

#include "core/numbers.h"
#include "device/device.h"
#include "io/dataset.h"

/* An artist gives four bytes a pixel for each: red, green, blue and a spare one, or else a float. */
typedef enum { SHOAL_MAP_COLOUR, SHOAL_MAP_DEPTH, SHOAL_MAP_SPREAD, SHOAL_MAP_CHANGE, SHOAL_MAPS } shoal_map;

typedef struct {
    const shoal_dataset *dataset;
    const char *folder;
    bool wants[SHOAL_MAPS];
    bool is_quiet;
    const char *const *inputs; /* files other than the data set's that must not be replaced */
    size_t input_count;
} shoal_gallery;

/* A rank draws a view on each of its easels, and then encodes them on all its cores. */
enum { SHOAL_MOST_EASELS = 8 };

typedef struct {
    shoal_device *device;
    size_t easels;
    void *self;
    /* Collective. Draws no more views than there are ranks. Rank r receives the one at views.first + r, in
     * maps that are the caller's until that easel is used again. */
    shoal_status (*draw)(void *self, shoal_range views, size_t easel, void *maps[SHOAL_MAPS],
                         shoal_error *err);
} shoal_artist;

/* Local. Refuses to replace a folder or an input, and without force any file. */
shoal_status shoal_gallery_check_file(const char *path, const char *const *inputs, size_t input_count,
                                      bool force, shoal_error *err);
/* Local. Makes the folders, and does the same for each file. The data set's own are inputs. */
shoal_status shoal_gallery_check(const shoal_gallery *gallery, bool force, shoal_error *err);
/* Collective. */
shoal_status shoal_gallery_draw(const shoal_gallery *gallery, const shoal_artist *artist, shoal_error *err);

/* Local. The size of a map that would hold any of these cameras' pictures. */
uint64_t shoal_gallery_map_bytes(const shoal_camera *cameras, size_t count);
/* Local. Closes up a colour map to three bytes a pixel. */
void shoal_gallery_pack_colour(uint8_t *map, size_t pixels);

#endif
