/* Weak-strong beam-beam and frozen space charge. */
#include "io/xsuite_classes.h"

#include <string.h>

enum { MOST_SLICES = 100000 };

static const double usual_sigma_gap = 1e-10;

static void check_size(shoal_reading *r, shoal_bunch bunch)
{
    if (!(bunch.sigma_x > 0 && bunch.sigma_y > 0))
        SHOAL_FIELDS_FAIL(&r->fields, "its bunch needs a width and a height above 0");
}

/* An older name wins, as it does in Xtrack. */
static double either(shoal_reading *r, const char *name, const char *older_name, double otherwise)
{
    return shoal_fields_number(&r->fields, older_name, shoal_fields_number(&r->fields, name, otherwise));
}

static double read_sigma(shoal_reading *r, const char *variance_name, const char *older_name)
{
    return shoal_fields_number(&r->fields, older_name,
                               sqrt(shoal_fields_number(&r->fields, variance_name, 1)));
}

static void read_beam_beam(shoal_reading *r)
{
    const double scale = shoal_fields_number(&r->fields, "scale_strength", 1);
    shoal_bunch *bunch = &r->element.other_beam.bunch;
    bunch->x = either(r, "other_beam_shift_x", "mean_x", 0);
    bunch->y = either(r, "other_beam_shift_y", "mean_y", 0);
    bunch->x += shoal_reading_number(r, "ref_shift_x");
    bunch->y += shoal_reading_number(r, "ref_shift_y");
    bunch->sigma_x = read_sigma(r, "other_beam_Sigma_11", "sigma_x");
    bunch->sigma_y = read_sigma(r, "other_beam_Sigma_33", "sigma_y");
    bunch->least_sigma_gap = shoal_fields_number(&r->fields, "min_sigma_diff", usual_sigma_gap);
    r->element.other_beam.charge = scale * either(r, "other_beam_q0", "q0", 0);
    r->element.other_beam.charge *= either(r, "other_beam_num_particles", "n_particles", 0);
    r->element.other_beam.beta = either(r, "other_beam_beta0", "beta0", 1);
    r->element.other_beam.kick_x = -scale * either(r, "post_subtract_px", "d_px", 0);
    r->element.other_beam.kick_y = -scale * either(r, "post_subtract_py", "d_py", 0);
    if (r->element.other_beam.charge != 0) check_size(r, *bunch);
}

static void add_record(shoal_reading *r, const void *record, size_t size)
{
    shoal_vector_append(r->pairs, record, size / sizeof(shoal_pair), sizeof(shoal_pair));
    r->element.pairs.count += size / sizeof(shoal_pair);
}

#define SLICE_FIELD(name) "slices_other_beam_" name

static void read_slices(shoal_reading *r)
{
    /* In the order of a shoal_bunch_slice. */
    static const char *const names[] = {
        SLICE_FIELD("num_particles"), SLICE_FIELD("x_center_star"),  SLICE_FIELD("px_center_star"),
        SLICE_FIELD("y_center_star"), SLICE_FIELD("py_center_star"), SLICE_FIELD("zeta_center_star"),
        SLICE_FIELD("Sigma_11_star"), SLICE_FIELD("Sigma_12_star"),  SLICE_FIELD("Sigma_13_star"),
        SLICE_FIELD("Sigma_14_star"), SLICE_FIELD("Sigma_22_star"),  SLICE_FIELD("Sigma_23_star"),
        SLICE_FIELD("Sigma_24_star"), SLICE_FIELD("Sigma_33_star"),  SLICE_FIELD("Sigma_34_star"),
        SLICE_FIELD("Sigma_44_star")};
    _Static_assert(SHOAL_LEN(names) * sizeof(double) == sizeof(shoal_bunch_slice), "a name for each member");
    shoal_number_list lists[SHOAL_LEN(names)];
    for (size_t i = 0; i < SHOAL_LEN(names); i++) {
        lists[i] = shoal_fields_list(&r->fields, names[i], MOST_SLICES);
        if (lists[i].length != 0 && lists[i].length != lists[0].length)
            SHOAL_FIELDS_FAIL(&r->fields, "%s and %s differ in length", names[0], names[i]);
    }
    for (size_t n = 0; n < lists[0].length; n++) {
        double values[SHOAL_LEN(names)];
        shoal_bunch_slice slice;
        for (size_t i = 0; i < SHOAL_LEN(names); i++) values[i] = shoal_number_list_at(lists[i], n);
        memcpy(&slice, values, sizeof slice);
        if (slice.particles == 0) continue;
        check_size(r, (shoal_bunch){.sigma_x = slice.xx, .sigma_y = slice.yy});
        add_record(r, &slice, sizeof slice);
    }
}

#define BY_COORDINATE(prefix)                                                                                \
    {                                                                                                        \
        prefix "x", prefix "px", prefix "y", prefix "py", prefix "zeta", prefix "pzeta"                      \
    }

