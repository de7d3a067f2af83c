/* Shares a node's processor cores among its ranks, for runs on the CPU. */
#ifndef SHOAL_CORES_H
#define SHOAL_CORES_H

#include "mpi/team.h"

#include <sched.h>

typedef struct {
    cpu_set_t at_launch;
    int idle; /* cores of this node that a binding chosen by the user keeps from every rank */
} shoal_cores;

/* Collective. Lifts mpirun's default pinning where it would leave cores idle, and tells PoCL how many
 * threads to start. Call it before the first OpenCL call. */
shoal_status shoal_cores_share(const shoal_team *team, shoal_cores *cores, shoal_error *err);
/* Local. Goes back to the launcher's pinning, which suits a rank that drives a GPU. */
void shoal_cores_restore(const shoal_cores *cores);

#endif
