#include "scene/reshape.h"

#include "kernel_sources.h"
#include "primitives/scan.h"
#include "scene/backdrop.h"
#include "scene/vertices.h"

typedef struct {
    shoal_scene *old, grown;
    shoal_reshaping rule;
    shoal_program *program;
    shoal_buffer *objections, *fates, *branches, *sources;
} reshaping;

static shoal_status mark_witnessed(reshaping *r, shoal_album *album, shoal_error *err)
{
    shoal_scene *old = r->old;
    shoal_status status = shoal_backdrop_object(old, album, &r->objections, err);
    if (status) return status;
    status = SHOAL_LAUNCH(r->program, "mark_witnessed", old->cell_count, err, SHOAL_UINT(old->cell_count),
                          SHOAL_BUFFER(old->links), SHOAL_BUFFER(old->corners), SHOAL_BUFFER(old->witnesses),
                          SHOAL_BUFFER(r->objections), SHOAL_BUFFER(old->places),
                          SHOAL_BUFFER(old->densities), SHOAL_STRUCT(r->rule), SHOAL_BUFFER(old->sums));
    return (status = shoal_team_agree(old->team, status, err)) ? status : shoal_border_sum(old, err);
}

static shoal_status judge(reshaping *r, const shoal_album *album, shoal_error *err)
{
    const shoal_scene *old = r->old;
    const uint64_t count = old->cell_count;
    shoal_status status = SHOAL_BUFFERS_CREATE(old->device, err, {&r->fates, count},
                                               {&r->branches, shoal_scan_bytes(count + 1)});
    if (!status)
        status =
            SHOAL_LAUNCH(r->program, "judge_leaves", count, err, SHOAL_FOREST(old), SHOAL_STRUCT(r->rule),
                         SHOAL_UINT(count), SHOAL_BUFFER(old->places), SHOAL_BUFFER(old->densities),
                         SHOAL_BUFFER(old->corners), SHOAL_BUFFER(old->sums), SHOAL_BUFFER(old->witnesses),
                         SHOAL_BUFFER(r->objections), SHOAL_BUFFER(album->viewpoints),
                         SHOAL_UINT(album->count), SHOAL_BUFFER(r->fates));
    if (!status)
        status = SHOAL_LAUNCH(r->program, "count_branches", count + 1, err, SHOAL_UINT(count),
                              SHOAL_BUFFER(old->links), SHOAL_BUFFER(r->fates), SHOAL_BUFFER(r->branches));
    return status;
}

static shoal_status regrow(reshaping *r, uint64_t count, shoal_error *err)
{
    const shoal_scene *old = r->old;
    shoal_scene *grown = &r->grown;
    const float most_thickness =
        r->rule.criterion == SHOAL_BY_PROBABILITY ? -log1pf(-r->rule.probability) : INFINITY;
    shoal_status status = shoal_scene_allocate_cells(grown, count, err);
    if (!status) status = shoal_buffer_create(old->device, 4 * count, NULL, &r->sources, err);
    if (!status)
        status =
            SHOAL_LAUNCH(r->program, "regrow", old->cell_count, err, SHOAL_FOREST(old),
                         SHOAL_UINT(old->cell_count), SHOAL_BUFFER(old->places), SHOAL_BUFFER(r->fates),
                         SHOAL_BUFFER(r->branches), SHOAL_BUFFER(grown->roots), SHOAL_BUFFER(grown->links),
                         SHOAL_BUFFER(grown->places), SHOAL_BUFFER(r->sources));
    if (!status)
        status =
            SHOAL_LAUNCH(r->program, "inherit_cells", count, err, SHOAL_UINT(count), SHOAL_BUFFER(r->sources),
                         SHOAL_BUFFER(grown->links), SHOAL_BUFFER(grown->places), SHOAL_BUFFER(old->links),
                         SHOAL_BUFFER(old->places), SHOAL_BUFFER(old->densities),
                         SHOAL_BUFFER(old->appearances), SHOAL_VALUE(float, most_thickness),
                         SHOAL_BUFFER(grown->densities), SHOAL_BUFFER(grown->appearances));
    return status;
}

/* A vertex takes the mean of what its leaves propose, on whichever ranks they are. */
static shoal_status carry_values(reshaping *r, shoal_error *err)
{
    const shoal_scene *old = r->old;
    shoal_scene *grown = &r->grown;
    shoal_status status =
        SHOAL_LAUNCH(r->program, "propose_values", grown->cell_count, err, SHOAL_STRUCT(old->frame.grid),
                     SHOAL_UINT(grown->cell_count), SHOAL_BUFFER(r->sources), SHOAL_BUFFER(grown->links),
                     SHOAL_BUFFER(grown->places), SHOAL_BUFFER(grown->corners), SHOAL_BUFFER(old->links),
                     SHOAL_BUFFER(old->places), SHOAL_BUFFER(old->corners), SHOAL_BUFFER(old->values),
                     SHOAL_BUFFER(old->densities), SHOAL_BUFFER(old->appearances), SHOAL_STRUCT(r->rule),
                     SHOAL_BUFFER(grown->sums));
    if ((status = shoal_team_agree(old->team, status, err)) || (status = shoal_border_sum(grown, err)))
        return status;
    status =
        SHOAL_LAUNCH(r->program, "average_values", grown->vertex_count, err, SHOAL_UINT(grown->vertex_count),
                     SHOAL_BUFFER(grown->sums), SHOAL_BUFFER(grown->values));
    return shoal_team_agree(old->team, status, err);
}

shoal_status shoal_scene_reshape(shoal_scene *scene, shoal_album *album, shoal_reshaping rule,
                                 shoal_error *err)
{
    const shoal_team *team = scene->team;
    reshaping r = {scene,
                   {scene->device, team, scene->frame, scene->regions, scene->block_count,
                    .bytes_sent = scene->bytes_sent, .sky = scene->sky},
                   rule};
    uint64_t branch_count;
    shoal_status status =
        shoal_program_get(scene->device, (shoal_recipe){&shoal_source_scene_reshape}, &r.program, err);
    if (!status && rule.criterion == SHOAL_BY_WITNESSES) status = mark_witnessed(&r, album, err);
    if (status || (status = shoal_team_agree(team, judge(&r, album, err), err))) goto done;
    if ((status = shoal_scan_exclusive(scene->device, r.branches, scene->cell_count + 1, &branch_count, err)))
        goto done;
    if ((status = shoal_team_agree(team, regrow(&r, scene->block_count + 8 * branch_count, err), err)))
        goto done;
    if ((status = shoal_vertices_build(&r.grown, err)) || (status = carry_values(&r, err))) goto done;
    const shoal_scene replaced = *scene;
    *scene = r.grown;
    r.grown = replaced;
done:
    SHOAL_BUFFERS_FREE(&r.objections, &r.fates, &r.branches, &r.sources);
    shoal_scene_free_cells(&r.grown);
    return status;
}
