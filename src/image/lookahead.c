#include "image/lookahead.h"

#include <stdlib.h>

static shoal_status decode(void *context, size_t index, shoal_error *err)
{
    shoal_lookahead_slot *slot = context;
    shoal_picture_reader reader;
    (void)index;
    shoal_status status = shoal_picture_open(slot->name, SHOAL_AS_DATA, &reader, err);
    slot->picture = reader.shape;
    if (!status) status = shoal_picture_allocate(&slot->picture, err);
    if (!status)
        status = shoal_picture_read_rows(&reader, (shoal_range){0, (uint64_t)reader.shape.height},
                                         slot->picture.samples, err);
    shoal_picture_close(&reader);
    return status;
}

/* The file may be NULL. */
static void empty(shoal_lookahead_slot *slot, shoal_image_file *file)
{
    shoal_error ignored;
    const bool is_sound = !shoal_tasks_finish(&slot->tasks, &ignored) && slot->picture.samples;
    if (file && is_sound && shoal_picture_bytes(&slot->picture) == shoal_picture_bytes(&file->shape))
        file->decoded = slot->picture.samples;
    else
        free(slot->picture.samples);
    *slot = (shoal_lookahead_slot){0};
}

void shoal_lookahead_step(shoal_lookahead *ahead, const shoal_roster *roster, size_t image, size_t stride,
                          shoal_image_file *file)
{
    enum { MOST_BYTES = 1 << 28 };
    const size_t depth = shoal_min(shoal_tasks_count_cores(), SHOAL_MOST_AHEAD);
    uint64_t bytes = 0;
    for (size_t i = 0; i <= depth && image + i * stride < roster->inputs.count; i++) {
        const size_t next = image + i * stride;
        shoal_lookahead_slot *slot = &ahead->slots[next / stride % depth];
        if (i > 0 && (bytes += roster->entries[next].decoded_bytes) > MOST_BYTES) break;
        if (i == 0 || slot->image != next) empty(slot, slot->image == image && i == 0 ? file : NULL);
        if (i == 0 || slot->name || !roster->entries[next].decoded_bytes) continue;
        *slot = (shoal_lookahead_slot){roster->inputs.paths[next], next};
        shoal_error ignored;
        shoal_tasks_start(decode, slot, 1, &slot->tasks, &ignored);
    }
}

void shoal_lookahead_free(shoal_lookahead *ahead)
{
    for (size_t i = 0; i < SHOAL_MOST_AHEAD; i++) empty(&ahead->slots[i], NULL);
}
