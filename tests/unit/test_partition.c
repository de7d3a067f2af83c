#include "mpi/partition.h"
#include "unit.h"

enum { RANKS = 5 };

TEST(shares_cover_the_whole_in_order)
{
    const uint64_t totals[] = {0, 3, 5, 1001, UINT64_MAX};
    for (size_t i = 0; i < SHOAL_LEN(totals); i++) {
        uint64_t next = 0;
        for (int rank = 0; rank < RANKS; rank++) {
            const shoal_range share = shoal_partition_share(totals[i], rank, RANKS);
            assert_int_equal(share.first, next);
            assert_true(share.count - totals[i] / RANKS <= 1);
            next += share.count;
        }
        assert_int_equal(next, totals[i]);
    }
}

TEST(levelling_evens_out_and_both_sides_agree)
{
    const uint64_t counts[RANKS] = {0, 100, 3, 41, 29};
    uint64_t send[RANKS][RANKS], receive[RANKS][RANKS];
    for (int rank = 0; rank < RANKS; rank++)
        shoal_partition_level(counts, rank, RANKS, send[rank], receive[rank]);
    for (int rank = 0; rank < RANKS; rank++) {
        uint64_t sent = 0, received = 0;
        for (int other = 0; other < RANKS; other++) {
            assert_int_equal(send[rank][other], receive[other][rank]);
            sent += send[rank][other];
            received += receive[rank][other];
        }
        assert_true(sent == 0 || received == 0);
        assert_int_equal(counts[rank] + received - sent, shoal_partition_share(173, rank, RANKS).count);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(shares_cover_the_whole_in_order),
                                       cmocka_unit_test(levelling_evens_out_and_both_sides_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
