#include "commands/array_operations.h"
#include "io/partial.h"

#include <string.h>

#define AT(member) offsetof(shoal_array_settings, member)

static const shoal_option options[] = {
    {"axis", "N", SHOAL_OPTION_TEXT, AT(axis),
     "from 0, or back from -1 (default: all values; for interp, 0)"},
    {"weights", "FILE", SHOAL_OPTION_TEXT, AT(weights), "mean: broadcast, or a vector along the axis"},
    {"exclusive", NULL, SHOAL_OPTION_FLAG, AT(exclusive), "scan: leave each value out of its own sum"},
    {"dtype", "TYPE", SHOAL_OPTION_TEXT, AT(dtype), "scan, random: the result's, such as int32 or float32"},
    {"bins", "N", SHOAL_OPTION_TEXT, AT(bins), "histogram: default 256"},
    {"range", "LO,HI", SHOAL_OPTION_TEXT, AT(range), "histogram: default the extremes; random: default 0,1"},
    {"method", "linear|nearest", SHOAL_OPTION_TEXT, AT(method), "interp: default linear"},
    {"off-grid", "VALUE", SHOAL_OPTION_TEXT, AT(off_grid),
     "interp: the result outside the samples (default 0)"},
    {"start", "X", SHOAL_OPTION_TEXT, AT(start), "interp: the position of the first sample (default 0)"},
    {"step", "DX", SHOAL_OPTION_TEXT, AT(step), "interp: from one sample to the next (default 1)"},
    {"alpha", "X", SHOAL_OPTION_TEXT, AT(alpha), "spmm: default 1"},
    {"beta", "X", SHOAL_OPTION_TEXT, AT(beta), "spmm: default 1 if C is given"},
    {"transposed", NULL, SHOAL_OPTION_FLAG, AT(transposed), "spmm: multiply by the transpose of B"},
    {"block", "N", SHOAL_OPTION_TEXT, AT(block), "swap-blocks: the side of a block, up to 1024"},
    {"size", "N", SHOAL_OPTION_TEXT, AT(size),
     "swap-blocks: the columns that they span (default: all of A's)"},
    {"stride-a", "N", SHOAL_OPTION_TEXT, AT(strides[0]),
     "swap-blocks: 1 (default) is the diagonal, 0 side by side"},
    {"stride-b", "N", SHOAL_OPTION_TEXT, AT(strides[1]), "swap-blocks: the same for B"},
    {"offset-a", "ROW,COLUMN", SHOAL_OPTION_TEXT, AT(offsets[0]),
     "swap-blocks: of the first block (default 0,0)"},
    {"offset-b", "ROW,COLUMN", SHOAL_OPTION_TEXT, AT(offsets[1]), "swap-blocks: the same for B"},
    {"output-b", "FILE", SHOAL_OPTION_TEXT, AT(output_b), "swap-blocks: where B goes, as A goes to -o"},
    {"shape", "N,...", SHOAL_OPTION_TEXT, AT(shape), "random: such as 1e6,3; --seed N picks the numbers"},
    {"box", "X0,Y0,...,X1,Y1,...", SHOAL_OPTION_TEXT, AT(box), "random: uniform points between two corners"},
    {"gaussian", NULL, SHOAL_OPTION_FLAG, AT(gaussian), "random: Gaussian instead of uniform"},
    {"mean", "X[,Y,...]", SHOAL_OPTION_TEXT, AT(mean), "random: of the Gaussian (default 0)"},
    {"sigma", "X[,Y,...]", SHOAL_OPTION_TEXT, AT(sigma), "random: of the Gaussian (default 1)"},
    {0}};

typedef struct {
    const char *name; /* NULL if it is not wanted */
    shoal_path folder;
    int lock;
} output;

typedef struct {
    const shoal_call *call;
    const shoal_array_operation *operation;
    const char *input_names[SHOAL_MOST_ARRAY_INPUTS + 1];
    shoal_array_file *files[SHOAL_MOST_ARRAY_INPUTS + 1];
    shoal_slab_source sources[SHOAL_MOST_ARRAY_INPUTS + 1];
    output outputs[SHOAL_MOST_ARRAY_OUTPUTS];
    shoal_device *device;
    shoal_array_task task;
} array_command;

