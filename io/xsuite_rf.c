/* Cavities, crab cavities and RF multipoles. */
#include "io/xsuite_classes.h"

static double read_phase(shoal_reading *r)
{
    const double phase = shoal_reading_number(r, "phase");
    return phase + shoal_reading_number(r, "lag") * SHOAL_DEGREE;
}

static void read_body(shoal_reading *r)
{
    shoal_reading_set_length(r, shoal_reading_number(r, "length"));
    shoal_reading_integration(r, "num_kicks", SHOAL_FLOW_PARAXIAL, SHOAL_INTEGRATOR_UNIFORM);
}

static void read_voltage(shoal_reading *r)
{
    r->element.rf.voltage = shoal_reading_number(r, "voltage");
    r->element.rf.frequency = shoal_reading_number(r, "frequency");
    r->element.rf.phase = read_phase(r);
}

static void read_cavity(shoal_reading *r)
{
    read_body(r);
    read_voltage(r);
    r->element.rf.harmonic = shoal_reading_number(r, "harmonic");
}

static void read_crab_cavity(shoal_reading *r)
{
    read_body(r);
    r->element.rf.is_crab = true;
    r->element.rf.frequency = shoal_reading_number(r, "frequency");
    shoal_reading_add_pair(r, shoal_reading_number(r, "crab_voltage"), 0);
    shoal_reading_add_pair(r, read_phase(r) + M_PI_2, 0);
}

static void read_rf_multipole(shoal_reading *r)
{
    enum { NORMAL, SKEW, NORMAL_PHASE, SKEW_PHASE, NORMAL_DEGREES, SKEW_DEGREES, LISTS };
    static const char *const names[LISTS] = {"knl", "ksl", "phase_n", "phase_s", "pn", "ps"};
    shoal_number_list lists[LISTS];
    for (size_t i = 0; i < LISTS; i++)
        lists[i] = shoal_fields_list(&r->fields, names[i], SHOAL_HIGHEST_ORDER + 1);
    read_voltage(r);
    for (size_t n = 0; n < shoal_max(lists[NORMAL].length, lists[SKEW].length); n++) {
        double at[LISTS];
        for (size_t i = 0; i < LISTS; i++) at[i] = shoal_number_list_at(lists[i], n);
        shoal_reading_add_pair(r, at[NORMAL], at[SKEW]);
        shoal_reading_add_pair(r, at[NORMAL_PHASE] + at[NORMAL_DEGREES] * SHOAL_DEGREE,
                               at[SKEW_PHASE] + at[SKEW_DEGREES] * SHOAL_DEGREE);
    }
}

const shoal_class shoal_rf_classes[] = {
    {"Cavity", SHOAL_ELEMENT_RF, read_cavity},
    {"CrabCavity", SHOAL_ELEMENT_RF, read_crab_cavity},
    {"RFMultipole", SHOAL_ELEMENT_RF, read_rf_multipole},
    {0},
};
