/* Every stage of every kind of reconstruction, cut to a step or two of a few rays, so that a simulator can
 * run it.
 *
 *   brief-reconstruction DATASET
 */
#include "scene/reconstruction.h"

static void shorten(shoal_plan *plan)
{
    plan->steps = 0;
    for (shoal_stage *stage = plan->stages; stage < plan->stages + plan->count; stage++) {
        stage->first = plan->steps;
        plan->steps += stage->lesson.steps = stage->steps = stage->kind == SHOAL_FIT ? 2 : 1;
        stage->lesson.rays = 128;
        stage->lesson.witnessed_from = 0;
        stage->lesson.loss.witness = 0;
    }
}

static shoal_status reconstruct(shoal_device *device, const shoal_reconstruction_request *request,
                                shoal_error *err)
{
    shoal_reconstruction r;
    shoal_job job;
    shoal_status status = shoal_reconstruction_open(device, request, &r, &job, err);
    shorten(&r.plan);
    if (!status) status = job.advance(job.work, r.plan.steps, err);
    shoal_reconstruction_close(&r);
    return status;
}

int main(int argc, char **argv)
{
    shoal_team team;
    shoal_error err;
    shoal_device *device = NULL;
    shoal_dataset dataset = {0};
    shoal_reconstruction_request request = {&dataset, .box = {{{-1, -0.1, 0}}, {{1, 0.1, 0.2}}},
                                            .resolution = 22, .fits = true};
    shoal_team_start(&team);
    shoal_status status = shoal_dataset_read(
        &(shoal_dataset_request){argv[argc - 1], .needs_photographs = true}, &dataset, &err);
    if (!status) status = shoal_device_open(&team, &(shoal_device_wish){0}, &device, &err);
    if (!status) status = reconstruct(device, &request, &err);
    request.fits = false;
    request.update = SHOAL_UPDATE_MESSAGES;
    if (!status) status = reconstruct(device, &request, &err);
    if (status) fprintf(stderr, "%s\n", err.message);
    shoal_device_close(&device);
    shoal_dataset_free(&dataset);
    shoal_team_finish(&team);
    return (int)status;
}
