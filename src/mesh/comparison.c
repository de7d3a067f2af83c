#include "mesh/comparison.h"

#include "mesh/samples.h"

#include <stdlib.h>

/* The least value within which this share lies. It selects rather than sorts, and leaves the values part
 * sorted. */
static double find_quantile(double *values, size_t count, size_t percent)
{
    const ptrdiff_t wanted = (ptrdiff_t)shoal_divide_up(count * percent, 100) - 1;
    for (ptrdiff_t first = 0, last = (ptrdiff_t)count - 1; first < last;) {
        const double pivot = values[first + (last - first) * 5 / 13];
        ptrdiff_t low = first, high = last;
        while (low <= high) {
            while (values[low] < pivot) low++;
            while (values[high] > pivot) high--;
            if (low > high) break;
            const double swapped = values[low];
            values[low++] = values[high];
            values[high--] = swapped;
        }
        if (high < wanted) first = low;
        if (low > wanted) last = high;
    }
    return values[wanted];
}

shoal_status shoal_distances_tally(const shoal_contact *contacts, size_t count, double limit,
                                   shoal_distances *tally, shoal_error *err)
{
    double *values = calloc(count, sizeof *values);
    if (!values) return SHOAL_NO_MEMORY(err, "the distances");
    *tally = (shoal_distances){.count = count};
    for (size_t i = 0; i < count; i++) {
        tally->mean += values[i] = contacts[i].distance;
        tally->below += values[i] < limit;
        tally->largest = fmax(tally->largest, values[i]);
    }
    tally->mean /= (double)count;
    tally->median = find_quantile(values, count, 50);
    tally->at_90 = find_quantile(values, count, 90);
    tally->at_95 = find_quantile(values, count, 95);
    free(values);
    return SHOAL_OK;
}

static shoal_status measure(const shoal_body *body, shoal_queries queries, double limit,
                            shoal_distances *tally, shoal_error *err)
{
    const shoal_team *team = shoal_device_team(body->device);
    shoal_contact *contacts;
    shoal_status status = shoal_nearest_contacts(body, queries, 0, &contacts, err);
    if (!status && team->rank == 0)
        status = shoal_distances_tally(contacts, queries.count, limit, tally, err);
    free(contacts);
    return shoal_team_agree(team, status, err);
}

static shoal_status keep_seen(const shoal_body *truth, const shoal_comparison *comparison,
                              shoal_vec3 *samples, size_t *count, shoal_error *err)
{
    const shoal_team *team = shoal_device_team(truth->device);
    uint32_t *views;
    size_t kept = 0;
    const shoal_status status =
        shoal_nearest_views(truth, (shoal_queries){samples, *count}, comparison->views->cameras,
                            comparison->views->count, comparison->least_views, &views, err);
    for (size_t i = 0; !status && team->rank == 0 && i < *count; i++)
        if (views[i] == comparison->least_views) samples[kept++] = samples[i];
    free(views);
    if (status) return status;
    shoal_team_broadcast(team, &kept, sizeof kept);
    shoal_team_broadcast(team, samples, kept * sizeof *samples);
    *count = kept;
    return kept > 0 ? SHOAL_OK
                    : SHOAL_FAIL(
                          err, SHOAL_EINPUT,
                          "--views: too few of these cameras see the mesh; they must share its coordinates");
}

static shoal_status make_dots(shoal_mesh *mesh, shoal_error *err)
{
    if (mesh->points.count > SHOAL_MOST_TRIANGLES)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "a comparison takes up to %d points", SHOAL_MOST_TRIANGLES);
    for (uint32_t i = 0; i < mesh->points.count; i++)
        SHOAL_VECTOR_PUSH(&mesh->triangles, (&(shoal_triangle){{i, i, i}, i}));
    return mesh->triangles.out_of_memory ? SHOAL_NO_MEMORY(err, "the points") : SHOAL_OK;
}

shoal_status shoal_compare(shoal_mesh *result, const shoal_body *truth, shoal_comparison *comparison,
                           shoal_error *err)
{
    const shoal_team *team = shoal_device_team(truth->device);
    const bool is_bare = result->triangles.count == 0;
    const double limit = nextafter(comparison->within, INFINITY);
    size_t count = comparison->samples;
    shoal_vec3 *own = NULL, *true_samples = NULL;
    shoal_body body = {0};
    shoal_status status = is_bare ? make_dots(result, err) : shoal_mesh_sample(result, count, &own, err);
    if (!status) status = shoal_mesh_sample(truth->mesh, count, &true_samples, err);
    if ((status = shoal_team_agree(team, status, err))) goto done;
    const shoal_queries queries =
        is_bare ? (shoal_queries){result->points.items, result->points.count} : (shoal_queries){own, count};
    if ((status = measure(truth, queries, limit, &comparison->to_truth, err))) goto done;
    if (comparison->views->count > 0 && (status = keep_seen(truth, comparison, true_samples, &count, err)))
        goto done;
    if ((status = shoal_body_open(truth->device, result, &body, err))) goto done;
    if ((status = shoal_team_agree(team, shoal_body_index(&body, err), err))) goto done;
    status = measure(&body, (shoal_queries){true_samples, count}, limit, &comparison->from_truth, err);
done:
    shoal_body_close(&body);
    free(own);
    free(true_samples);
    return status;
}
