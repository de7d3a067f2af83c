/* Turns a line's elements into steps, one element at a time. */
#ifndef SHOAL_LOWER_H
#define SHOAL_LOWER_H

#include "core/error.h"
#include "track/steps.h"

/* Local. Appends to steps, with a verdict after each element that can lose a particle. */
shoal_status shoal_lower_line(const shoal_line *line, shoal_steps *steps, shoal_error *err);

/* One kick of weight times the multipole. A straight one takes its shift and roll into its coefficients. */
void shoal_lower_multipole(const shoal_line *line, const shoal_element *element, double weight,
                           shoal_alignment folded, shoal_steps *steps);
void shoal_lower_aperture(const shoal_element *element, shoal_steps *steps);
void shoal_lower_polygon(const shoal_pair *vertices, size_t count, shoal_steps *steps);

void shoal_lower_frame(const shoal_element *element, shoal_steps *steps);
/* Into, and back out of, the frame of a straight element that is out of place. */
void shoal_lower_entry(shoal_alignment alignment, shoal_steps *steps);
void shoal_lower_exit(shoal_alignment alignment, double length, shoal_steps *steps);

#endif
