#include "image/roster.h"
#include "io/partial.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { PNG, TIF, NPY, CSV };
static const char *const extensions[] = {"png", "tif", "npy", "csv", "jpg", "h5", "jpeg", "tiff", "hdf5"};

/* SHOAL_LEN(extensions) if there is none such. */
static uint64_t find_extension(const char *extension)
{
    uint64_t found = 0;
    while (found < SHOAL_LEN(extensions) &&
           strcasecmp(extension + (*extension == '.'), extensions[found]) != 0)
        found++;
    return found;
}

static shoal_path remove_extension(const char *path)
{
    return shoal_path_format("%.*s", (int)(shoal_path_extension(path) - path), path);
}

void shoal_roster_name_outputs(const shoal_roster *roster, size_t image, shoal_image_outputs *outputs)
{
    const shoal_image_steps *steps = roster->steps;
    const shoal_path leaf = remove_extension(shoal_path_leaf(roster->inputs.paths[image]));
    const shoal_path stem = roster->is_folder ? shoal_path_join(roster->output.text, leaf.text)
                                              : remove_extension(roster->output.text);
    const shoal_path main =
        roster->is_folder
            ? shoal_path_format("%s.%s", stem.text, extensions[roster->entries[image].extension])
            : shoal_path_format("%s", roster->places.output);
    const shoal_array_name array = shoal_array_name_parse(main.text);
    outputs->target = array.is_npy || *array.dataset.text           ? SHOAL_TO_ARRAY
                      : array.is_hdf5                               ? SHOAL_TO_RESULT
                      : shoal_file_has_extension(main.text, ".csv") ? SHOAL_TO_TABLE
                                                                    : SHOAL_TO_PICTURE;
    for (size_t i = 0; i < SHOAL_IMAGE_FILES; i++) outputs->names[i].text[0] = '\0';
    if (outputs->target != SHOAL_TO_TABLE) outputs->names[SHOAL_MAIN_FILE] = main;
    for (size_t i = 0; outputs->target != SHOAL_TO_RESULT && i < steps->count; i++) {
        const shoal_image_step_kind kind = steps->steps[i].kind;
        if (!shoal_image_table_name(kind)) continue;
        const bool is_main = outputs->target == SHOAL_TO_TABLE && i + 1 == steps->count;
        outputs->names[kind - SHOAL_STEP_HISTOGRAM] =
            is_main ? main : shoal_path_format("%s.%s.csv", stem.text, shoal_image_table_name(kind));
    }
}

static shoal_status make_plan(const shoal_roster *roster, size_t image, const shoal_image_file *file,
                              shoal_image_plan *plan, shoal_error *err)
{
    shoal_image_outputs outputs;
    shoal_roster_name_outputs(roster, image, &outputs);
    const shoal_status status =
        shoal_image_plan_make(roster->steps, &file->shape, outputs.target,
                              shoal_picture_format_of(outputs.names[SHOAL_MAIN_FILE].text), plan, err);
    if (status) shoal_error_prefix(err, "%s", file->name);
    return status;
}

shoal_status shoal_roster_open(const shoal_roster *roster, size_t image, shoal_image_file *file,
                               shoal_image_plan *plan, shoal_error *err)
{
    shoal_status status = shoal_image_file_open(roster->inputs.paths[image], file, err);
    if (!status) status = make_plan(roster, image, file, plan, err);
    if (status || plan->passes * plan->rows == roster->entries[image].steps) return status;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "%s changed while it was being read", file->name);
}

/* The input's own, as far as that loses nothing. */
static uint64_t choose_extension(const shoal_image_steps *steps, const shoal_image_file *file)
{
    if (steps->count > 0 && !shoal_image_steps_change_pixels(steps)) return CSV;
    if (file->array) return NPY;
    const bool gives_floats = steps->type ? steps->type == SHOAL_SAMPLE_FLOAT
                                          : shoal_image_steps_find(steps, SHOAL_STEP_CONVOLVE) != NULL;
    return gives_floats || shoal_picture_format_of(file->name) == SHOAL_TIFF_FILE ? TIF : PNG;
}

static shoal_status check_outputs(const shoal_roster *roster, size_t image, shoal_error *err)
{
    const char *inputs[1 + SHOAL_MOST_IMAGE_STEPS] = {roster->inputs.paths[image]};
    for (size_t i = 0; i < roster->steps->count; i++) inputs[1 + i] = roster->steps->steps[i].file;
    shoal_image_outputs outputs;
    shoal_roster_name_outputs(roster, image, &outputs);
    shoal_status status = SHOAL_OK;
    for (size_t i = SHOAL_IMAGE_FILES; !status && i-- > 0;) {
        const char *name = outputs.names[i].text;
        if (i == SHOAL_MAIN_FILE && outputs.target == SHOAL_TO_ARRAY) {
            status =
                shoal_array_file_check_output(name, inputs, SHOAL_LEN(inputs), roster->places.force, err);
        } else if (*name) {
            for (size_t k = 0; !status && k < SHOAL_LEN(inputs); k++) {
                if (!inputs[k]) continue;
                const shoal_array_name input = shoal_array_name_parse(inputs[k]);
                status = shoal_file_check_output(name, (const char *[]){input.file.text}, 1, err);
            }
            if (!status && !roster->places.force && shoal_file_exists(name))
                status = SHOAL_FAIL(err, SHOAL_EINPUT,
                                    "%s exists; give --force to replace it, or -o another name", name);
        }
    }
    return status;
}