static shoal_status find_operation(array_command *c, shoal_error *err)
{
    const shoal_call *call = c->call;
    const shoal_array_operation *operation = shoal_array_operations;
    const size_t inputs = call->operand_count - 1;
    while (operation->name && strcmp(operation->name, call->operands[0]) != 0) operation++;
    if (!operation->name)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "'%s' is not an operation; usage: shoal array %s",
                          call->operands[0], shoal_array_command.usage);
    if (inputs < operation->least_inputs || inputs > operation->most_inputs)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s; usage: shoal array %s %s -o OUT",
                          inputs < operation->least_inputs ? "a file name is missing"
                                                           : "there are too many file names",
                          operation->name, operation->operands);
    for (const shoal_option *option = options; option->name; option++) {
        const void *place = (const char *)call->settings + option->offset;
        const bool is_given =
            option->type == SHOAL_OPTION_FLAG ? *(const bool *)place : *(const char *const *)place != NULL;
        if (is_given && !strstr(operation->options, shoal_path_format(" %s ", option->name).text))
            return SHOAL_FAIL(err, SHOAL_EINPUT, "%s has no option --%s; see 'shoal array --help'",
                              operation->name, option->name);
    }
    c->operation = operation;
    return SHOAL_OK;
}

static shoal_status open_inputs(array_command *c, shoal_error *err)
{
    const size_t count = c->call->operand_count - 1;
    shoal_status status = SHOAL_OK;
    for (size_t i = 0; !status && i <= count; i++) {
        const char *name = c->input_names[i] =
            i < count ? c->call->operands[i + 1] : c->task.settings->weights;
        if (i == 0 && c->operation->begins_sparse) {
            status = shoal_sparse_file_open(name, &c->task.sparse, err);
        } else if (name && !(status = shoal_array_file_open(name, &c->files[i], err))) {
            c->sources[i] = shoal_array_file_source(c->files[i]);
            c->task.inputs[i] = &c->sources[i];
        }
    }
    return status;
}

static shoal_status check_output(const array_command *c, const output *out, shoal_error *err)
{
    return shoal_array_file_check_output(out->name, c->input_names, SHOAL_LEN(c->input_names),
                                         c->call->common.run.force, err);
}

/* Two datasets of one file share its folder. */
static shoal_status claim_output(array_command *c, size_t index, shoal_error *err)
{
    output *out = &c->outputs[index];
    const shoal_array_name name = shoal_array_name_parse(out->name),
                           first = shoal_array_name_parse(c->outputs[0].name);
    const shoal_path dataset = shoal_array_name_dataset(&name),
                     first_dataset = shoal_array_name_dataset(&first);
    out->folder = shoal_partial_folder(name.file.text);
    c->task.runs[index].draft_path = shoal_partial_temporary(out->folder.text);
    shoal_status status = check_output(c, out, err);
    if (status) return status;
    if (index == 0 || strcmp(out->folder.text, c->outputs[0].folder.text) != 0)
        status = shoal_partial_claim(out->folder.text, &out->lock, err);
    else if (!*dataset.text || !*first_dataset.text || strcmp(dataset.text, first_dataset.text) == 0)
        status = SHOAL_FAIL(err, SHOAL_EINPUT,
                            "%s: both outputs would go there; give them two files, or name two datasets",
                            out->name);
    return status ? status
                  : check_output(c, out, err); /* again, as another job may have finished meanwhile */
}

static shoal_status prepare(array_command *c, shoal_error *err)
{
    const shoal_team *team = c->call->team;
    shoal_device_wish wish;
    shoal_status status = find_operation(c, err);
    if (!status) status = shoal_command_wish(c->call, true, &wish, err);
    if (!status) status = open_inputs(c, err);
    if ((status = shoal_team_agree(team, status, err))) return status;
    for (size_t i = 0; !status && team->rank == 0 && i < SHOAL_MOST_ARRAY_OUTPUTS && c->outputs[i].name; i++)
        status = claim_output(c, i, err);
    if (!(status = shoal_team_agree(team, status, err)))
        status = shoal_device_open(team, &wish, &c->device, err);
    for (shoal_array_run *run = c->task.runs; run < c->task.runs + SHOAL_MOST_ARRAY_OUTPUTS; run++) {
        run->device = c->device;
        run->is_quiet = c->call->common.run.quiet;
        shoal_team_broadcast(team, &run->draft_path, sizeof run->draft_path);
    }
    return status;
}

