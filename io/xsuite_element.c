#include "io/xsuite_element.h"

#include "io/xsuite_fields.h"

#include <math.h>
#include <string.h>

enum { MOST_KICKS = 100000, MOST_VERTICES = 100000 };

static const double unlimited = 1e10, degree = M_PI / 180;

typedef struct {
    shoal_fields fields;
    shoal_element element;
    shoal_vector *pairs;
    bool all_drifts_exact;
} reading;

static double number(reading *r, const char *name)
{
    return shoal_fields_number(&r->fields, name, 0);
}

static void ignore(reading *r, const char *name)
{
    shoal_fields_take(&r->fields, name);
}

static void add_pair(reading *r, double first, double second)
{
    const shoal_pair pair = {first, second};
    SHOAL_VECTOR_PUSH(r->pairs, &pair);
    r->element.pairs.count++;
}

static void read_alignment(reading *r)
{
    /* Some older files hold a sine of -999 for "not tilted". */
    const double sine = number(r, "sin_rot_s"), cosine = number(r, "cos_rot_s");
    const double older_tilt = fabs(sine) <= 2 ? atan2(sine, cosine) : 0;
    shoal_alignment *alignment = &r->element.alignment;
    alignment->shift_x = number(r, "shift_x");
    alignment->shift_y = number(r, "shift_y");
    alignment->shift_s = number(r, "shift_s");
    alignment->yaw = number(r, "rot_y_rad");
    alignment->pitch = number(r, "rot_x_rad");
    alignment->roll = shoal_fields_number(&r->fields, "rot_s_rad", older_tilt);
    alignment->roll += number(r, "rot_s_rad_no_frame");
    alignment->anchor = number(r, "rot_shift_anchor");
}

/* Returns the number of kicks that the file asks for, where 0 leaves it to us. */
static unsigned read_integration(reading *r, const char *kicks_name)
{
    static const shoal_choice exact_models[] = {{"adaptive", 0, false},
                                                {"drift-kick-drift-exact", 5, true},
                                                {"drift-kick-drift-expanded", 6, false},
                                                {0}};
    static const shoal_choice integrators[] = {{"adaptive", 0, SHOAL_INTEGRATOR_UNIFORM},
                                               {"teapot", 1, SHOAL_INTEGRATOR_TEAPOT},
                                               {"yoshida4", 2, SHOAL_INTEGRATOR_YOSHIDA},
                                               {"uniform", 3, SHOAL_INTEGRATOR_UNIFORM},
                                               {0}};
    const unsigned kicks = shoal_fields_count(&r->fields, kicks_name, MOST_KICKS);
    r->element.drifts_exact = shoal_fields_choice(&r->fields, "model", exact_models);
    r->element.integrator = (shoal_integrator)shoal_fields_choice(&r->fields, "integrator", integrators);
    r->element.kicks = kicks ? kicks : 1;
    return kicks;
}

static void read_marker(reading *r)
{
    (void)r;
}

static void read_drift(reading *r)
{
    static const shoal_choice exact_models[] = {
        {"adaptive", 0, false}, {"expanded", 1, false}, {"exact", 2, true}, {0}};
    r->element.length = number(r, "length");
    r->element.drifts_exact = shoal_fields_choice(&r->fields, "model", exact_models) || r->all_drifts_exact;
}

static void read_exact_drift(reading *r)
{
    r->element.length = number(r, "length");
    r->element.drifts_exact = true;
}

