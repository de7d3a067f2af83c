/* Decodes a folder's next small pictures on other threads, since one alone has too few tiles to overlap. All
 * Local. */
#ifndef SHOAL_IMAGE_LOOKAHEAD_H
#define SHOAL_IMAGE_LOOKAHEAD_H

#include "core/tasks.h"
#include "image/roster.h"

enum { SHOAL_MOST_AHEAD = 8 };

typedef struct {
    const char *name; /* NULL for a free slot */
    size_t image;
    shoal_tasks *tasks;
    shoal_picture picture;
} shoal_lookahead_slot;

/* Starts as all zeros. */
typedef struct {
    shoal_lookahead_slot slots[SHOAL_MOST_AHEAD];
} shoal_lookahead;

/* Gives the open file of this image its samples, if they were decoded, and starts on the images that follow
 * it in steps of stride. A failure is left for the file's own reading to find. */
void shoal_lookahead_step(shoal_lookahead *ahead, const shoal_roster *roster, size_t image, size_t stride,
                          shoal_image_file *file);
void shoal_lookahead_free(shoal_lookahead *ahead);

#endif
