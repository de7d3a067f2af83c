#include "mpi/ring.h"

enum { RING_TAG = 71 };

void shoal_ring_send(const shoal_team *team, const void *bytes, size_t size)
{
    MPI_Send(bytes, (int)size, MPI_BYTE, (team->rank + 1) % team->size, RING_TAG, team->world);
}

void shoal_ring_receive(const shoal_team *team, void *bytes, size_t size)
{
    MPI_Recv(bytes, (int)size, MPI_BYTE, (team->rank + team->size - 1) % team->size, RING_TAG, team->world,
             MPI_STATUS_IGNORE);
}
