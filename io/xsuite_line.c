#include "io/xsuite_line.h"

#include "io/xsuite_element.h"
#include "io/xsuite_fields.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

enum { MOST_ELEMENTS = 5000000, MOST_PAIRS = 50000000 };

static const double proton_mass = 938272088.16, smallest_global_limit = 1e-9;

/* Where the parts of one line are. In a file of one line, owner is the line itself. */
typedef struct {
    json_object *root, *line;
    json_object *owner; /* of the elements and the named particles */
} layout;

static shoal_status pick_line(json_object *lines, const char *name, json_object **line, shoal_error *err)
{
    json_object_object_foreach (lines, key, value)
        if (name ? strcmp(key, name) == 0 : json_object_object_length(lines) == 1) *line = value;
    if (*line) return SHOAL_OK;
    shoal_error_set(err, "choose one of its lines with --line:");
    json_object_object_foreach (lines, choice, unused) {
        (void)unused;
        shoal_error_append(err, " %s", choice);
    }
    if (name) shoal_error_prefix(err, "it has no line '%s'", name);
    return SHOAL_EINPUT;
}

static shoal_status find_layout(json_object *root, const char *name, layout *found, shoal_error *err)
{
    json_object *lines = shoal_json_member(root, "lines"), *wrapped = shoal_json_member(root, "line");
    *found = (layout){root, NULL, root};
    if (json_object_is_type(lines, json_type_object)) {
        const shoal_status status = pick_line(lines, name, &found->line, err);
        if (status) return status;
        if (shoal_json_member(found->line, "elements")) found->owner = found->line;
    } else if (name) {
        return SHOAL_FAIL(err, SHOAL_EINPUT, "it holds one line, which has no name; leave --line out");
    } else {
        found->line = found->owner = wrapped ? wrapped : root;
    }
    if (json_object_is_type(shoal_json_member(found->line, "element_names"), json_type_array))
        return SHOAL_OK;
    return SHOAL_FAIL(
        err, SHOAL_EINPUT,
        "it has no list of element_names, so it is not an Xsuite line; save one with line.to_json");
}

static shoal_status refuse_setting(const char *name, shoal_error *err)
{
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "the setting %.80s is not supported; turn it off and save the line again", name);
}

static shoal_status read_config(json_object *config, shoal_line *line, shoal_xsuite_config *flags,
                                shoal_error *err)
{
    line->global_limit = config ? INFINITY : 1;
    *flags = (shoal_xsuite_config){
        .tapers = config && !shoal_json_is_set(shoal_json_member(config, "XTRACK_MULTIPOLE_NO_SYNRAD"))};
    if (!config) return SHOAL_OK;
    if (!json_object_is_type(config, json_type_object))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "config is not a dictionary");
    json_object_object_foreach (config, key, value) {
        const bool is_off =
            !value || (json_object_is_type(value, json_type_boolean) && !shoal_json_is_set(value));
        /* Flags with _NO_ leave out physics that shoal lacks too. Xtrack no longer reads POSLIMIT. */
        if (is_off || strstr(key, "_NO_") || strcmp(key, "XTRACK_GLOBAL_POSLIMIT") == 0) continue;
        if (strcmp(key, "XTRACK_USE_EXACT_DRIFTS") == 0)
            flags->all_drifts_exact = true;
        else if (strcmp(key, "XTRACK_GLOBAL_XY_LIMIT") != 0)
            return refuse_setting(key, err);
        else if (!shoal_json_number(value, &line->global_limit) ||
                 !(line->global_limit >= smallest_global_limit))
            return SHOAL_FAIL(err, SHOAL_EINPUT, "%s must be a length of at least %g m", key,
                              smallest_global_limit);
    }
    return SHOAL_OK;
}

static shoal_status refuse_other_physics(const layout *file, shoal_error *err)
{
    static const char *const unsupported[] = {"_radiation_model", "_beamstrahlung_model", "_bhabha_model",
                                              "enable_time_dependent_vars", "skip_end_turn_actions"};
    json_object *extra = shoal_json_member(file->line, "_extra_config");
    json_object *mode = shoal_json_member(file->line, "mode");
    for (size_t i = 0; i < SHOAL_LEN(unsupported); i++)
        if (shoal_json_is_set(shoal_json_member(extra, unsupported[i])))
            return refuse_setting(unsupported[i], err);
    if (shoal_json_member(shoal_json_member(file->owner, "elements"), "energy_program"))
        return refuse_setting("energy_program", err);
    if (mode && strcmp(json_object_get_string(mode), "compose") == 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "the line is in compose mode; call end_compose before saving it");
    return SHOAL_OK;
}

