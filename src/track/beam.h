/* The particles on one rank's device. Each has a home: a slot on the rank whose range holds its index.
 * Lost particles stay there untouched. A live one may be lent to a rank with fewer, as a guest. */
#ifndef SHOAL_BEAM_H
#define SHOAL_BEAM_H

#include "io/track_tables.h"
#include "primitives/compact.h"

/* Over all ranks, as of when the particles were last loaded, restored or saved. */
typedef struct {
    uint64_t alive;
    uint64_t turns; /* the sum of at_turn, wrapping round at 2^64 */
} shoal_beam_tally;

typedef struct {
    uint64_t total;
    bool has_tunes;  /* as further columns, which start as NaN */
    bool stays_home; /* no particle is lent, and so the live list is in order */
} shoal_beam_plan;

typedef struct {
    shoal_device *device;
    const shoal_team *team;
    uint64_t total;
    shoal_range home;
    shoal_beam_tally tally;
    bool stays_home;

    uint64_t slots; /* those at home, and then the guests' */
    size_t column_count;
    shoal_buffer *columns[SHOAL_PARTICLE_COLUMNS + SHOAL_TUNE_COLUMNS];
    shoal_buffer *turns_owed;                 /* by slot; all 0 between batches */
    shoal_buffer *spare[2], *compact_scratch; /* for whoever needs a list for a while */

    shoal_buffer *live_slots;
    shoal_list live;      /* what this rank tracks; it has no buffer until a particle is lost */
    uint64_t live_in_all; /* over all ranks */
    shoal_list lent;
    uint64_t *lent_to, *guests_from; /* counts by rank */
    uint64_t guests, rebalances;
} shoal_beam;

/* Collective, like all that follows. All particles start alive, at zero. Refuses a beam that does not fit.
 * Free the beam whatever this returns. */
shoal_status shoal_beam_create(shoal_device *device, shoal_beam_plan plan, shoal_beam *beam,
                               shoal_error *err);
/* Local. */
void shoal_beam_free(shoal_beam *beam);

/* Call it after filling the home slots with particles whose tally, on this rank, is own. */
shoal_status shoal_beam_take_stock(shoal_beam *beam, shoal_beam_tally own, shoal_error *err);
/* Local. Adds count cells of a column to a tally. */
void shoal_beam_add_to_tally(shoal_beam_tally *tally, size_t column, const shoal_cell *cells, uint64_t count);

/* Drops lost particles from the live list, and evens out the rest over the ranks if that is worth it. */
shoal_status shoal_beam_drop_lost(shoal_beam *beam, shoal_error *err);
/* Brings the home slots of lent particles up to date. They stay lent. */
shoal_status shoal_beam_refresh_lent(shoal_beam *beam, shoal_error *err);

/* Local. Calls visit for each lost particle at home, in order. The lent ones must be up to date. */
shoal_status shoal_beam_visit_lost(const shoal_beam *beam,
                                   void (*visit)(void *context, uint64_t particle, uint64_t element),
                                   void *context, shoal_error *err);

shoal_status shoal_beam_save(shoal_beam *beam, shoal_store *store, shoal_error *err);
/* Only before any tracking. */
shoal_status shoal_beam_restore(shoal_beam *beam, shoal_store *store, shoal_error *err);

#endif