/* Returns whether any strength is not 0. */
static bool read_strengths(reading *r)
{
    const shoal_number_list normal = shoal_fields_list(&r->fields, "knl", SHOAL_HIGHEST_ORDER + 1);
    const shoal_number_list skew = shoal_fields_list(&r->fields, "ksl", SHOAL_HIGHEST_ORDER + 1);
    const shoal_number_list normal_relative =
        shoal_fields_list(&r->fields, "knl_rel", SHOAL_HIGHEST_ORDER + 1);
    const shoal_number_list skew_relative = shoal_fields_list(&r->fields, "ksl_rel", SHOAL_HIGHEST_ORDER + 1);
    const unsigned main_order = shoal_fields_count(&r->fields, "main_order", SHOAL_HIGHEST_ORDER);
    const double main_strength =
        shoal_number_list_at(number(r, "main_is_skew") > 0 ? skew : normal, main_order);
    const size_t count = shoal_max(shoal_max(normal.length, skew.length),
                                   shoal_max(normal_relative.length, skew_relative.length));
    bool any = false;
    for (size_t n = 0; n < count; n++) {
        const double knl = shoal_number_list_at(normal, n), ksl = shoal_number_list_at(skew, n);
        add_pair(r, knl + main_strength * shoal_number_list_at(normal_relative, n),
                 ksl + main_strength * shoal_number_list_at(skew_relative, n));
        any = any || knl != 0 || ksl != 0;
    }
    return any;
}

static void read_multipole(reading *r)
{
    const bool has_field = read_strengths(r);
    const double length = number(r, "length");
    double angle = number(r, "hxl");
    if (number(r, "isthick") > 0) {
        r->element.length = length;
        /* Left to itself, Xtrack gives a thick multipole with no field no kick, and so no bend. */
        if (read_integration(r, "num_multipole_kicks") == 0 && !has_field) angle = 0;
    } else {
        r->element.kicks = 1;
        ignore(r, "model");
        ignore(r, "integrator");
        ignore(r, "num_multipole_kicks");
    }
    r->element.multipole.angle = angle;
    r->element.multipole.curvature = length != 0 ? angle / length : 0;
}

static void read_cavity(reading *r)
{
    r->element.length = number(r, "length");
    r->element.cavity.voltage = number(r, "voltage");
    r->element.cavity.frequency = number(r, "frequency");
    r->element.cavity.harmonic = number(r, "harmonic");
    r->element.cavity.phase = number(r, "phase");
    r->element.cavity.phase += number(r, "lag") * degree;
    read_integration(r, "num_kicks");
}

static void read_dipole_edge(reading *r)
{
    static const shoal_choice active_models[] = {{"linear", 0, true}, {"suppressed", -1, false}, {0}};
    const double k = shoal_fields_number(&r->fields, "k", number(r, "h"));
    r->element.edge.k = shoal_fields_choice(&r->fields, "model", active_models) ? k : 0;
    r->element.edge.face_angle = number(r, "e1");
    r->element.edge.feed_down_angle = number(r, "e1_fd");
    r->element.edge.half_gap = number(r, "hgap");
    r->element.edge.fringe_integral = number(r, "fint");
    ignore(r, "side");
    ignore(r, "r21");
    ignore(r, "r43");
}

static void read_xy_shift(reading *r)
{
    r->element.frame.shift_x = number(r, "dx");
    r->element.frame.shift_y = number(r, "dy");
}

static void read_translation(reading *r)
{
    r->element.frame.shift_x = number(r, "shift_x");
    r->element.frame.shift_y = number(r, "shift_y");
}

static void read_zeta_shift(reading *r)
{
    r->element.frame.shift_zeta = number(r, "dzeta");
}

static void read_time_delay(reading *r)
{
    r->element.frame.shift_zeta = number(r, "shift_zeta");
}

static void read_one_rotation(reading *r, char axis, const char *sine_name, const char *cosine_name)
{
    const double sine = number(r, sine_name), cosine = number(r, cosine_name);
    const double degrees = shoal_fields_number(&r->fields, "angle", NAN);
    r->element.frame.axes[0] = axis;
    r->element.frame.angles[0] = isnan(degrees) ? atan2(sine, cosine) : degrees * degree;
    ignore(r, "tan_angle");
}

static void read_s_rotation(reading *r)
{
    read_one_rotation(r, 's', "sin_z", "cos_z");
}

