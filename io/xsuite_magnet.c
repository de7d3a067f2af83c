/* Magnets, thin and thick, and their edges. */
#include "io/xsuite_classes.h"

enum { MOST_KICKS = 100000, MOST_TERMS = SHOAL_HIGHEST_ORDER + 1 };

static const char *const normal_names[] = {"k0", "k1", "k2", "k3"}, *const skew_names[] = {"k0s", "k1s",
                                                                                           "k2s", "k3s"};

static void read_integrator(shoal_reading *r, const char *kicks_name, shoal_integrator usual)
{
    const shoal_choice integrators[] = {{"adaptive", 0, (int)usual},
                                        {"teapot", 1, SHOAL_INTEGRATOR_TEAPOT},
                                        {"yoshida-6", 2, SHOAL_INTEGRATOR_YOSHIDA_6},
                                        {"yoshida4", 2, SHOAL_INTEGRATOR_YOSHIDA_6}, /* as it was misnamed */
                                        {"uniform", 3, SHOAL_INTEGRATOR_UNIFORM},
                                        {"yoshida-4", 4, SHOAL_INTEGRATOR_YOSHIDA_4},
                                        {"yoshida-8", 5, SHOAL_INTEGRATOR_YOSHIDA_8},
                                        {0}};
    r->element.integrator = (shoal_integrator)shoal_fields_choice(&r->fields, "integrator", integrators);
    r->element.kicks = shoal_fields_count(&r->fields, kicks_name, MOST_KICKS);
}

void shoal_reading_integration(shoal_reading *r, const char *kicks_name, shoal_flow flow,
                               shoal_integrator integrator)
{
    const shoal_choice models[] = {{"adaptive", 0, (int)flow},
                                   {"full", 1, SHOAL_FLOW_POLAR_4},
                                   {"bend-kick-bend", 2, SHOAL_FLOW_ARC},
                                   {"rot-kick-rot", 3, SHOAL_FLOW_POLAR_4},
                                   {"mat-kick-mat", 4, SHOAL_FLOW_MATRIX},
                                   {"expanded", 4, SHOAL_FLOW_MATRIX},
                                   {"drift-kick-drift-exact", 5, SHOAL_FLOW_EXACT},
                                   {"drift-kick-drift-expanded", 6, SHOAL_FLOW_PARAXIAL},
                                   {"rot-kick-rot-low-order", 7, SHOAL_FLOW_POLAR},
                                   {"rot-kick-rot-high-order", 8, SHOAL_FLOW_POLAR_6},
                                   {0}};
    r->element.flow = (shoal_flow)shoal_fields_choice(&r->fields, "model", models);
    read_integrator(r, kicks_name, integrator);
}

typedef struct {
    shoal_number_list normal, skew;
} strengths;

static strengths take_strengths(shoal_reading *r, const char *normal_name, const char *skew_name)
{
    const shoal_number_list normal = shoal_fields_list(&r->fields, normal_name, MOST_TERMS);
    return (strengths){normal, shoal_fields_list(&r->fields, skew_name, MOST_TERMS)};
}

static size_t count_terms(strengths s)
{
    return shoal_max(s.normal.length, s.skew.length);
}

static shoal_pair term(strengths s, size_t order)
{
    return (shoal_pair){shoal_number_list_at(s.normal, order), shoal_number_list_at(s.skew, order)};
}

/* Adds the errors that are given relative to the main strength. Returns the dipole term. */
static double add_strengths(shoal_reading *r, strengths plain, double main_strength)
{
    const strengths relative = take_strengths(r, "knl_rel", "ksl_rel");
    for (size_t n = 0; n < shoal_max(count_terms(plain), count_terms(relative)); n++)
        shoal_reading_add_pair(r, term(plain, n).first + main_strength * term(relative, n).first,
                               term(plain, n).second + main_strength * term(relative, n).second);
    return term(plain, 0).first + main_strength * term(relative, 0).first;
}

static void add_fringe_term(shoal_reading *r, shoal_pair strength)
{
    shoal_range *pairs = &r->element.magnet.fringe_pairs;
    if (pairs->count++ == 0) pairs->first = r->pairs->count;
    SHOAL_VECTOR_PUSH(r->pairs, &strength);
}

