#include "track/passes.h"
#include "unit.h"

#define DRIFT shoal_step_drift
#define LIMIT_TEST(element) SHOAL_STEP(VERDICT, 0, element, SHOAL_LOST_ON_LIMIT, 1)

TEST(idle_steps_and_repeated_limit_tests_go)
{
    shoal_step steps[] = {DRIFT(1),      LIMIT_TEST(0),          DRIFT(0),
                          LIMIT_TEST(1), SHOAL_STEP(LENS, 0, 0), SHOAL_STEP(LENS, 0, 1)};
    assert_int_equal(shoal_pass_drop_idle(steps, SHOAL_LEN(steps)), 3);
    assert_near(steps[1].operands[1], 0, 0);
    assert_int_equal(steps[2].kind, SHOAL_STEP_LENS);
}

TEST(lengths_count_from_the_last_step_that_settled)
{
    shoal_step steps[] = {
        DRIFT(1), LIMIT_TEST(0),        SHOAL_STEP(EXACT_DRIFT, 2), SHOAL_STEP(CAVITY, 0, 1),
        DRIFT(4), SHOAL_STEP(SETTLE, 0)};
    shoal_pass_measure(steps, SHOAL_LEN(steps));
    assert_near(steps[1].operands[0], 1, 0);
    assert_near(steps[3].operands[0], 3, 0);
    assert_near(steps[5].operands[0], 4, 0);
}

TEST(only_verdicts_are_dropped_for_the_fast_program)
{
    shoal_step steps[] = {LIMIT_TEST(0), SHOAL_STEP(CENTRED_BOX, 1, 1), LIMIT_TEST(1)};
    assert_int_equal(shoal_pass_drop_verdicts(steps, SHOAL_LEN(steps)), 1);
    assert_int_equal(steps[0].kind, SHOAL_STEP_CENTRED_BOX);
}

TEST(drifts_merge_unless_they_double_back)
{
    shoal_step steps[] = {DRIFT(1), DRIFT(2), DRIFT(-1), SHOAL_STEP(LENS, 1, 2), SHOAL_STEP(LENS, 3, 4)};
    assert_int_equal(shoal_pass_merge(steps, SHOAL_LEN(steps)), 3);
    assert_near(steps[0].drift_x, 3, 0);
    assert_near(steps[1].drift_y, -1, 0);
    assert_near(steps[2].operands[0], 4, 0);
    assert_near(steps[2].operands[1], 6, 0);
}

TEST(a_sector_absorbs_normal_kicks_alone)
{
    const shoal_pair tables[] = {{3, 0}, {0, 0}, {5, 0}, {0, 7}};
    shoal_step steps[] = {SHOAL_STEP(SECTOR, 1, 0.1),
                          SHOAL_STEP(LENS, 1, -1),
                          SHOAL_STEP(CURVED_GRADIENT, 2),
                          {.kind = SHOAL_STEP_MULTIPOLE, .table = {0, 3}},
                          {.kind = SHOAL_STEP_MULTIPOLE, .table = {3, 1}},
                          SHOAL_STEP(LENS, 1, -1)};
    const double expected[] = {1, 0.1, -5, 1, -5, 4, -1, 8};
    assert_int_equal(shoal_pass_absorb_kicks(steps, SHOAL_LEN(steps), tables), 3);
    for (size_t i = 0; i < SHOAL_LEN(expected); i++) assert_near(steps[0].operands[i], expected[i], 0);
}

TEST(a_bend_passes_its_drift_in_y_on)
{
    shoal_step steps[] = {DRIFT(1), SHOAL_STEP(BEND, 0.1), DRIFT(2), SHOAL_STEP(LENS, 1, -1), DRIFT(4)};
    assert_int_equal(shoal_pass_fuse_drifts(steps, SHOAL_LEN(steps)), 3);
    assert_near(steps[0].drift_x, 1, 0);
    assert_near(steps[0].drift_y, 0, 0);
    assert_near(steps[1].drift_x, 2, 0);
    assert_near(steps[1].drift_y, 3, 0);
    assert_int_equal(steps[2].kind, SHOAL_STEP_DRIFT);
}

TEST(equal_kicks_in_a_row_become_one_step)
{
    shoal_step steps[] = {SHOAL_STEP(BEND, 1, 2),  SHOAL_STEP(BEND, 1, 2), SHOAL_STEP(BEND, 1, 2, 3),
                          SHOAL_STEP(LENS, 1, 2),  SHOAL_STEP(LENS, 1, 2), SHOAL_STEP(LENS, 1, -1),
                          SHOAL_STEP(LENS, 1, -1), SHOAL_STEP(LENS, 1, -1)};
    const shoal_step_kind kinds[] = {SHOAL_STEP_BENDS, SHOAL_STEP_BEND, SHOAL_STEP_LENS, SHOAL_STEP_LENS,
                                     SHOAL_STEP_QUADRUPOLES};
    shoal_vector tables = {0};
    steps[7].drift_y = 5;
    assert_int_equal(shoal_pass_gather_repeats(steps, SHOAL_LEN(steps), &tables), SHOAL_LEN(kinds));
    for (size_t i = 0; i < SHOAL_LEN(kinds); i++) assert_int_equal(steps[i].kind, kinds[i]);
    assert_int_equal(steps[4].table.count, 2);
    assert_near(((const shoal_pair *)tables.items)[steps[4].table.first + 1].second, 5, 0);
    shoal_vector_free(&tables);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(idle_steps_and_repeated_limit_tests_go),
                                       cmocka_unit_test(lengths_count_from_the_last_step_that_settled),
                                       cmocka_unit_test(only_verdicts_are_dropped_for_the_fast_program),
                                       cmocka_unit_test(drifts_merge_unless_they_double_back),
                                       cmocka_unit_test(a_sector_absorbs_normal_kicks_alone),
                                       cmocka_unit_test(a_bend_passes_its_drift_in_y_on),
                                       cmocka_unit_test(equal_kicks_in_a_row_become_one_step)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
