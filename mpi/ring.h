/* Messages to the next rank, the last one's being rank 0. Each involves just those two, who name the same
 * size, which is below 2 GiB. */
#ifndef SHOAL_RING_H
#define SHOAL_RING_H

#include "mpi/team.h"

void shoal_ring_send(const shoal_team *team, const void *bytes, size_t size);
void shoal_ring_receive(const shoal_team *team, void *bytes, size_t size);

#endif
