#include "mpi/partition.h"

shoal_range shoal_partition_share(uint64_t total, int rank, int ranks)
{
    const uint64_t each = total / (uint64_t)ranks, spare = total % (uint64_t)ranks, place = (uint64_t)rank;
    return (shoal_range){place * each + shoal_min(place, spare), each + (place < spare)};
}

static uint64_t excess(uint64_t value, uint64_t over)
{
    return value > over ? value - over : 0;
}

void shoal_partition_level(const uint64_t *counts, int rank, int ranks, uint64_t *send, uint64_t *receive)
{
    uint64_t total = 0;
    for (int r = 0; r < ranks; r++) {
        total += counts[r];
        send[r] = receive[r] = 0;
    }
    int taker = -1;
    uint64_t room = 0;
    for (int giver = 0; giver < ranks; giver++) {
        uint64_t surplus = excess(counts[giver], shoal_partition_share(total, giver, ranks).count);
        while (surplus) {
            while (!room) {
                taker++;
                room = excess(shoal_partition_share(total, taker, ranks).count, counts[taker]);
            }
            const uint64_t moved = shoal_min(surplus, room);
            if (giver == rank) send[taker] = moved;
            if (taker == rank) receive[giver] = moved;
            surplus -= moved;
            room -= moved;
        }
    }
}
