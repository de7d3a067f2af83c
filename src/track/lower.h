/* Turns a line's elements into steps, one element at a time. All Local. */
#ifndef SHOAL_LOWER_H
#define SHOAL_LOWER_H

#include "core/error.h"
#include "track/steps.h"

typedef struct {
    bool ignores_losses, holds_energy;
    const uint64_t
        *monitors; /* rising: the elements at whose entries they stand, or the number of elements */
    size_t monitor_count;
} shoal_lowering_options;

/* The kernel serves such a monitor itself, so it gets no step. */
static inline bool shoal_lower_samples_start(shoal_lowering_options options)
{
    return options.monitor_count > 0 && options.monitors[0] == 0;
}

/* Appends to steps, with a verdict after each element that can lose a particle. */
shoal_status shoal_lower_line(const shoal_line *line, shoal_lowering_options options, shoal_steps *steps,
                              shoal_error *err);

/* The rest is shared by the files that lower each family of elements. */
typedef struct {
    const shoal_line *line;
    shoal_steps *steps;
    shoal_lowering_options options;
    double beta0, gamma0;
} shoal_lowering;

/* A shift and a roll that a straight magnet takes into its coefficients. */
typedef struct {
    double x, y, roll;
} shoal_folding;

/* The flows and kicks of a drift, a magnet or an RF element. */
void shoal_lower_body(const shoal_lowering *l, const shoal_element *element, shoal_folding folded);

/* The element's flow, once those that come to the same thing without a curvature or a field are replaced. */
shoal_flow shoal_lower_choose_flow(const shoal_element *element);
/* Whether two flows in a row are the same as one of both lengths. */
bool shoal_lower_flow_composes(const shoal_element *element);
void shoal_lower_flow(const shoal_element *element, double length, shoal_steps *steps);
/* With no length, it is a wedge about the orbit. */
shoal_step shoal_lower_arc(double length, double k0, double angle);

/* Each is one kick, of weight times all that the element's flow lacks. */
void shoal_lower_multipole(const shoal_lowering *l, const shoal_element *element, double weight,
                           shoal_folding folded);
void shoal_lower_rf(const shoal_lowering *l, const shoal_element *element, double weight);

void shoal_lower_edge(const shoal_lowering *l, const shoal_magnet *magnet, size_t side);
void shoal_lower_bunch(const shoal_lowering *l, const shoal_element *element);
void shoal_lower_aperture(const shoal_element *element, shoal_steps *steps);
void shoal_lower_polygon(const shoal_pair *vertices, size_t count, shoal_steps *steps);

void shoal_lower_shift(double x, double y, shoal_steps *steps);
void shoal_lower_rotation(char axis, double angle, shoal_steps *steps);
void shoal_lower_frame(const shoal_element *element, shoal_steps *steps);
/* Into, and back out of, the frame of an element that is out of place. */
void shoal_lower_entry(shoal_alignment alignment, shoal_steps *steps);
void shoal_lower_exit(shoal_alignment alignment, shoal_steps *steps);

#endif
