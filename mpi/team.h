/* The ranks of a job. Every function is Collective unless it says otherwise; a failing MPI call is fatal. */
#ifndef SHOAL_TEAM_H
#define SHOAL_TEAM_H

#include "core/error.h"
#include "core/numbers.h"

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* MPI counts are ints, so larger transfers go in pieces. */
enum { SHOAL_LARGEST_MESSAGE = 1 << 30 };

typedef struct {
    MPI_Comm world, node;
    int rank, size;
    int node_rank, node_size; /* among the ranks that share this host */
} shoal_team;

/* Once a process, before any thread starts. Works with or without a launcher. */
void shoal_team_start(shoal_team *team);
void shoal_team_finish(shoal_team *team);
/* Local. A team of this rank alone, for work that ranks do each by itself. It needs no finishing. */
shoal_team shoal_team_alone(void);
/* Local. Prints err and ends every rank: for a failure after which the others may be stuck in a library. */
_Noreturn void shoal_team_abort(const shoal_team *team, const shoal_error *err);

/* The status of the lowest rank that failed, whose message replaces err everywhere. */
shoal_status shoal_team_first_failure(const shoal_team *team, shoal_status status, shoal_error *err);

/* Every failure that may hit only some ranks passes through here before the next collective call. */
static inline shoal_status shoal_team_agree(const shoal_team *team, shoal_status status, shoal_error *err)
{
    const shoal_status agreed = shoal_team_first_failure(team, status, err);
    return agreed ? agreed : status; /* shows static analysis that a failure never becomes a success */
}

/* Rank 0's bytes replace everyone's. */
void shoal_team_broadcast(const shoal_team *team, void *bytes, size_t size);
/* Wraps round at 2^64. */
uint64_t shoal_team_sum(const shoal_team *team, uint64_t value);
/* Replaces each value by its sum over the ranks, likewise. */
void shoal_team_sum_each(const shoal_team *team, uint64_t *values, size_t count);
/* Where so many items lie, when those of all ranks follow each other in rank order. */
shoal_range shoal_team_place(const shoal_team *team, uint64_t count);
bool shoal_team_any(const shoal_team *team, bool value);
/* Replaces each value by its largest over the ranks. */
void shoal_team_max(const shoal_team *team, double *values, int count);

/* Gives every rank an array (caller frees) of each rank's size bytes, in rank order. */
shoal_status shoal_team_gather(const shoal_team *team, const void *own, size_t size, void **all,
                               shoal_error *err);
/* The same among the ranks of each node, in the order of node_rank. */
shoal_status shoal_team_gather_node(const shoal_team *team, const void *own, size_t size, void **all,
                                    shoal_error *err);

#endif
