/* Who owns what. Local: every rank works out the same answer from the same numbers. */
#ifndef SHOAL_PARTITION_H
#define SHOAL_PARTITION_H

#include "core/numbers.h"

/* One rank's share of total items. Shares lie in rank order and differ by one item at most. */
shoal_range shoal_partition_share(uint64_t total, int rank, int ranks);

/* The fewest moves that turn counts into even shares: what rank sends to, and receives from, each rank.
 * No rank does both. All three arrays have an entry for each rank. */
void shoal_partition_level(const uint64_t *counts, int rank, int ranks, uint64_t *send, uint64_t *receive);

#endif