static shoal_status publish(const array_command *c, shoal_error *err)
{
    shoal_error settings = {""};
    shoal_record record;
    json_object_object_foreach (c->task.summary, name, value)
        shoal_error_append(&settings, "%s%s=%s", *settings.message ? "\n" : "", name,
                           json_object_get_string(value));
    shoal_job_describe(&(shoal_job){"array", settings.message, "step", 0, c->device}, &c->call->common.run,
                       &record);
    shoal_status status = SHOAL_OK;
    for (size_t i = 0; !status && i < SHOAL_MOST_ARRAY_OUTPUTS && c->outputs[i].name; i++)
        status =
            shoal_array_file_publish(c->call->team, c->task.runs[i].draft, c->outputs[i].name, &record, err);
    return status;
}

static void summarise(array_command *c)
{
    const shoal_array_run *runs = c->task.runs;
    const shoal_shape *shape = shoal_array_file_shape(runs->draft);
    json_object *summary = c->task.summary;
    double seconds[] = {runs[0].compute_seconds + runs[1].compute_seconds,
                        shoal_device_get_usage(c->device).kernel_seconds};
    shoal_team_max(c->call->team, seconds, SHOAL_LEN(seconds));
    shoal_summary_text(summary, "output", c->outputs[0].name);
    shoal_summary_text(summary, "shape", shoal_label_shape(shape).text);
    shoal_summary_text(summary, "dtype", shoal_type(shape->type)->name);
    shoal_summary_work(summary, c->device, seconds[0]);
    shoal_summary_real(summary, "device_seconds", seconds[1]);
    shoal_summary_count(summary, "device_bytes", shoal_device_get_usage(c->device).peak_bytes);
    shoal_summary_finish(c->call, summary);
    c->task.summary = NULL;
}

static shoal_status run(const shoal_call *call, shoal_error *err)
{
    const shoal_array_settings *settings = call->settings;
    array_command c = {call,
                       .outputs = {{call->common.run.output, .lock = -1}, {settings->output_b, .lock = -1}},
                       .task = {settings, call->common.seed, .summary = json_object_new_object()}};
    shoal_summary_text(c.task.summary, "operation", call->operands[0]);
    shoal_status status = prepare(&c, err);
    if (!status) status = c.operation->run(&c.task, err);
    if (!status && c.task.is_transposed)
        status = shoal_array_file_transpose(call->team, c.task.runs->draft, err);
    if (!status) status = publish(&c, err);
    if (!status) summarise(&c);

    json_object_put(c.task.summary);
    shoal_sparse_file_close(&c.task.sparse);
    for (size_t i = 0; i < SHOAL_LEN(c.files); i++) shoal_array_file_close(&c.files[i]);
    for (size_t i = 0; i < SHOAL_MOST_ARRAY_OUTPUTS; i++) shoal_array_file_close(&c.task.runs[i].draft);
    for (size_t i = 0; i < SHOAL_MOST_ARRAY_OUTPUTS; i++)
        shoal_partial_release(c.outputs[i].folder.text, &c.outputs[i].lock);
    shoal_device_close(&c.device);
    return status;
}

const shoal_command shoal_array_command = {
    .name = "array",
    .usage = "mean|scan|histogram|interp|spmm|swap-blocks|random IN... -o OUT",
    .summary = "Average, scan, count, interpolate, multiply or draw arrays of any size.\n"
               "An array is FILE.npy or FILE.h5:/dataset, with up to four axes in NumPy's order.\n\n"
               "  mean IN                  the mean, or weighted mean, along an axis\n"
               "  scan IN                  running sums along an axis\n"
               "  histogram IN             the counts in equal bins\n"
               "  interp VALUES POSITIONS  the values at other positions along an axis\n"
               "  spmm A B [C]             alpha A B + beta C; A is sparse, in Matrix Market or HDF5\n"
               "  swap-blocks A B          exchange square blocks along the diagonals\n"
               "  random                   uniform or Gaussian numbers, such as a cloud of points",
    .example = "shoal array mean run.h5:/signal --axis 1 --weights w.npy -o mean.npy",
    .operand_count = 1,
    .traits = SHOAL_WRITES | SHOAL_USES_DEVICE | SHOAL_TAKES_MORE_FILES,
    .options = options,
    .settings_size = sizeof(shoal_array_settings),
    .run = run,
};
