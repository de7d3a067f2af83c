/* What the primitives offer beyond the reach of the array command. */
#include "on_device.h"
#include "primitives/histogram.h"
#include "primitives/scan.h"

#include <string.h>

static void channels_are_counted_apart_from_any_first_value(void **device)
{
    enum { CHANNELS = 3, BINS = 256, COUNT = 70001 };
    static uint8_t values[COUNT];
    static uint64_t found[CHANNELS * BINS], expected[CHANNELS * BINS];
    const shoal_interval levels[CHANNELS] = {{0, 256}, {0, 512}, {0, 256}};
    const shoal_range ranges[] = {{0, 0}, {1, 3}, {5, 30}, {16, 48}, {7, COUNT - 8}};
    shoal_error err;
    shoal_buffer *buffer;
    shoal_histogram histogram;
    for (size_t i = 0; i < COUNT; i++) values[i] = (uint8_t)(i * i / 7);
    OK(shoal_buffer_create(*device, sizeof values, values, &buffer, &err));
    OK(shoal_histogram_create(*device, (shoal_binning){SHOAL_UINT8, CHANNELS, BINS, levels}, &histogram,
                              &err));
    for (size_t i = 0; i < SHOAL_LEN(ranges); i++) {
        OK(shoal_histogram_add(&histogram, buffer, ranges[i], &err));
        for (uint64_t j = 0; j < ranges[i].count; j++)
            expected[j % CHANNELS * BINS + values[ranges[i].first + j] / (1 + j % CHANNELS % 2)]++;
    }
    OK(shoal_histogram_read(&histogram, found, &err));
    assert_memory_equal(found, expected, sizeof found);
    shoal_histogram_free(&histogram);
    shoal_buffer_free(&buffer);
}

static void extremes_keep_to_the_range_and_to_finite_values(void **device)
{
    const float values[100] = {
        -9, 3, NAN, -INFINITY, [40] = 7, [41] = INFINITY, [42] = NAN, [98] = -2, [99] = 9};
    const shoal_axis_view all = {1, 49, 2};
    shoal_interval ranges[2];
    shoal_error err;
    shoal_buffer *buffer;
    shoal_reducer reducer;
    OK(shoal_buffer_create(*device, sizeof values, values, &buffer, &err));
    OK(shoal_reducer_create(*device, (shoal_reduction_wish){SHOAL_EXTREMES, SHOAL_FLOAT32, all, all},
                            &reducer, &err));
    OK(shoal_reducer_add(&reducer, &(shoal_reduction_part){{1, 1, 2}, buffer, 2}, false, &err));
    OK(shoal_extremes_read(&reducer, 2, ranges, &err));
    assert_true(ranges[0].low > ranges[0].high && ranges[1].low > ranges[1].high);
    OK(shoal_reducer_add(&reducer, &(shoal_reduction_part){all, buffer, 1}, true, &err));
    OK(shoal_extremes_read(&reducer, 2, ranges, &err));
    assert_true(ranges[0].low == 0 && ranges[0].high == 3 && ranges[1].low == -2 && ranges[1].high == 7);
    shoal_reducer_free(&reducer);
    shoal_buffer_free(&buffer);
}

/* Scans the axis in parts of so many blocks. There is one outer index unless that takes all of it. */
static void scan_in_parts(shoal_device *device, shoal_axis_view whole, uint64_t blocks, double *values)
{
    const shoal_scan_method method = shoal_scan_choose(true, whole, SHOAL_FLOAT64);
    shoal_error err;
    shoal_buffer *buffer;
    shoal_scanner scanner;
    OK(shoal_scanner_create(device, (shoal_scan_wish){SHOAL_FLOAT64, SHOAL_FLOAT64, false, method, whole},
                            &scanner, &err));
    for (uint64_t done = 0; done < whole.along; done += blocks * method.block) {
        const shoal_axis_view part = {whole.outer, shoal_min(whole.along - done, blocks * method.block),
                                      whole.inner};
        const uint64_t bytes = part.outer * part.along * part.inner * sizeof *values;
        OK(shoal_buffer_create(device, bytes, values + done * whole.inner, &buffer, &err));
        OK(shoal_scanner_run(&scanner, part, buffer, buffer, done > 0, &err));
        OK(shoal_buffer_read(buffer, 0, bytes, values + done * whole.inner, &err));
        shoal_buffer_free(&buffer);
    }
    shoal_scanner_free(&scanner);
}

static void the_scans_of_a_gpu_add_up_and_may_be_cut_between_blocks(void **device)
{
    enum { MOST = 600000 };
    static double values[MOST], at_once[MOST], in_parts[MOST];
    const shoal_axis_view views[] = {{1, 500001, 1}, {7, 9001, 1}, {1, 100003, 3}, {5, 777, 9}};
    for (size_t i = 0; i < MOST; i++) values[i] = 1 + sin((double)i);
    for (const shoal_axis_view *view = views; view < views + SHOAL_LEN(views); view++) {
        memcpy(at_once, values, sizeof values);
        memcpy(in_parts, values, sizeof values);
        scan_in_parts(*device, *view, MOST, at_once);
        scan_in_parts(*device, *view, view->outer == 1 ? 3 : MOST, in_parts);
        assert_memory_equal(at_once, in_parts, sizeof values);
        for (uint64_t i = 0; i < view->outer * view->along * view->inner; i++)
            assert_near(at_once[i],
                        values[i] + (i / view->inner % view->along ? at_once[i - view->inner] : 0), 1e-8);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(channels_are_counted_apart_from_any_first_value),
        cmocka_unit_test(extremes_keep_to_the_range_and_to_finite_values),
        cmocka_unit_test(the_scans_of_a_gpu_add_up_and_may_be_cut_between_blocks)};
    return cmocka_run_group_tests(tests, open_device, close_device);
}
