/* The optimising passes, in the order in which they run. Each rewrites the steps in place and returns how
 * many are left. */
#ifndef SHOAL_PASSES_H
#define SHOAL_PASSES_H

#include "track/steps.h"

/* Drops steps that change nothing, and a test of the global limit that comes straight after another. */
size_t shoal_pass_drop_idle(shoal_step *steps, size_t count);
/* Gives each step that needs zeta the length since it was last settled. */
size_t shoal_pass_measure(shoal_step *steps, size_t count);
/* For the fast program, which only notices that a particle may be lost. */
size_t shoal_pass_drop_verdicts(shoal_step *steps, size_t count);
/* Adds up drifts in a row that go the same way, and lenses in a row. */
size_t shoal_pass_merge(shoal_step *steps, size_t count);
/* Takes the normal kicks up to a sextupole that follow a sector into its last kick. */
size_t shoal_pass_absorb_kicks(shoal_step *steps, size_t count, const shoal_pair *tables);
/* Hands each drift to the step after it. Bends ignore y, so they pass their drift in y on. */
size_t shoal_pass_fuse_drifts(shoal_step *steps, size_t count);
/* Makes one step of equal bends or quadrupoles in a row, as slicing leaves them. It adds to the tables. */
size_t shoal_pass_gather_repeats(shoal_step *steps, size_t count, shoal_vector *tables);

#endif
