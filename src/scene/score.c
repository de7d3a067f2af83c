#include "scene/score.h"

#include "core/numbers.h"
#include "core/tasks.h"
#include "io/photos.h"
#include "scene/render.h"

#include <stdlib.h>

/* Rank 0 compares this many renderings at once. */
enum { BATCH = 8 };

typedef struct {
    const shoal_dataset *dataset;
    const size_t *views;
    size_t count;
    uint8_t *renderings[BATCH];
    shoal_score scores[BATCH];
} batch;

static uint8_t *allocate_pixels(const shoal_lens *lens)
{
    return malloc(4 * (size_t)lens->width * (size_t)lens->height);
}

static shoal_status compare(void *context, size_t index, shoal_error *err)
{
    batch *work = context;
    const shoal_lens *lens = &work->dataset->cameras[work->views[index]].lens;
    const shoal_photo photo = {work->views[index], 1, SHOAL_SAMPLE_UINT8, allocate_pixels(lens)};
    shoal_status status = photo.pixels ? shoal_photos_read(work->dataset, &photo, 1, err)
                                       : SHOAL_NO_MEMORY(err, "a photograph");
    if (!status)
        status = shoal_likeness_measure(work->renderings[index], photo.pixels, lens->width, lens->height,
                                        &work->scores[index], err);
    free(photo.pixels);
    return status;
}

static shoal_status score_batch(shoal_renderer *renderer, const shoal_team *team, batch *work,
                                shoal_error *err)
{
    shoal_status status = SHOAL_OK;
    for (size_t i = 0; !status && i < work->count; i++) {
        const shoal_camera *camera = &work->dataset->cameras[work->views[i]];
        if (team->rank == 0 && !(work->renderings[i] = allocate_pixels(&camera->lens)))
            status = SHOAL_NO_MEMORY(err, "a rendering");
        if (!(status = shoal_team_agree(team, status, err)))
            status = shoal_render(renderer,
                                  &(shoal_rendering){.camera = camera, .colour = work->renderings[i]}, err);
    }
    if (!status && team->rank == 0) status = shoal_tasks_run(compare, work, work->count, err);
    for (size_t i = 0; i < work->count; i++) free(work->renderings[i]);
    return shoal_team_agree(team, status, err);
}

static void add_figure(double figure, double *sum, double *count)
{
    if (isnan(figure)) return;
    *sum += figure;
    ++*count;
}

shoal_status shoal_scene_score(shoal_scene *scene, const shoal_dataset *dataset, const size_t *views,
                               size_t count, shoal_score *score, shoal_error *err)
{
    shoal_renderer *renderer = NULL;
    shoal_score sums = {0}, counts = {0};
    shoal_status status = shoal_renderer_open(scene, &renderer, err);
    for (size_t first = 0; !status && first < count; first += BATCH) {
        batch work = {dataset, views + first, shoal_min(BATCH, count - first)};
        status = score_batch(renderer, scene->team, &work, err);
        for (size_t i = 0; i < work.count; i++) {
            add_figure(work.scores[i].psnr, &sums.psnr, &counts.psnr);
            add_figure(work.scores[i].ssim, &sums.ssim, &counts.ssim);
            add_figure(work.scores[i].object_psnr, &sums.object_psnr, &counts.object_psnr);
        }
    }
    shoal_renderer_close(&renderer);
    *score = (shoal_score){sums.psnr / counts.psnr, sums.ssim / counts.ssim,
                           sums.object_psnr / counts.object_psnr};
    if (!status) shoal_team_broadcast(scene->team, score, sizeof *score);
    return status;
}