/* Once the length, the main strengths and the edges are known. */
static void read_errors(shoal_reading *r, double main_strength)
{
    shoal_magnet *magnet = &r->element.magnet;
    const strengths errors = take_strengths(r, "knl", "ksl");
    const double length = r->element.body_length, share = fabs(length) > 1e-10 ? 1 / length : 0;
    magnet->edge_dipole = magnet->normal[0] + share * add_strengths(r, errors, main_strength);
    if (magnet->edges[SHOAL_ENTRY].model != SHOAL_EDGE_FULL &&
        magnet->edges[SHOAL_EXIT].model != SHOAL_EDGE_FULL)
        return;
    add_fringe_term(r, (shoal_pair){0, 0}); /* the dipole has a fringe of its own */
    for (size_t n = 1; n < shoal_max(SHOAL_MAIN_ORDERS, count_terms(errors)); n++) {
        const bool is_main = n < SHOAL_MAIN_ORDERS;
        add_fringe_term(r, (shoal_pair){(is_main ? magnet->normal[n] : 0) + share * term(errors, n).first,
                                        (is_main ? magnet->skew[n] : 0) + share * term(errors, n).second});
    }
}

static void read_multipole(shoal_reading *r)
{
    const strengths plain = take_strengths(r, "knl", "ksl");
    const shoal_pair main_term =
        term(plain, shoal_fields_count(&r->fields, "main_order", SHOAL_HIGHEST_ORDER));
    add_strengths(r, plain, shoal_reading_number(r, "main_is_skew") > 0 ? main_term.second : main_term.first);
    shoal_reading_integration(r, "num_multipole_kicks", SHOAL_FLOW_PARAXIAL, SHOAL_INTEGRATOR_UNIFORM);
    r->element.magnet.kick_angle = shoal_reading_number(r, "hxl");
    r->element.body_length = shoal_reading_number(r, "length");
    if (shoal_reading_number(r, "isthick") > 0)
        r->element.length = r->element.alignment.span = r->element.body_length;
    else
        r->element.flow = SHOAL_FLOW_NONE;
}

static const struct {
    const char *active, *model, *angle, *feed_down, *fint, *hgap;
} edge_names[] = {{"edge_entry_active", "edge_entry_model", "edge_entry_angle", "edge_entry_angle_fdown",
                   "edge_entry_fint", "edge_entry_hgap"},
                  {"edge_exit_active", "edge_exit_model", "edge_exit_angle", "edge_exit_angle_fdown",
                   "edge_exit_fint", "edge_exit_hgap"}};

static void read_straight_magnet(shoal_reading *r, size_t order, shoal_flow flow)
{
    shoal_magnet *magnet = &r->element.magnet;
    shoal_reading_set_length(r, shoal_reading_number(r, "length"));
    shoal_reading_integration(r, "num_multipole_kicks", flow, SHOAL_INTEGRATOR_UNIFORM);
    magnet->normal[order] = shoal_reading_number(r, normal_names[order]);
    magnet->skew[order] = shoal_reading_number(r, skew_names[order]);
    for (size_t side = SHOAL_ENTRY; side <= SHOAL_EXIT; side++)
        if (shoal_reading_number(r, edge_names[side].active) != 0)
            magnet->edges[side].model = SHOAL_EDGE_FULL;
    const bool is_skew = shoal_reading_number(r, "main_is_skew") > 0;
    read_errors(r, r->element.length * (is_skew ? magnet->skew : magnet->normal)[order]);
}

static void read_quadrupole(shoal_reading *r)
{
    read_straight_magnet(r, 1, SHOAL_FLOW_MATRIX);
}

static void read_sextupole(shoal_reading *r)
{
    read_straight_magnet(r, 2, SHOAL_FLOW_PARAXIAL);
}

static void read_octupole(shoal_reading *r)
{
    read_straight_magnet(r, 3, SHOAL_FLOW_PARAXIAL);
}

static const shoal_choice edge_models[] = {{"linear", 0, SHOAL_EDGE_LINEAR},
                                           {"full", 1, SHOAL_EDGE_FULL},
                                           {"dipole-only", 2, SHOAL_EDGE_DIPOLE_ONLY},
                                           {"suppressed", -1, SHOAL_EDGE_NONE},
                                           {0}};

/* What the edge holds already is the part that the body's shape implies. */
static void read_bend_edge(shoal_reading *r, size_t side)
{
    shoal_edge *edge = &r->element.magnet.edges[side];
    edge->model = (shoal_edge_model)shoal_fields_choice(&r->fields, edge_names[side].model, edge_models);
    edge->face_angle += shoal_reading_number(r, edge_names[side].angle);
    edge->feed_down_angle += shoal_reading_number(r, edge_names[side].feed_down);
    edge->fringe_depth = shoal_reading_number(r, edge_names[side].fint);
    edge->fringe_depth *= shoal_reading_number(r, edge_names[side].hgap);
    if (shoal_fields_number(&r->fields, edge_names[side].active, 1) == 0) *edge = (shoal_edge){0};
}

