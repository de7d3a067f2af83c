/* Items that pass between particular ranks. All Collective. */
#ifndef SHOAL_EXCHANGE_H
#define SHOAL_EXCHANGE_H

#include "core/vector.h"
#include "mpi/team.h"

/* Tells each rank how many items every other has for it. */
void shoal_team_announce(const shoal_team *team, const uint64_t *send_counts, uint64_t *receive_counts);
/* Sends send_counts[r] items to each rank r and receives receive_counts[r], both packed in rank order. */
void shoal_team_exchange(const shoal_team *team, size_t item_size, const void *send,
                         const uint64_t *send_counts, void *receive, const uint64_t *receive_counts);

typedef struct {
    shoal_status (*take)(void *context, const void *items, uint64_t count, shoal_error *err); /* Local */
    void *context;
} shoal_taker;

/* Shows rank 0 every rank's items in rank order, a piece at a time, so that it needs no room for them all. */
shoal_status shoal_team_funnel(const shoal_team *team, size_t item_size, const void *items, uint64_t count,
                               shoal_taker taker, shoal_error *err);
/* The same, appending their bytes to rank 0's vector. */
shoal_status shoal_team_collect(const shoal_team *team, const void *bytes, uint64_t size, shoal_vector *all,
                                shoal_error *err);

#endif
