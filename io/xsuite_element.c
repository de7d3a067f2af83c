#include "io/xsuite_element.h"

#include "io/xsuite_classes.h"

#include <fnmatch.h>
#include <string.h>

enum { LONGEST_REPLICA_CHAIN = 1000 };

static shoal_status find_original(json_object *elements, const char *name, json_object **object,
                                  const char **class_name, shoal_error *err)
{
    for (int links = 0; links < LONGEST_REPLICA_CHAIN; links++) {
        *object = name ? shoal_json_member(elements, name) : NULL;
        *class_name = json_object_get_string(shoal_json_member(*object, "__class__"));
        if (!*class_name)
            return SHOAL_FAIL(err, SHOAL_EINPUT, "elements has no '%.80s' with a __class__",
                              name ? name : "null");
        if (strcmp(*class_name, "Replica") != 0) return SHOAL_OK;
        name = json_object_get_string(shoal_json_member(*object, "parent_name"));
    }
    return SHOAL_FAIL(err, SHOAL_EINPUT, "its chain of Replica parents goes round in a circle");
}

static void read_alignment(shoal_reading *r)
{
    /* Some older files hold a sine of -999 for "not tilted". */
    const double sine = shoal_reading_number(r, "sin_rot_s"), cosine = shoal_reading_number(r, "cos_rot_s");
    const double older_tilt = fabs(sine) <= 2 ? atan2(sine, cosine) : 0;
    shoal_alignment *alignment = &r->element.alignment;
    alignment->shift_x = shoal_reading_number(r, "shift_x");
    alignment->shift_y = shoal_reading_number(r, "shift_y");
    alignment->shift_s = shoal_reading_number(r, "shift_s");
    alignment->yaw = shoal_reading_number(r, "rot_y_rad");
    alignment->pitch = shoal_reading_number(r, "rot_x_rad");
    alignment->tilt = shoal_fields_number(&r->fields, "rot_s_rad", older_tilt);
    alignment->roll = shoal_reading_number(r, "rot_s_rad_no_frame");
    alignment->anchor = shoal_reading_number(r, "rot_shift_anchor");
}

static const shoal_class *find_class(const char *name)
{
    static const shoal_class *const families[] = {shoal_space_classes, shoal_magnet_classes,
                                                  shoal_aperture_classes, shoal_rf_classes,
                                                  shoal_bunch_classes};
    for (size_t i = 0; i < SHOAL_LEN(families); i++)
        for (const shoal_class *class = families[i]; class->name; class ++)
            if (strcmp(name, class->name) == 0) return class;
    return NULL;
}

static shoal_status finish(shoal_reading *r)
{
    static const char *const tapers[] = {"delta_taper", "lag_taper", "phase_taper"};
    for (size_t i = 0; !r->config.tapers && i < SHOAL_LEN(tapers); i++) shoal_reading_ignore(r, tapers[i]);
    return shoal_fields_finish(&r->fields);
}

static shoal_status read_whole(const char *class_name, shoal_reading *r)
{
    const shoal_class *class = find_class(class_name);
    if (!class)
        return SHOAL_FAIL(r->fields.err, SHOAL_EINPUT,
                          "this class is not supported; remove it from the line, or replace it with one that "
                          "the manual lists");
    r->element = (shoal_element){.kind = class->kind, .weight = 1, .pairs = {r->pairs->count, 0}};
    class->read(r);
    if (class->kind != SHOAL_ELEMENT_DRIFT && class->kind != SHOAL_ELEMENT_FRAME) read_alignment(r);
    return finish(r);
}

static bool matches(const char *pattern, const char *class_name)
{
    return fnmatch(pattern, class_name, 0) == 0;
}

static void scale_body(shoal_element *slice, double weight)
{
    slice->weight = weight;
    slice->length *= weight;
    slice->body_length *= weight;
    slice->kicks = (unsigned)ceil(slice->kicks * fmin(fabs(weight), 1e4));
    /* A thin slice of a bend is moved as the arc that it stands for. */
    slice->alignment.span =
        slice->tests_limit || slice->alignment.curvature != 0 ? slice->alignment.span * weight : 0;
}