/* Reading all of a huge file would take as long as the job. Any change to it moves its time. */
static uint64_t fingerprint(const char *name)
{
    const shoal_array_name parts = shoal_array_name_parse(name);
    const char *leaf = shoal_path_leaf(parts.file.text);
    struct stat found = {0};
    stat(parts.file.text, &found);
    const uint64_t facts[] = {(uint64_t)found.st_size, (uint64_t)found.st_mtim.tv_sec,
                              (uint64_t)found.st_mtim.tv_nsec, XXH3_64bits(leaf, strlen(leaf)),
                              XXH3_64bits(parts.dataset.text, strlen(parts.dataset.text))};
    return XXH3_64bits(facts, sizeof facts);
}

static shoal_status inspect(shoal_roster *roster, size_t image, shoal_image_plan *plan, shoal_error *err)
{
    const char *format =
        roster->is_folder ? roster->places.format : shoal_path_extension(roster->output.text);
    const shoal_image_steps *steps = roster->steps;
    shoal_roster_entry *entry = &roster->entries[image];
    shoal_image_file file;
    shoal_status status = shoal_image_file_open(roster->inputs.paths[image], &file, err);
    entry->extension = format ? find_extension(format) : choose_extension(steps, &file);
    if (!status && entry->extension == CSV &&
        !(steps->count && shoal_image_table_name(steps->steps[steps->count - 1].kind)))
        status = SHOAL_FAIL(err, SHOAL_EINPUT,
                            "a .csv holds the table of the last step, which must be histogram, mean or fast");
    if (!status) status = make_plan(roster, image, &file, plan, err);
    if (!status) {
        entry->steps = plan->passes * plan->rows;
        entry->pixels = (uint64_t)file.shape.width * (uint64_t)file.shape.height;
        entry->fingerprint = fingerprint(file.name);
        entry->may_clip = plan->may_clip;
        entry->decoded_bytes = file.is_compressed && !file.array ? shoal_picture_bytes(&file.shape) : 0;
    }
    shoal_image_file_close(&file);
    return status ? status : check_outputs(roster, image, err);
}

static int compare_stems(const void *a, const void *b)
{
    return strcmp(remove_extension(*(char *const *)a).text, remove_extension(*(char *const *)b).text);
}

/* The table a.mean.csv of a.png would also be the output of a.mean.png. */
static char **find_table_twin(const shoal_roster *roster, char **sorted, const char *path)
{
    const shoal_image_steps *steps = roster->steps;
    const char *format = roster->places.format;
    if (format ? find_extension(format) != CSV : shoal_image_steps_change_pixels(steps)) return NULL;
    char **twin = NULL;
    for (size_t i = 0; !twin && i + 1 < steps->count; i++) {
        const char *table = shoal_image_table_name(steps->steps[i].kind);
        if (!table) continue;
        shoal_path name = shoal_path_format("%s.%s.csv", remove_extension(path).text, table);
        twin = bsearch(&(char *){name.text}, sorted, roster->inputs.count, sizeof *sorted, compare_stems);
    }
    return twin;
}

static shoal_status refuse_twins(const shoal_roster *roster, shoal_error *err)
{
    const shoal_names *inputs = &roster->inputs;
    char **sorted = calloc(inputs->count, sizeof *sorted);
    if (!sorted) return SHOAL_NO_MEMORY(err, "the images' names");
    qsort(memcpy(sorted, inputs->paths, inputs->count * sizeof *sorted), inputs->count, sizeof *sorted,
          compare_stems);
    shoal_status status = SHOAL_OK;
    for (char **one = sorted; !status && one < sorted + inputs->count; one++) {
        char **twin = one > sorted && compare_stems(one - 1, one) == 0
                          ? one - 1
                          : find_table_twin(roster, sorted, *one);
        if (twin)
            status = SHOAL_FAIL(err, SHOAL_EINPUT, "%s and %s would have the same output; rename one", *twin,
                                *one);
    }
    free(sorted);
    return status;
}

