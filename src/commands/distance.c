#include "commands/mesh_input.h"
#include "commands/warnings.h"
#include "io/array_file.h"
#include "io/contact_file.h"
#include "io/points.h"
#include "mesh/comparison.h"

#include <stdlib.h>

enum { MOST_SAMPLES = 1 << 26 };

typedef struct {
    double radius, within;
    shoal_dataset_request views;
    uint64_t samples, least_views;
} settings;

static const settings defaults = {.samples = 500000, .least_views = 1};

#define AT(member) offsetof(settings, member)

static const shoal_option options[] = {
    {"radius", "R", SHOAL_OPTION_POSITIVE, AT(radius),
     "the points are spheres: find which collide, and the moves that free them"},
    {"within", "D", SHOAL_OPTION_POSITIVE, AT(within),
     "the distance for completeness (default: 0.5% of the mesh's diagonal)"},
    {"views", "DATASET", SHOAL_OPTION_TEXT, AT(views.path),
     "for completeness, count only what its cameras see"},
    {"least-views", "N", SHOAL_OPTION_COUNT, AT(least_views), "and so many of them must (default 1)"},
    {"samples", "N", SHOAL_OPTION_COUNT, AT(samples), "points on each surface of a comparison (default 5e5)"},
    {0}};

static shoal_status check_options(const shoal_call *call, shoal_error *err)
{
    const settings *given = call->settings;
    const char *output = call->common.run.output;
    if (given->samples == 0 || given->samples > MOST_SAMPLES)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--samples takes 1 to %d", MOST_SAMPLES);
    if (given->least_views == 0 || given->least_views > (given->views.path ? SHOAL_MOST_VIEWS : 1))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--least-views takes 1 to %d, and goes with --views",
                          SHOAL_MOST_VIEWS);
    if (given->radius > 0 && fabs(log10(given->radius)) > 30)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--radius takes 1e-30 to 1e30");
    if (!output) return SHOAL_OK;
    if (!shoal_file_has_extension(output, ".csv") && !shoal_file_has_extension(output, ".h5"))
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "%s: the format follows the extension, which must be .csv or .h5", output);
    const shoal_array_name points = shoal_array_name_parse(call->operands[0]);
    const shoal_status status = shoal_file_check_output(output, &(const char *){points.file.text}, 1, err);
    return status ? status : shoal_command_check_output(call, err);
}

static void add_tally(json_object *summary, const shoal_distances *tally, double radius)
{
    shoal_summary_count(summary, "points", tally->count);
    shoal_summary_real(summary, "mean_distance", tally->mean);
    shoal_summary_real(summary, "median_distance", tally->median);
    shoal_summary_real(summary, "distance_90", tally->at_90);
    shoal_summary_real(summary, "largest_distance", tally->largest);
    if (radius > 0) shoal_summary_count(summary, "collisions", tally->below);
}

static shoal_status compare(const settings *given, shoal_mesh *result, const shoal_body *truth,
                            const shoal_dataset *views, json_object *summary, shoal_error *err)
{
    const shoal_box box = shoal_mesh_box(truth->mesh);
    shoal_comparison c = {given->samples, given->within > 0 ? given->within : 0.01 * shoal_box_radius(&box),
                          views, (uint32_t)given->least_views};
    const shoal_status status = shoal_compare(result, truth, &c, err);
    shoal_summary_real(summary, "accuracy", c.to_truth.at_90);
    shoal_summary_real(summary, "within", c.within);
    shoal_summary_real(summary, "precision", (double)c.to_truth.below / (double)c.to_truth.count);
    shoal_summary_real(summary, "completeness", (double)c.from_truth.below / (double)c.from_truth.count);
    shoal_summary_real(summary, "completeness_distance", c.from_truth.at_95);
    if (views->count > 0)
        shoal_summary_real(summary, "visible", (double)c.from_truth.count / (double)c.samples);
    return status;
}

static shoal_status run(const shoal_call *call, shoal_error *err)
{
    const settings *given = call->settings;
    const shoal_team *team = call->team;
    const char *output = call->common.run.output;
    shoal_mesh points = {0};
    shoal_dataset views = {0};
    shoal_mesh_input input = {0};
    shoal_contact *contacts = NULL;
    shoal_distances tally = {0};
    json_object *summary = json_object_new_object();

    shoal_status status = check_options(call, err);
    if (!status) status = shoal_points_read(call->operands[0], &points, err);
    if (!status && given->views.path) status = shoal_dataset_read(&given->views, &views, err);
    if ((status = shoal_team_agree(team, status, err))) goto done;
    if ((status = shoal_mesh_input_open(call, (shoal_mesh_request){call->operands[1]}, &(shoal_film){0},
                                        shoal_nearest_compile, &input, err)))
        goto done;
    shoal_warn_lines(input.device, points.warning.message);
    shoal_warn_lines(input.device, views.warning);

    const double start = shoal_device_working_seconds(input.device);
    const shoal_queries queries = {points.points.items, points.points.count};
    if ((status = shoal_nearest_contacts(&input.body, queries, given->radius, &contacts, err))) goto done;
    if (team->rank == 0) status = shoal_distances_tally(contacts, queries.count, given->radius, &tally, err);
    if ((status = shoal_team_agree(team, status, err))) goto done;
    add_tally(summary, &tally, given->radius);
    if ((points.triangles.count > 0 || given->within > 0 || given->views.path) &&
        (status = compare(given, &points, &input.body, &views, summary, err)))
        goto done;
    const double seconds = shoal_device_working_seconds(input.device) - start;

    shoal_contact_table table = {team, queries.points, contacts, queries.count, given->radius};
    if (output)
        status =
            shoal_file_has_extension(output, ".csv")
                ? shoal_contacts_write_csv(&table, output, err)
                : shoal_mesh_input_write_store(call, &input, "distance", "point", queries.count,
                                               (shoal_contents){shoal_contacts_write_store, &table}, err);
    if (!status) shoal_mesh_input_summarise(call, &input, seconds, json_object_get(summary));
done:
    json_object_put(summary);
    free(contacts);
    shoal_mesh_input_close(&input);
    shoal_dataset_free(&views);
    shoal_mesh_free(&points);
    return status;
}

const shoal_command shoal_distance_command = {
    .name = "distance",
    .usage = "POINTS MESH [-o OUT.csv|OUT.h5] [--radius R] [--within D]",
    .summary =
        "Find the nearest point of a mesh's surface for each of many points.\n"
        "POINTS is a table with the columns x, y and z, an (N, 3) array in FILE.npy or FILE.h5:/dataset,\n"
        "or a mesh. For a mesh, this also reports its accuracy and completeness.",
    .example = "shoal distance result.ply truth.obj --within 0.002",
    .operand_count = 2,
    .traits = SHOAL_MAY_WRITE | SHOAL_USES_DEVICE,
    .options = options,
    .defaults = &defaults,
    .settings_size = sizeof defaults,
    .run = run,
};
