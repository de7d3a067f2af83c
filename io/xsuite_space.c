/* Markers, drifts and changes of frame. */
#include "io/xsuite_classes.h"

#include <string.h>

static void read_marker(shoal_reading *r)
{
    (void)r;
}

static void read_drift(shoal_reading *r)
{
    static const shoal_choice exact_models[] = {
        {"adaptive", 0, false}, {"expanded", 1, false}, {"exact", 2, true}, {0}};
    const bool is_exact =
        shoal_fields_choice(&r->fields, "model", exact_models) || r->config.all_drifts_exact;
    shoal_reading_set_length(r, shoal_reading_number(r, "length"));
    r->element.flow = is_exact ? SHOAL_FLOW_EXACT : SHOAL_FLOW_PARAXIAL;
}

static void read_exact_drift(shoal_reading *r)
{
    shoal_reading_set_length(r, shoal_reading_number(r, "length"));
    r->element.flow = SHOAL_FLOW_EXACT;
}

static void read_xy_shift(shoal_reading *r)
{
    r->element.frame.shift_x = shoal_reading_number(r, "dx");
    r->element.frame.shift_y = shoal_reading_number(r, "dy");
}

static void read_translation(shoal_reading *r)
{
    r->element.frame.shift_x = shoal_reading_number(r, "shift_x");
    r->element.frame.shift_y = shoal_reading_number(r, "shift_y");
}

static void read_zeta_shift(shoal_reading *r)
{
    r->element.frame.shift_zeta = shoal_reading_number(r, "dzeta");
}

static void read_time_delay(shoal_reading *r)
{
    r->element.frame.shift_zeta = shoal_reading_number(r, "shift_zeta");
}

static void read_one_rotation(shoal_reading *r, char axis, const char *sine_name, const char *cosine_name)
{
    const double sine = shoal_reading_number(r, sine_name), cosine = shoal_reading_number(r, cosine_name);
    const double degrees = shoal_fields_number(&r->fields, "angle", NAN);
    r->element.frame.axes[0] = axis;
    r->element.frame.angles[0] = isnan(degrees) ? atan2(sine, cosine) : degrees * SHOAL_DEGREE;
    shoal_reading_ignore(r, "tan_angle");
}

static void read_s_rotation(shoal_reading *r)
{
    read_one_rotation(r, 's', "sin_z", "cos_z");
}

static void read_x_rotation(shoal_reading *r)
{
    read_one_rotation(r, 'x', "sin_angle", "cos_angle");
}

static void read_y_rotation(shoal_reading *r)
{
    read_one_rotation(r, 'y', "sin_angle", "cos_angle");
}

static void read_rotation(shoal_reading *r)
{
    json_object *given = shoal_fields_take(&r->fields, "seq");
    const char *order = given ? json_object_get_string(given) : "yxs";
    if (strlen(order) != 3 || !strchr(order, 'x') || !strchr(order, 'y') || !strchr(order, 's')) {
        SHOAL_FIELDS_FAIL(&r->fields, "seq is %.60s, but must hold x, y and s once each", order);
        return;
    }
    for (size_t i = 0; i < 3; i++) {
        r->element.frame.axes[i] = order[i];
        r->element.frame.angles[i] = shoal_reading_number(r, order[i] == 'x'   ? "rot_x_rad"
                                                             : order[i] == 'y' ? "rot_y_rad"
                                                                               : "rot_s_rad");
    }
}

const shoal_class shoal_space_classes[] = {
    {"Drift", SHOAL_ELEMENT_DRIFT, read_drift},
    {"DriftExact", SHOAL_ELEMENT_DRIFT, read_exact_drift},
    {"Marker", SHOAL_ELEMENT_MARKER, read_marker},
    {"XYShift", SHOAL_ELEMENT_FRAME, read_xy_shift},
    {"Translation", SHOAL_ELEMENT_FRAME, read_translation},
    {"ZetaShift", SHOAL_ELEMENT_FRAME, read_zeta_shift},
    {"TimeDelay", SHOAL_ELEMENT_FRAME, read_time_delay},
    {"SRotation", SHOAL_ELEMENT_FRAME, read_s_rotation},
    {"XRotation", SHOAL_ELEMENT_FRAME, read_x_rotation},
    {"YRotation", SHOAL_ELEMENT_FRAME, read_y_rotation},
    {"Rotation", SHOAL_ELEMENT_FRAME, read_rotation},
    {0},
};