static shoal_status find_reference(const layout *file, json_object **particle, shoal_error *err)
{
    *particle = shoal_json_member(file->line, "particle_ref");
    if (!*particle) *particle = shoal_json_member(file->root, "particle_ref");
    if (!*particle) *particle = shoal_json_member(file->root, "particle");
    if (!json_object_is_type(*particle, json_type_string)) return SHOAL_OK;

    const char *name = json_object_get_string(*particle);
    *particle = shoal_json_member(shoal_json_member(file->owner, "env_particles"), name);
    if (!*particle) *particle = shoal_json_member(shoal_json_member(file->root, "particles"), name);
    if (*particle) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "particle_ref names '%.80s', which the file does not define", name);
}

static shoal_status read_reference(json_object *particle, shoal_reference *reference, shoal_error *err)
{
    shoal_fields fields = {.object = particle, .err = err};
    reference->p0c = shoal_fields_number(&fields, "p0c", 0);
    reference->mass0 = shoal_fields_number(&fields, "mass0", proton_mass);
    reference->q0 = shoal_fields_number(&fields, "q0", 1);
    if (reference->p0c < 0 || reference->mass0 < 0) SHOAL_FIELDS_FAIL(&fields, "p0c or mass0 is negative");
    if (shoal_fields_number(&fields, "chi", 1) != 1 || shoal_fields_number(&fields, "charge_ratio", 1) != 1)
        SHOAL_FIELDS_FAIL(&fields, "chi and charge_ratio must be 1, since only one species is tracked");
    if (shoal_fields_take(&fields, "psigma"))
        SHOAL_FIELDS_FAIL(&fields, "psigma marks a file from before 2022, when zeta meant something else; "
                                   "make the line again with a newer Xtrack");
    if (fields.status) shoal_error_prefix(err, "the reference particle");
    return fields.status;
}

/* Older files list the elements beside their names. This makes that a dictionary, as in newer ones. */
static shoal_status name_listed_elements(json_object *owner, json_object *names, shoal_error *err)
{
    json_object *list = shoal_json_member(owner, "elements");
    if (!json_object_is_type(list, json_type_array)) return SHOAL_OK;
    const size_t count = json_object_array_length(list);
    if (count != json_object_array_length(names))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "it lists %zu elements but %zu element_names", count,
                          json_object_array_length(names));
    json_object *named = json_object_new_object();
    if (!named) return SHOAL_NO_MEMORY(err, "the elements");
    for (size_t i = 0; i < count; i++) {
        const char *name = json_object_get_string(json_object_array_get_idx(names, i));
        if (name) json_object_object_add(named, name, json_object_get(json_object_array_get_idx(list, i)));
    }
    json_object_object_add(owner, "elements", named);
    return SHOAL_OK;
}

static shoal_status read_elements(const layout *file, shoal_xsuite_config flags, shoal_line *line,
                                  shoal_error *err)
{
    json_object *names = shoal_json_member(file->line, "element_names");
    const size_t count = json_object_array_length(names);
    if (count == 0 || count > MOST_ELEMENTS)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "the line has %zu elements, but must have 1 to %d", count,
                          MOST_ELEMENTS);
    shoal_status status = name_listed_elements(file->owner, names, err);
    const shoal_xsuite_elements elements = {shoal_json_member(file->owner, "elements"), flags};
    for (size_t i = 0; !status && i < count; i++) {
        const char *name = json_object_get_string(json_object_array_get_idx(names, i));
        status = shoal_xsuite_read_element(elements, name, line, err);
        if (!status && line->pairs.count > MOST_PAIRS)
            status =
                SHOAL_FAIL(err, SHOAL_EINPUT, "the line is past the limit of %d coefficients", MOST_PAIRS);
        if (status) shoal_error_prefix(err, "element %zu, '%.80s'", i, name ? name : "null");
    }
    if (line->elements.out_of_memory || line->pairs.out_of_memory || line->names.out_of_memory)
        return SHOAL_NO_MEMORY(err, "the elements");
    return status;
}

static void measure(shoal_line *line)
{
    shoal_element *elements = line->elements.items;
    long double s = 0;
    for (size_t i = 0; i < line->elements.count; i++) {
        elements[i].s = (double)s;
        s += elements[i].length;
    }
    line->length = (double)s;
}

shoal_status shoal_xsuite_read_line(const char *path, const char *line_name, shoal_line *line,
                                    shoal_error *err)
{
    json_object *root, *particle;
    layout file;
    shoal_xsuite_config flags;
    *line = (shoal_line){0};
    shoal_status status = shoal_json_read(path, &root, &line->fingerprint, err);
    if (!status) status = find_layout(root, line_name, &file, err);
    if (!status) status = read_config(shoal_json_member(file.line, "config"), line, &flags, err);
    if (!status) status = refuse_other_physics(&file, err);
    if (!status) status = find_reference(&file, &particle, err);
    if (!status) status = read_reference(particle, &line->reference, err);
    if (!status) status = read_elements(&file, flags, line, err);
    if (!status) measure(line);
    if (line_name) line->fingerprint = XXH3_64bits_withSeed(line_name, strlen(line_name), line->fingerprint);
    json_object_put(root);
    return status;
}