static void read_x_rotation(reading *r)
{
    read_one_rotation(r, 'x', "sin_angle", "cos_angle");
}

static void read_y_rotation(reading *r)
{
    read_one_rotation(r, 'y', "sin_angle", "cos_angle");
}

static void read_rotation(reading *r)
{
    json_object *given = shoal_fields_take(&r->fields, "seq");
    const char *order = given ? json_object_get_string(given) : "yxs";
    if (strlen(order) != 3 || !strchr(order, 'x') || !strchr(order, 'y') || !strchr(order, 's')) {
        SHOAL_FIELDS_FAIL(&r->fields, "seq is %.60s, but must hold x, y and s once each", order);
        return;
    }
    for (size_t i = 0; i < 3; i++) {
        r->element.frame.axes[i] = order[i];
        r->element.frame.angles[i] = number(r, order[i] == 'x'   ? "rot_x_rad"
                                               : order[i] == 'y' ? "rot_y_rad"
                                                                 : "rot_s_rad");
    }
}

static shoal_bounds read_bounds(reading *r, const char *min_name, const char *max_name)
{
    const double min = shoal_fields_bound(&r->fields, min_name, -unlimited);
    return (shoal_bounds){min, shoal_fields_bound(&r->fields, max_name, unlimited)};
}

static void read_rectangle(reading *r)
{
    r->element.aperture.has_box = true;
    r->element.aperture.x = read_bounds(r, "min_x", "max_x");
    r->element.aperture.y = read_bounds(r, "min_y", "max_y");
}

static double read_squared_axis(reading *r, const char *name, const char *squared_name)
{
    const double squared = shoal_fields_number(&r->fields, squared_name, unlimited * unlimited);
    const double axis = shoal_fields_number(&r->fields, name, NAN);
    if (squared < 0) SHOAL_FIELDS_FAIL(&r->fields, "%s is negative", squared_name);
    return isnan(axis) ? squared : axis * axis;
}

static void read_ellipse(reading *r)
{
    const double a_squared = read_squared_axis(r, "a", "a_squ"),
                 b_squared = read_squared_axis(r, "b", "b_squ");
    r->element.aperture.has_ellipse = true;
    r->element.aperture.a_squared = a_squared;
    r->element.aperture.b_squared = b_squared;
    r->element.aperture.bound = shoal_fields_number(&r->fields, "a_b_squ", a_squared * b_squared);
}

static void read_rectangle_ellipse(reading *r)
{
    const double x = shoal_fields_bound(&r->fields, "max_x", unlimited);
    const double y = shoal_fields_bound(&r->fields, "max_y", unlimited);
    r->element.aperture.has_box = true;
    r->element.aperture.x = (shoal_bounds){-x, x};
    r->element.aperture.y = (shoal_bounds){-y, y};
    read_ellipse(r);
}

static void read_racetrack(reading *r)
{
    read_rectangle(r);
    const shoal_bounds x = r->element.aperture.x, y = r->element.aperture.y;
    const double a = r->element.aperture.corner_a = number(r, "a");
    const double b = r->element.aperture.corner_b = number(r, "b");
    if (a < 0 || b < 0 || 2 * a > x.max - x.min || 2 * b > y.max - y.min)
        SHOAL_FIELDS_FAIL(&r->fields, "corners with a = %g and b = %g do not fit its rectangle", a, b);
}

static void read_polygon(reading *r)
{
    static const char *const derived[] = {"x_normal",    "y_normal",    "resc_fac",    "svg",
                                          "min_x",       "max_x",       "min_y",       "max_y",
                                          "inner_min_x", "inner_max_x", "inner_min_y", "inner_max_y"};
    const shoal_number_list x = shoal_fields_list(&r->fields, "x_vertices", MOST_VERTICES);
    const shoal_number_list y = shoal_fields_list(&r->fields, "y_vertices", MOST_VERTICES);
    if (x.length != y.length || x.length < 3)
        SHOAL_FIELDS_FAIL(&r->fields,
                          "it has %zu x_vertices and %zu y_vertices, but needs 3 or more of both alike",
                          x.length, y.length);
    for (size_t i = 0; i < x.length; i++) add_pair(r, shoal_number_list_at(x, i), shoal_number_list_at(y, i));
    for (size_t i = 0; i < SHOAL_LEN(derived); i++) ignore(r, derived[i]);
}

