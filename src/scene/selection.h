/* Which views of a data set make a scene, and which test it. All Local. */
#ifndef SHOAL_SELECTION_H
#define SHOAL_SELECTION_H

#include "io/dataset.h"
#include "scene/view_list.h"

typedef struct {
    size_t *used, *held_out; /* indices in the data set */
    size_t used_count, held_out_count;
    size_t new_count;    /* the first of those used: the scene has not seen them */
    size_t absent_count; /* that the scene has seen, and that are not used */
} shoal_selection;

/* Holds out every holdout-th view from the first, or none for 0, and adds the new ones to those that the
 * scene has seen. Free the selection whatever this returns. */
shoal_status shoal_selection_make(const shoal_dataset *dataset, uint64_t holdout, shoal_view_list *seen,
                                  shoal_selection *selection, shoal_error *err);
void shoal_selection_free(shoal_selection *selection);

#endif
