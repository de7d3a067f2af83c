#include "device/choice.h"
#include "unit.h"

#include <string.h>

static shoal_device_traits device(int platform, bool is_gpu, bool has_doubles, uint64_t memory)
{
    return (shoal_device_traits){.name = "a device",
                                 .platform = platform,
                                 .is_gpu = is_gpu,
                                 .is_available = true,
                                 .has_doubles = has_doubles,
                                 .memory = memory};
}

static size_t choose(shoal_device_list list, shoal_device_wish wish, int node_rank)
{
    shoal_error err;
    assert_int_equal(shoal_device_choose(&list, &wish, node_rank, &err), SHOAL_OK);
    return list.chosen;
}

TEST(ranks_take_the_gpus_of_one_platform_in_turn)
{
    const shoal_device_list list = {4,
                                    0,
                                    {device(0, false, true, 99), device(1, true, true, 8),
                                     device(1, true, true, 8), device(2, true, true, 8)}};
    for (int rank = 0; rank < 4; rank++)
        assert_int_equal(choose(list, (shoal_device_wish){0}, rank), 1 + rank % 2);
    assert_int_equal(choose(list, (shoal_device_wish){.kind = SHOAL_WANT_CPU}, 1), 0);
    assert_int_equal(choose(list, (shoal_device_wish){.kind = SHOAL_WANT_INDEX, .index = 3}, 0), 3);
}

TEST(a_gpu_without_doubles_is_passed_over_where_they_are_needed)
{
    const shoal_device_list list = {2, 1, {device(0, true, false, 8), device(1, false, true, 8)}};
    const shoal_device_wish wish = {.doubles = true};
    assert_int_equal(choose(list, (shoal_device_wish){0}, 0), 0);
    assert_int_equal(choose(list, wish, 0), 1);
    assert_string_equal(shoal_device_why_not(&list, &wish, 0), "no double precision");
}

TEST(no_suitable_device_is_explained)
{
    shoal_error err;
    shoal_device_list list = {1, 0, {device(0, true, false, 8)}};
    assert_int_equal(shoal_device_choose(&list, &(shoal_device_wish){.doubles = true}, 0, &err),
                     SHOAL_ESYSTEM);
    assert_non_null(strstr(err.message, "0: a device: no double precision"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_take_the_gpus_of_one_platform_in_turn),
        cmocka_unit_test(a_gpu_without_doubles_is_passed_over_where_they_are_needed),
        cmocka_unit_test(no_suitable_device_is_explained)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