static void read_zeta_cut(reading *r)
{
    r->element.cut.zeta = read_bounds(r, "min_zeta", "max_zeta");
    r->element.cut.pzeta = read_bounds(r, "min_pzeta", "max_pzeta");
}

static const struct {
    const char *name;
    shoal_element_kind kind;
    void (*read)(reading *r);
} classes[] = {
    {"Drift", SHOAL_ELEMENT_DRIFT, read_drift},
    {"DriftExact", SHOAL_ELEMENT_DRIFT, read_exact_drift},
    {"Marker", SHOAL_ELEMENT_MARKER, read_marker},
    {"Multipole", SHOAL_ELEMENT_MULTIPOLE, read_multipole},
    {"SimpleThinBend", SHOAL_ELEMENT_MULTIPOLE, read_multipole},
    {"SimpleThinQuadrupole", SHOAL_ELEMENT_MULTIPOLE, read_multipole},
    {"Cavity", SHOAL_ELEMENT_CAVITY, read_cavity},
    {"DipoleEdge", SHOAL_ELEMENT_DIPOLE_EDGE, read_dipole_edge},
    {"XYShift", SHOAL_ELEMENT_FRAME, read_xy_shift},
    {"Translation", SHOAL_ELEMENT_FRAME, read_translation},
    {"ZetaShift", SHOAL_ELEMENT_FRAME, read_zeta_shift},
    {"TimeDelay", SHOAL_ELEMENT_FRAME, read_time_delay},
    {"SRotation", SHOAL_ELEMENT_FRAME, read_s_rotation},
    {"XRotation", SHOAL_ELEMENT_FRAME, read_x_rotation},
    {"YRotation", SHOAL_ELEMENT_FRAME, read_y_rotation},
    {"Rotation", SHOAL_ELEMENT_FRAME, read_rotation},
    {"LimitRect", SHOAL_ELEMENT_APERTURE, read_rectangle},
    {"LimitEllipse", SHOAL_ELEMENT_APERTURE, read_ellipse},
    {"LimitRectEllipse", SHOAL_ELEMENT_APERTURE, read_rectangle_ellipse},
    {"LimitRacetrack", SHOAL_ELEMENT_APERTURE, read_racetrack},
    {"LimitPolygon", SHOAL_ELEMENT_POLYGON, read_polygon},
    {"LongitudinalLimitRect", SHOAL_ELEMENT_ZETA_CUT, read_zeta_cut},
};

shoal_status shoal_xsuite_read_element(json_object *object, const char *class_name, bool all_drifts_exact,
                                       shoal_line *line, shoal_error *err)
{
    for (size_t i = 0; i < SHOAL_LEN(classes); i++) {
        if (strcmp(class_name, classes[i].name) != 0) continue;
        const shoal_element_kind kind = classes[i].kind;
        reading r = {.fields = {.object = object, .err = err},
                     .element = {.kind = kind, .pairs = {line->pairs.count, 0}},
                     .pairs = &line->pairs,
                     .all_drifts_exact = all_drifts_exact};
        classes[i].read(&r);
        if (kind != SHOAL_ELEMENT_DRIFT && kind != SHOAL_ELEMENT_FRAME) read_alignment(&r);
        SHOAL_VECTOR_PUSH(&line->elements, &r.element);
        return shoal_fields_finish(&r.fields);
    }
    return SHOAL_FAIL(
        err, SHOAL_EINPUT,
        "this class is not supported; replace it with thin elements such as Multipole and Drift");
}