/* Once the lengths and the curvature of the orbit are known. */
static void read_bend_field(shoal_reading *r)
{
    shoal_magnet *magnet = &r->element.magnet;
    const bool says_from_h =
        json_object_is_type(shoal_fields_take(&r->fields, "k0"), json_type_string) &&
        shoal_fields_choice(&r->fields, "k0", (shoal_choice[]){{"from_h", 0, true}, {0}});
    const double from_h = shoal_fields_number(&r->fields, "k0_from_h", NAN);
    const double h = r->element.alignment.curvature;
    magnet->normal[0] =
        says_from_h || from_h > 0 ? h : shoal_fields_number(&r->fields, "k0", isnan(from_h) ? h : 0);
    magnet->normal[1] = shoal_reading_number(r, "k1");
    magnet->normal[2] = shoal_reading_number(r, "k2");
    shoal_reading_integration(r, "num_multipole_kicks", SHOAL_FLOW_POLAR_4, SHOAL_INTEGRATOR_YOSHIDA_6);
    read_bend_edge(r, SHOAL_ENTRY);
    read_bend_edge(r, SHOAL_EXIT);
    read_errors(r, magnet->normal[0] * r->element.length);
}

static double read_bend_angle(shoal_reading *r)
{
    const double older = shoal_reading_number(r, "h");
    return shoal_fields_number(&r->fields, "angle", older * shoal_reading_number(r, "length"));
}

static void read_bend(shoal_reading *r)
{
    const double length = shoal_reading_number(r, "length"), angle = read_bend_angle(r);
    shoal_reading_set_length(r, length);
    r->element.magnet.curvature = r->element.alignment.curvature = length != 0 ? angle / length : 0;
    read_bend_field(r);
}

static void read_general_magnet(shoal_reading *r)
{
    r->element.magnet.normal[3] = shoal_reading_number(r, normal_names[3]);
    for (size_t n = 0; n < SHOAL_MAIN_ORDERS; n++)
        r->element.magnet.skew[n] = shoal_reading_number(r, skew_names[n]);
    read_bend(r);
}

/* The orbit meets the body's axis at the edges' yaws, and in the middle lies centre from it. */
static void straighten_body(shoal_reading *r, double straight_length, const double *yaws, double centre)
{
    const double h = r->element.alignment.curvature,
                 middle_slope = sin(yaws[SHOAL_ENTRY]) - h * straight_length / 2;
    r->element.body_length = straight_length;
    for (size_t side = SHOAL_ENTRY; side <= SHOAL_EXIT; side++) {
        const double rise = h != 0 ? 1 / h * (sqrt(1 - middle_slope * middle_slope) - cos(yaws[side])) : 0;
        r->element.magnet.edges[side] =
            (shoal_edge){.feed_down_angle = yaws[side], .yaw = yaws[side], .offset = centre - rise};
    }
}

static void read_rectangular_bend(shoal_reading *r)
{
    static const shoal_choice straight_bodies[] = {
        {"adaptive", 0, false}, {"curved-body", 1, false}, {"straight-body", 2, true}, {0}};
    const double angle = read_bend_angle(r), skew = shoal_reading_number(r, "rbend_angle_diff");
    const double straight_length = shoal_reading_number(r, "length_straight");
    if (straight_length == 0 && shoal_reading_number(r, "length") != 0)
        SHOAL_FIELDS_FAIL(&r->fields, "it has a length but no length_straight; add that");
    const bool bends = fabs(angle) >= 1e-10 && fabs(straight_length) >= 1e-10;
    const double faces[] = {(bends * angle - skew) / 2, (bends * angle + skew) / 2};
    const double h = bends ? (sin(faces[SHOAL_ENTRY]) + sin(faces[SHOAL_EXIT])) / straight_length : 0;
    shoal_reading_set_length(r, bends ? angle / h : straight_length);
    r->element.alignment.curvature = h;

    double centre = -shoal_reading_number(r, "rbend_shift");
    if (shoal_fields_number(&r->fields, "rbend_compensate_sagitta", 1) != 0 && bends)
        centre += 0.5 / h * (1 - cos(angle / 2));
    if (shoal_fields_choice(&r->fields, "rbend_model", straight_bodies)) {
        straighten_body(r, straight_length, faces, centre);
    } else {
        r->element.magnet.curvature = h;
        r->element.magnet.edges[SHOAL_ENTRY].face_angle = faces[SHOAL_ENTRY];
        r->element.magnet.edges[SHOAL_EXIT].face_angle = faces[SHOAL_EXIT];
    }
    read_bend_field(r);
}

