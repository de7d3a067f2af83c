/* What the primitives offer beyond the reach of the array command. */
#include "primitives/extremes.h"
#include "primitives/histogram.h"
#include "unit.h"

#include <stdlib.h>

#define OK(call) assert_int_equal(call, SHOAL_OK)

static void channels_are_counted_apart_from_any_first_value(void **device)
{
    enum { CHANNELS = 3, BINS = 256, COUNT = 70001 };
    static uint8_t values[COUNT];
    static uint64_t found[CHANNELS * BINS], expected[CHANNELS * BINS];
    const shoal_range ranges[] = {{0, 0}, {1, 3}, {5, 30}, {16, 48}, {7, COUNT - 8}};
    shoal_error err;
    shoal_buffer *buffer;
    shoal_histogram histogram;
    for (size_t i = 0; i < COUNT; i++) values[i] = (uint8_t)(i * i / 7);
    OK(shoal_buffer_create(*device, sizeof values, values, &buffer, &err));
    OK(shoal_histogram_create(*device, (shoal_binning){SHOAL_UINT8, CHANNELS, BINS, 0, 256}, &histogram,
                              &err));
    for (size_t i = 0; i < SHOAL_LEN(ranges); i++) {
        OK(shoal_histogram_add(&histogram, buffer, ranges[i], &err));
        for (uint64_t j = 0; j < ranges[i].count; j++)
            expected[j % CHANNELS * BINS + values[ranges[i].first + j]]++;
    }
    OK(shoal_histogram_read(&histogram, found, &err));
    assert_memory_equal(found, expected, sizeof found);
    shoal_histogram_free(&histogram);
    shoal_buffer_free(&buffer);
}

static void extremes_keep_to_the_range_and_to_finite_values(void **device)
{
    float values[100] = {-9, 3, NAN, -INFINITY, [40] = 7, [41] = INFINITY, [42] = NAN, [98] = -2, [99] = 9};
    double low, high;
    shoal_error err;
    shoal_buffer *buffer;
    shoal_extremes extremes;
    OK(shoal_buffer_create(*device, sizeof values, values, &buffer, &err));
    OK(shoal_extremes_create(*device, SHOAL_FLOAT32, &extremes, &err));
    OK(shoal_extremes_add(&extremes, buffer, (shoal_range){2, 2}, &err));
    OK(shoal_extremes_read(&extremes, &low, &high, &err));
    assert_true(low > high);
    OK(shoal_extremes_add(&extremes, buffer, (shoal_range){1, 98}, &err));
    OK(shoal_extremes_read(&extremes, &low, &high, &err));
    assert_true(low == -2 && high == 7);
    shoal_extremes_free(&extremes);
    shoal_buffer_free(&buffer);
}

int main(void)
{
    shoal_team team;
    shoal_device *device;
    shoal_error err;
    shoal_team_start(&team);
    if (shoal_device_open(&team, &(shoal_device_wish){0}, &device, &err)) shoal_team_abort(&team, &err);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(channels_are_counted_apart_from_any_first_value, device),
        cmocka_unit_test_prestate(extremes_keep_to_the_range_and_to_finite_values, device)};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    shoal_device_close(&device);
    shoal_team_finish(&team);
    return failures;
}