static void read_crossing(shoal_reading *r)
{
    static const char *const own_shifts[] = BY_COORDINATE("ref_shift_");
    static const char *const other_shifts[] = BY_COORDINATE("other_beam_shift_");
    static const char *const subtracted[] = BY_COORDINATE("post_subtract_");
    /* These serve radiation, whose flags are refused, or a count of the luminosity. */
    static const char *const without_effect[] = {"num_slices_other_beam",
                                                 "flag_luminosity",
                                                 "flag_beamsize_effect",
                                                 "compt_x_min",
                                                 "compt_scale",
                                                 SLICE_FIELD("pzeta_center_star"),
                                                 SLICE_FIELD("zeta_bin_width_beamstrahlung"),
                                                 SLICE_FIELD("zeta_bin_width_star_beamstrahlung"),
                                                 SLICE_FIELD("sqrtSigma_11_beamstrahlung"),
                                                 SLICE_FIELD("sqrtSigma_33_beamstrahlung"),
                                                 SLICE_FIELD("sqrtSigma_55_beamstrahlung"),
                                                 "other_beam_sigma_55_star_beamstrahlung"};
    const double scale = shoal_fields_number(&r->fields, "scale_strength", 1);
    shoal_crossing crossing = {0};
    crossing.sine = shoal_reading_number(r, "sin_phi");
    crossing.cosine = shoal_reading_number(r, "cos_phi");
    crossing.tangent = shoal_reading_number(r, "tan_phi");
    crossing.plane_x = shoal_reading_number(r, "cos_alpha");
    crossing.plane_y = shoal_reading_number(r, "sin_alpha");
    if (crossing.cosine == 0)
        SHOAL_FIELDS_FAIL(&r->fields, "it has no _cos_phi; save the line again with line.to_json");
    crossing.least_sigma_gap = shoal_fields_number(&r->fields, "min_sigma_diff", usual_sigma_gap);
    crossing.singular = shoal_fields_number(&r->fields, "threshold_singular", 1e-28);
    for (size_t i = 0; i < SHOAL_LEN(crossing.centre); i++) {
        crossing.centre[i] = shoal_reading_number(r, own_shifts[i]);
        crossing.centre[i] += shoal_reading_number(r, other_shifts[i]);
        crossing.offset[i] = crossing.centre[i] - scale * shoal_reading_number(r, subtracted[i]);
    }
    r->element.other_beam.charge = scale * shoal_reading_number(r, "other_beam_q0");
    add_record(r, &crossing, sizeof crossing);
    read_slices(r);
    for (size_t i = 0; i < SHOAL_LEN(without_effect); i++) shoal_reading_ignore(r, without_effect[i]);
}

static void read_field_map(shoal_reading *r)
{
    shoal_bunch *bunch = &r->element.space_charge.bunch;
    bunch->x = shoal_reading_number(r, "mean_x");
    bunch->y = shoal_reading_number(r, "mean_y");
    bunch->sigma_x = shoal_reading_number(r, "sigma_x");
    bunch->sigma_y = shoal_reading_number(r, "sigma_y");
    bunch->least_sigma_gap = shoal_reading_number(r, "min_sigma_diff");
    shoal_reading_ignore(r, "updatable");
    check_size(r, *bunch);
}

static void read_profile(shoal_reading *r)
{
    shoal_line_density *profile = &r->element.space_charge.profile;
    const double q = shoal_reading_number(r, "q_param"), norm = shoal_reading_number(r, "cq_param");
    const double particles = shoal_reading_number(r, "number_of_particles");
    if (!(norm > 0))
        SHOAL_FIELDS_FAIL(&r->fields, "it has no _cq_param; save the line again with line.to_json");
    r->element.space_charge.peak_density = particles * shoal_reading_number(r, "sqrt_beta_param") / norm;
    profile->centre = shoal_reading_number(r, "z0");
    profile->decay = shoal_reading_number(r, "beta_param");
    profile->min = shoal_fields_bound(&r->fields, "support_min", 0);
    profile->max = shoal_fields_bound(&r->fields, "support_max", 0);
    profile->one_minus_q = fabs(1 - q) < shoal_reading_number(r, "q_tol") ? 0 : 1 - q;
    shoal_reading_ignore(r, "sigma_z");
}

static void read_part(shoal_reading *r, const char *name, void (*read)(shoal_reading *r))
{
    json_object *object = shoal_fields_take(&r->fields, name);
    if (!json_object_is_type(object, json_type_object)) SHOAL_FIELDS_FAIL(&r->fields, "it has no %s", name);
    if (r->fields.status) return;
    const shoal_fields whole = r->fields;
    r->fields = (shoal_fields){.object = object, .err = whole.err};
    read(r);
    const shoal_status status = shoal_fields_finish(&r->fields);
    r->fields = whole;
    if ((r->fields.status = status)) shoal_error_prefix(whole.err, "%s", name);
}

static void read_space_charge(shoal_reading *r)
{
    static const char *const copies[] = {
        "number_of_particles", "bunchlength_rms", "sigma_x", "sigma_y", "x_co", "y_co"};
    r->element.body_length = shoal_reading_number(r, "length");
    read_part(r, "fieldmap", read_field_map);
    read_part(r, "longitudinal_profile", read_profile);
    for (size_t i = 0; i < SHOAL_LEN(copies); i++) shoal_reading_ignore(r, copies[i]);
}

const shoal_class shoal_bunch_classes[] = {
    {"BeamBeamBiGaussian2D", SHOAL_ELEMENT_BEAM_BEAM, read_beam_beam},
    {"BeamBeamBiGaussian3D", SHOAL_ELEMENT_CROSSING, read_crossing},
    {"SpaceChargeBiGaussian", SHOAL_ELEMENT_SPACE_CHARGE, read_space_charge},
    {0},
};
