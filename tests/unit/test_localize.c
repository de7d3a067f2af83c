#include "localize/clusters.h"
#include "localize/filter.h"
#include "localize/resample.h"
#include "unit.h"

#include <stdlib.h>

static uint64_t draw_word(unsigned short *state)
{
    const uint64_t high = (uint32_t)jrand48(state);
    return high << 32 | (uint32_t)jrand48(state);
}

TEST(the_comb_is_exact)
{
    unsigned short state[3] = {0};
    for (unsigned trial = 0; trial < 200000; trial++) {
        const uint64_t total = 1 + (draw_word(state) >> (3 + trial % 61)),
                       slots = 1 + (draw_word(state) >> (24 + trial % 37));
        const shoal_comb comb =
            shoal_comb_make(total, slots, trial % 3 ? draw_word(state) : 0 - (uint64_t)(trial % 2));
        const uint64_t mass = draw_word(state) % total;
        assert_int_equal(shoal_comb_slots_before(comb, 0), 0);
        assert_int_equal(shoal_comb_slots_before(comb, total), slots);
        assert_int_equal(
            shoal_comb_slots_before(comb, mass),
            (uint64_t)(((shoal_double_word)(mass << comb.shift) * slots + comb.offset) / comb.total));
    }
}

TEST(kld_sizes_are_the_published_ones)
{
    assert_int_equal(shoal_kld_size(1, 0.05), 66);
    assert_int_equal(shoal_kld_size(100, 0.05), 1347);
    assert_int_equal(shoal_kld_size(10000, 0.05), 103309);
}

/* Modes in a row, 2 m apart, whose headings straddle half a turn. The fourth has twice the weight. */
TEST(the_heaviest_of_many_modes_is_chosen)
{
    unsigned short state[3] = {0};
    float poses[3][SHOAL_CLUSTER_SAMPLE];
    for (int i = 0; i < SHOAL_CLUSTER_SAMPLE; i++) {
        poses[0][i] = (float)(2 * (i % 10 == 9 ? 3 : i % 10) + 0.2 * erand48(state));
        poses[1][i] = (float)(0.2 * erand48(state));
        poses[2][i] = (float)shoal_wrap_angle(M_PI - 0.1 + 0.2 * erand48(state));
    }
    const shoal_gate gate = shoal_clusters_find_heaviest((const float *)poses);
    assert_true(fabs(gate.centre[0] - 6.1) < 0.03 && fabsf(gate.centre[2]) > 3.1);
    assert_true(gate.form[0] * 0.1 * 0.1 < 1 && gate.form[0] * 1.9 * 1.9 > 1);
}

TEST(a_ridge_does_not_join_two_peaks)
{
    float poses[3][SHOAL_CLUSTER_SAMPLE] = {0};
    for (int i = 0; i < SHOAL_CLUSTER_SAMPLE; i++) poses[0][i] = i < 200 ? (float)i / 25 : i < 380 ? 8 : 0;
    const shoal_gate gate = shoal_clusters_find_heaviest((const float *)poses);
    assert_near((double)gate.centre[0], 8, 0.05);
    assert_true(gate.form[0] > 1);
}

TEST(backing_up_is_no_noisier_than_going_forward)
{
    const shoal_localize_model model = {.alpha = {0.1, 0.2, 0.3, 0.4}};
    const shoal_motion forward = shoal_motion_of_step((shoal_pose){1}, &model),
                       back = shoal_motion_of_step((shoal_pose){-1}, &model);
    const shoal_belief there = shoal_motion_belief(&forward), returned = shoal_motion_belief(&back);
    assert_true(fabs(there.covariance[0][0] - 0.3) < 1e-6 && fabs(there.covariance[2][2] - 0.4) < 1e-6);
    for (int i = 0; i < 3; i++) assert_true(fabs(there.covariance[i][i] - returned.covariance[i][i]) < 1e-6);
    assert_true(fabs(returned.mean.x + 1) < 1e-6);
    assert_false(shoal_motion_of_step((shoal_pose){0}, &model).is_moving);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_comb_is_exact),
                                       cmocka_unit_test(kld_sizes_are_the_published_ones),
                                       cmocka_unit_test(the_heaviest_of_many_modes_is_chosen),
                                       cmocka_unit_test(a_ridge_does_not_join_two_peaks),
                                       cmocka_unit_test(backing_up_is_no_noisier_than_going_forward)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
