#include "mpi/exchange.h"

#include <stdlib.h>

enum { PIECE_BYTES = 1 << 20 };

void shoal_team_announce(const shoal_team *team, const uint64_t *send_counts, uint64_t *receive_counts)
{
    MPI_Alltoall(send_counts, 1, MPI_UINT64_T, receive_counts, 1, MPI_UINT64_T, team->world);
}

static uint64_t items_before(const uint64_t *counts, int rank)
{
    uint64_t items = 0;
    for (int earlier = 0; earlier < rank; earlier++) items += counts[earlier];
    return items;
}

void shoal_team_exchange(const shoal_team *team, size_t item_size, const void *send,
                         const uint64_t *send_counts, void *receive, const uint64_t *receive_counts)
{
    size_t send_at = items_before(send_counts, team->rank) * item_size;
    size_t receive_end = items_before(receive_counts, team->rank + 1) * item_size;
    /* In each round every rank sends the same distance round the ring, so all sends meet a receive. */
    for (int distance = 0; distance < team->size; distance++) {
        const int to = (team->rank + distance) % team->size;
        const int from = (team->rank - distance + team->size) % team->size;
        size_t to_send = send_counts[to] * item_size, to_receive = receive_counts[from] * item_size;
        if (to == 0) send_at = 0;
        if (from == team->size - 1) receive_end = items_before(receive_counts, team->size) * item_size;
        size_t receive_at = receive_end -= to_receive;
        while (to_send || to_receive) {
            const size_t sent = shoal_min(to_send, SHOAL_LARGEST_MESSAGE);
            const size_t received = shoal_min(to_receive, SHOAL_LARGEST_MESSAGE);
            MPI_Sendrecv(sent ? (const char *)send + send_at : NULL, (int)sent, MPI_BYTE,
                         sent ? to : MPI_PROC_NULL, 0, received ? (char *)receive + receive_at : NULL,
                         (int)received, MPI_BYTE, received ? from : MPI_PROC_NULL, 0, team->world,
                         MPI_STATUS_IGNORE);
            send_at += sent;
            to_send -= sent;
            receive_at += received;
            to_receive -= received;
        }
    }
}

/* Rank 0 calls for each rank's pieces, or they would pile up in its MPI. A short piece is the last. */
static void send_pieces(const shoal_team *team, const char *bytes, size_t size, size_t piece)
{
    MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, team->world, MPI_STATUS_IGNORE);
    for (; size >= piece; size -= piece, bytes += piece)
        MPI_Ssend(bytes, (int)piece, MPI_BYTE, 0, 0, team->world);
    MPI_Send(bytes, (int)size, MPI_BYTE, 0, 0, team->world);
}

shoal_status shoal_team_funnel(const shoal_team *team, size_t item_size, const void *items, uint64_t count,
                               shoal_taker taker, shoal_error *err)
{
    const size_t piece = shoal_divide_up(PIECE_BYTES, item_size) * item_size;
    const bool receives = team->rank == 0 && team->size > 1;
    char *received = receives ? malloc(piece) : NULL;
    shoal_status status = team->rank == 0 && count ? taker.take(taker.context, items, count, err) : SHOAL_OK;
    if (receives && !received) status = SHOAL_NO_MEMORY(err, "the other ranks' results");
    if ((status = shoal_team_agree(team, status, err))) goto done;
    if (team->rank > 0) send_pieces(team, items, count * item_size, piece);
    for (int rank = 1; receives && rank < team->size; rank++) {
        MPI_Send(NULL, 0, MPI_BYTE, rank, 0, team->world);
        for (int size = (int)piece; size == (int)piece;) {
            MPI_Status message;
            MPI_Recv(received, size, MPI_BYTE, rank, 0, team->world, &message);
            MPI_Get_count(&message, MPI_BYTE, &size);
            if (!status && size) status = taker.take(taker.context, received, (size_t)size / item_size, err);
        }
    }
    status = shoal_team_agree(team, status, err);
done:
    free(received);
    return status;
}

static shoal_status append(void *vector, const void *bytes, uint64_t size, shoal_error *err)
{
    shoal_vector *all = vector;
    shoal_vector_append(all, bytes, size, 1);
    return all->out_of_memory ? SHOAL_NO_MEMORY(err, "the ranks' results") : SHOAL_OK;
}

shoal_status shoal_team_collect(const shoal_team *team, const void *bytes, uint64_t size, shoal_vector *all,
                                shoal_error *err)
{
    return shoal_team_funnel(team, 1, bytes, size, (shoal_taker){append, all}, err);
}
