/* The corners of an image, in the order of the pixels. They may be too many for memory, so they grow in a
 * file. All Local. */
#ifndef SHOAL_CORNER_LIST_H
#define SHOAL_CORNER_LIST_H

#include "io/files.h"
#include "kernels/image/arguments.h"

enum { SHOAL_CORNERS_AT_ONCE = 1 << 14 };

/* Starts as all zeros. */
typedef struct {
    shoal_path path; /* empty until it is open */
    int file;
    uint64_t count, kept;
    /* Of the cap, and of the walk over those that it keeps. */
    uint32_t least_key;
    uint64_t ties, next; /* ties counts those with the least key that are still to come */
} shoal_corner_list;

/* Goes on with a file that holds count corners. Close the list whatever this returns. */
shoal_status shoal_corner_list_open(const char *path, uint64_t count, shoal_corner_list *list,
                                    shoal_error *err);
shoal_status shoal_corner_list_append(shoal_corner_list *list, const shoal_corner *corners, uint64_t count,
                                      shoal_error *err);
shoal_status shoal_corner_list_sync(const shoal_corner_list *list, shoal_error *err);
/* Keeps at most so many: those with the highest scores, and of equal ones the first. Starts the walk. */
shoal_status shoal_corner_list_cap(shoal_corner_list *list, uint64_t most, shoal_error *err);
/* Gives the next ones that are kept, at most SHOAL_CORNERS_AT_ONCE, and none only at the end. */
shoal_status shoal_corner_list_next(shoal_corner_list *list, shoal_corner *corners, uint64_t *count,
                                    shoal_error *err);
void shoal_corner_list_close(shoal_corner_list *list);

#endif