static void read_solenoid_field(shoal_reading *r)
{
    shoal_reading_set_length(r, shoal_reading_number(r, "length"));
    r->element.flow = SHOAL_FLOW_SOLENOID;
    r->element.magnet.solenoid = shoal_reading_number(r, "ks");
}

static void read_solenoid(shoal_reading *r)
{
    read_solenoid_field(r);
    read_errors(r, 0);
    read_integrator(r, "num_multipole_kicks", SHOAL_INTEGRATOR_UNIFORM);
    r->element.magnet.solenoid_x = shoal_reading_number(r, "x0");
    r->element.magnet.solenoid_y = shoal_reading_number(r, "y0");
    /* Canonical momenta pass its ends unchanged. */
    shoal_reading_ignore(r, edge_names[SHOAL_ENTRY].active);
    shoal_reading_ignore(r, edge_names[SHOAL_EXIT].active);
}

static void read_older_solenoid(shoal_reading *r)
{
    read_solenoid_field(r);
    read_errors(r, 0);
    r->element.integrator = SHOAL_INTEGRATOR_EQUAL_FLOWS;
    r->element.kicks = shoal_fields_count(&r->fields, "num_multipole_kicks", MOST_KICKS);
}

static void read_dipole_edge(shoal_reading *r)
{
    static const shoal_choice sides[] = {{"entry", 0, SHOAL_ENTRY}, {"exit", 1, SHOAL_EXIT}, {0}};
    shoal_magnet *magnet = &r->element.magnet;
    shoal_edge *edge = &magnet->edges[shoal_fields_choice(&r->fields, "side", sides)];
    magnet->normal[0] = magnet->edge_dipole =
        shoal_fields_number(&r->fields, "k", shoal_reading_number(r, "h"));
    edge->model = (shoal_edge_model)shoal_fields_choice(&r->fields, "model", edge_models);
    edge->face_angle = shoal_reading_number(r, "e1");
    edge->feed_down_angle = shoal_reading_number(r, "e1_fd");
    edge->fringe_depth = shoal_reading_number(r, "fint");
    edge->fringe_depth *= shoal_reading_number(r, "hgap");
    shoal_reading_ignore(r, "r21");
    shoal_reading_ignore(r, "r43");
}

static void read_multipole_edge(shoal_reading *r)
{
    const strengths given = take_strengths(r, "kn", "ks");
    r->element.magnet.edges[shoal_reading_number(r, "is_exit") != 0].model = SHOAL_EDGE_FULL;
    /* Xtrack leaves a normal dipole's fringe to DipoleEdge. */
    add_fringe_term(r, (shoal_pair){0, term(given, 0).second});
    for (size_t n = 1; n < count_terms(given); n++) add_fringe_term(r, term(given, n));
}

const shoal_class shoal_magnet_classes[] = {
    {"Multipole", SHOAL_ELEMENT_MAGNET, read_multipole},
    {"SimpleThinBend", SHOAL_ELEMENT_MAGNET, read_multipole},
    {"SimpleThinQuadrupole", SHOAL_ELEMENT_MAGNET, read_multipole},
    {"DipoleEdge", SHOAL_ELEMENT_MAGNET, read_dipole_edge},
    {"MultipoleEdge", SHOAL_ELEMENT_MAGNET, read_multipole_edge},
    {"Bend", SHOAL_ELEMENT_MAGNET, read_bend},
    {"RBend", SHOAL_ELEMENT_MAGNET, read_rectangular_bend},
    {"Magnet", SHOAL_ELEMENT_MAGNET, read_general_magnet},
    {"Quadrupole", SHOAL_ELEMENT_MAGNET, read_quadrupole},
    {"Sextupole", SHOAL_ELEMENT_MAGNET, read_sextupole},
    {"Octupole", SHOAL_ELEMENT_MAGNET, read_octupole},
    {"UniformSolenoid", SHOAL_ELEMENT_MAGNET, read_solenoid},
    {"Solenoid", SHOAL_ELEMENT_MAGNET, read_older_solenoid},
    {0},
};
