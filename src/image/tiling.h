/* How tall a pipeline's tiles are. Results do not depend on it. */
#ifndef SHOAL_IMAGE_TILING_H
#define SHOAL_IMAGE_TILING_H

#include "device/buffer.h"
#include "image/plan.h"
#include "io/image_file.h"

typedef struct {
    uint64_t rows, rounds; /* the most that a pass takes */
    bool may_keep;         /* it is worth keeping the fork's tiles on the device, and there is room */
} shoal_image_tiling;

/* Collective. Takes at most the rows that are asked for, unless that is 0, and refuses an image that no tiles
 * suit. */
shoal_status shoal_image_choose_tiling(const shoal_device *device, const shoal_image_plan *plan,
                                       const shoal_image_file *file, uint64_t asked,
                                       shoal_image_tiling *tiling, shoal_error *err);
/* Local. The room that a stage's buffer needs. */
uint64_t shoal_stage_bytes(const shoal_stage *stage, uint64_t tile_rows);

#endif