/* Turns the parent that r holds into its slice. */
static void cut_slice(shoal_reading *r, const char *class_name)
{
    shoal_element *slice = &r->element;
    const shoal_alignment place = slice->alignment;
    const bool is_magnet = slice->kind == SHOAL_ELEMENT_MAGNET, is_drift = matches("Drift*", class_name);
    const bool is_entry = matches("*Entry", class_name), is_exit = matches("*Exit", class_name);
    const bool is_edge = is_entry || is_exit;
    const double weight = shoal_reading_number(r, "weight");
    if (!is_magnet && (is_edge || (slice->kind != SHOAL_ELEMENT_RF && slice->kind != SHOAL_ELEMENT_DRIFT)))
        SHOAL_FIELDS_FAIL(&r->fields, "its parent is of a class that has no such slices");
    if (r->fields.status) return;

    slice->tests_limit = !matches("Thin*", class_name);
    if (slice->flow == SHOAL_FLOW_NONE) slice->length = slice->alignment.span = slice->body_length;
    scale_body(slice, is_edge ? 0 : weight);
    slice->alignment.anchor -= shoal_reading_number(r, "slice_offset");
    if (is_magnet && !is_entry) slice->magnet.edges[SHOAL_ENTRY] = (shoal_edge){0};
    if (is_magnet && !is_exit) slice->magnet.edges[SHOAL_EXIT] = (shoal_edge){0};
    if (is_drift && slice->kind != SHOAL_ELEMENT_DRIFT) {
        const bool is_exact = r->config.all_drifts_exact || slice->body_length != slice->length;
        *slice = (shoal_element){.kind = SHOAL_ELEMENT_DRIFT,
                                 .length = slice->length,
                                 .body_length = slice->body_length,
                                 .tests_limit = true,
                                 .flow = is_exact ? SHOAL_FLOW_EXACT : SHOAL_FLOW_PARAXIAL};
    } else if (!slice->tests_limit) {
        slice->flow = SHOAL_FLOW_NONE;
        slice->length = 0;
        if (place.curvature != 0 && (place.yaw != 0 || place.pitch != 0 || place.roll != 0))
            SHOAL_FIELDS_FAIL(&r->fields,
                              "a bend with rot_x_rad, rot_y_rad or rot_s_rad_no_frame cannot be cut into "
                              "thin slices, in Xtrack either; leave it whole");
    }
}

static shoal_status read_slice(json_object *elements, const char *class_name, shoal_reading *r)
{
    enum { RADIATES_AS_PARENT = 10 };
    shoal_fields own = r->fields;
    const char *parent_class, *parent = json_object_get_string(shoal_fields_take(&own, "parent_name"));
    shoal_status status = find_original(elements, parent, &r->fields.object, &parent_class, own.err);
    if (status) return status;
    if ((status = read_whole(parent_class, r))) {
        shoal_error_prefix(own.err, "its parent '%.80s', a %.80s", parent, parent_class);
        return status;
    }
    r->fields = own;
    const double radiation = shoal_reading_number(r, "radiation_flag");
    if (radiation != 0 && radiation != RADIATES_AS_PARENT)
        SHOAL_FIELDS_FAIL(&r->fields, "radiation_flag is %g, but radiation is not supported", radiation);
    cut_slice(r, class_name);
    return finish(r);
}

shoal_status shoal_xsuite_read_element(shoal_xsuite_elements elements, const char *name, shoal_line *line,
                                       shoal_error *err)
{
    const char *class_name;
    shoal_reading r = {.fields = {.err = err}, .pairs = &line->pairs, .config = elements.config};
    shoal_status status = find_original(elements.by_name, name, &r.fields.object, &class_name, err);
    if (status) return status;
    const bool is_slice = matches("Drift*Slice*", class_name) || matches("Thi*Slice?*", class_name);
    if ((status = is_slice ? read_slice(elements.by_name, class_name, &r) : read_whole(class_name, &r))) {
        shoal_error_prefix(err, "%.80s", class_name);
        return status;
    }
    r.element.name = line->names.count;
    shoal_vector_append(&line->names, name, strlen(name) + 1, 1);
    SHOAL_VECTOR_PUSH(&line->elements, &r.element);
    return SHOAL_OK;
}
