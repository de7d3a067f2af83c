#include "core/numbers.h"
#include "scene/relay.h"

#include <float.h>

shoal_viewpoint shoal_viewpoint_make(const shoal_scene *scene, const shoal_camera *camera)
{
    const shoal_grid *grid = &scene->frame.grid;
    shoal_viewpoint from = {shoal_scene_eye(scene, camera), .far = FLT_MAX};
    float to_box = 0;
    for (int axis = 0; axis < 3; axis++) {
        const float at = from.eye.centre[axis];
        to_box = hypotf(to_box,
                        fmaxf(0, fmaxf((float)grid->box_low[axis] - at, at - (float)grid->box_high[axis])));
    }
    /* Matter just before a camera is seen by no other, so it could explain any picture. */
    from.near = 0.8F * to_box;
    return from;
}

bool shoal_sheet_advance(shoal_sheet *sheet, const shoal_relay *relay)
{
    const shoal_lens *lens = &sheet->from.eye.lens;
    const int overhang = (sheet->stride - 1) / 2; /* rays go through the middles of squares of pixels */
    sheet->columns = (lens->width + overhang) / sheet->stride;
    sheet->first_row += sheet->rows;
    const int left = (lens->height + overhang) / sheet->stride - sheet->first_row;
    sheet->rows = (int)shoal_min((uint64_t)left, relay->capacity / shoal_max(1, (uint64_t)sheet->columns));
    return shoal_sheet_rays(sheet) > 0;
}

uint64_t shoal_sheet_items(const shoal_sheet *sheet)
{
    return 32 * shoal_divide_up((uint64_t)sheet->columns, 8) * shoal_divide_up((uint64_t)sheet->rows, 4);
}
