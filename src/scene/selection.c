#include "scene/selection.h"

#include <stdlib.h>

static bool is_among(const uint64_t *fingerprints, size_t count, uint64_t fingerprint)
{
    for (size_t i = 0; i < count; i++)
        if (fingerprints[i] == fingerprint) return true;
    return false;
}

/* Neighbours by name tend to be neighbours in space, and inference learns most from views that differ. Steps
 * of about the golden section of the count keep them apart. */
static size_t choose_stride(size_t count)
{
    for (size_t stride = (size_t)(0.382 * (double)count) + 1;; stride++) {
        size_t divisor = stride;
        for (size_t rest = count; rest;) {
            const size_t next = divisor % rest;
            divisor = rest;
            rest = next;
        }
        if (divisor == 1) return stride;
    }
}

shoal_status shoal_selection_make(const shoal_dataset *dataset, uint64_t holdout, shoal_view_list *seen,
                                  shoal_selection *selection, shoal_error *err)
{
    const size_t count = dataset->count, stride = choose_stride(count), seen_before = seen->count;
    shoal_selection *s = selection;
    *s = (shoal_selection){calloc(count, sizeof *s->used), calloc(count, sizeof *s->held_out)};
    shoal_status status = s->used && s->held_out ? SHOAL_OK : SHOAL_NO_MEMORY(err, "the views");
    for (size_t view = 0; !status && holdout && view < count; view += shoal_min(holdout, count))
        s->held_out[s->held_out_count++] = view;
    for (int wants_old = 0; wants_old < 2; wants_old++) {
        for (size_t i = 0; !status && i < count; i++) {
            const size_t index = i * stride % count;
            const shoal_view *view = &dataset->views[index];
            if ((holdout && index % holdout == 0) ||
                is_among(seen->fingerprints, seen_before, view->fingerprint) != wants_old)
                continue;
            s->used[s->used_count++] = index;
            if (wants_old) continue;
            s->new_count++;
            status = shoal_view_list_add(seen, view->name, &dataset->cameras[index], view->fingerprint, err);
        }
    }
    s->absent_count = seen_before - shoal_min(seen_before, s->used_count - s->new_count);
    return status;
}

void shoal_selection_free(shoal_selection *selection)
{
    free(selection->used);
    free(selection->held_out);
    *selection = (shoal_selection){0};
}