static shoal_status list_folder(shoal_roster *roster, shoal_error *err)
{
    const shoal_image_places *places = &roster->places;
    shoal_path input, *output = &roster->output;
    if (!realpath(places->output, output->text)) *output = shoal_path_format("%s", places->output);
    for (size_t end = strlen(output->text); end > 1 && output->text[end - 1] == '/';)
        output->text[--end] = '\0';
    if (shoal_file_exists(output->text)
            ? !shoal_is_folder(output->text)
            : find_extension(shoal_path_extension(output->text)) < SHOAL_LEN(extensions))
        return SHOAL_FAIL(
            err, SHOAL_EINPUT,
            "%s is a folder, so -o must name a folder too, not %s; --format chooses the files' format",
            places->input, places->output);
    if (realpath(places->input, input.text) && strcmp(input.text, output->text) == 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s is the input too; give -o another folder", places->output);
    if (places->format && find_extension(places->format) == SHOAL_LEN(extensions))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--format takes png, tif, jpg, npy, csv or h5, not '%s'",
                          places->format);
    roster->inputs = shoal_folder_list(places->input, shoal_image_file_is_named);
    if (roster->inputs.count > 0) return refuse_twins(roster, err);
    return SHOAL_FAIL(err, SHOAL_EINPUT, "%s has no .png, .jpg, .tif, .pgm or .npy files that can be listed",
                      places->input);
}

static shoal_status list_file(shoal_roster *roster, shoal_error *err)
{
    const shoal_image_places *places = &roster->places;
    const shoal_array_name output = shoal_array_name_parse(places->output);
    const shoal_array_name input = shoal_array_name_parse(places->input);
    roster->output = output.file;
    /* A misspelt folder must not be blamed on -o or --format. */
    if (access(input.file.text, F_OK) != 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s: cannot open it: %s", input.file.text, strerror(errno));
    if (places->format)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "--format is for a folder; a file's format follows the extension of -o");
    if (!*output.dataset.text &&
        find_extension(shoal_path_extension(output.file.text)) == SHOAL_LEN(extensions))
        return SHOAL_FAIL(
            err, SHOAL_EINPUT,
            "%s: the format follows the extension, which must be .tif, .png, .jpg, .npy, .h5 or .csv",
            places->output);
    roster->inputs.paths = calloc(1, sizeof *roster->inputs.paths);
    if (!roster->inputs.paths || !(roster->inputs.paths[roster->inputs.count++] = strdup(places->input)))
        return SHOAL_NO_MEMORY(err, "a name");
    return SHOAL_OK;
}

/* Outputs are renamed into a folder, so where it is a mount point or its parent is closed to us, they are
 * made inside it. */
static shoal_path place_work(const shoal_roster *roster)
{
    const shoal_path parent = shoal_path_parent(roster->output.text);
    struct stat own, above;
    const bool stands_apart = roster->is_folder && stat(roster->output.text, &own) == 0 &&
                              stat(parent.text, &above) == 0 &&
                              (own.st_dev != above.st_dev || access(parent.text, W_OK) != 0);
    return stands_apart ? shoal_path_join(roster->output.text, "images") : roster->output;
}

/* Whether a job was killed while its outputs got their names. The run loop refuses it if it is another job.
 */
static bool was_publishing(const char *work)
{
    shoal_store *store;
    shoal_record record;
    shoal_path opened;
    shoal_error ignored;
    const bool found =
        !shoal_partial_open_run(shoal_partial_folder(work).text, &store, &record, &opened, &ignored);
    shoal_store_close(&store);
    return found && record.step == record.steps;
}

shoal_status shoal_roster_make(const shoal_team *team, const shoal_image_steps *steps,
                               shoal_image_places places, shoal_roster *roster, shoal_error *err)
{
    *roster = (shoal_roster){steps, places, shoal_is_folder(places.input)};
    shoal_status status = roster->is_folder ? list_folder(roster, err) : list_file(roster, err);
    roster->work = place_work(roster);
    shoal_team_broadcast(team, &roster->work, sizeof roster->work);
    roster->places.force |=
        shoal_team_any(team, !status && team->rank == 0 && was_publishing(roster->work.text));
    const size_t count = roster->inputs.count;
    if (shoal_team_sum(team, count) != count * (size_t)team->size && !status)
        status = SHOAL_FAIL(err, SHOAL_EINPUT, "the ranks see different files in %s", places.input);
    shoal_image_plan *plan = malloc(sizeof *plan);
    roster->entries = calloc(count + 1, sizeof *roster->entries);
    if (!status && !(plan && roster->entries)) status = SHOAL_NO_MEMORY(err, "the images");
    for (size_t image = (size_t)team->rank; !status && image < count; image += (size_t)team->size)
        status = inspect(roster, image, plan, err);
    free(plan);
    if ((status = shoal_team_agree(team, status, err))) return status;
    shoal_team_sum_each(team, &roster->entries->steps, count * (sizeof *roster->entries / sizeof(uint64_t)));
    return SHOAL_OK;
}

void shoal_roster_free(shoal_roster *roster)
{
    shoal_names_free(&roster->inputs);
    free(roster->entries);
    roster->entries = NULL;
}
