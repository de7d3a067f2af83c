/* The device layer and the primitives, on whichever device a run would take. */
#include "core/numbers.h"
#include "device/program.h"
#include "on_device.h"
#include "primitives/compact.h"
#include "primitives/scan.h"

#include <stdlib.h>
#include <string.h>

static void compact_every_third(shoal_device *device, uint64_t count)
{
    shoal_error err;
    shoal_buffer *keys, *scratch;
    shoal_list kept;
    int64_t *values = calloc(count + 1, sizeof *values);
    for (uint64_t i = 0; i < count; i++) values[i] = 1 - (int64_t)(i % 3);
    OK(shoal_buffer_create(device, count * sizeof *values, values, &keys, &err));
    OK(shoal_buffer_create(device, count * sizeof *values, NULL, &kept.slots, &err));
    OK(shoal_buffer_create(device, shoal_compact_scratch_bytes(count), NULL, &scratch, &err));
    OK(shoal_compact(device, (shoal_list){NULL, count}, keys, scratch, &kept, &err));
    assert_int_equal(kept.count, shoal_divide_up(count, 3));
    OK(shoal_buffer_read(kept.slots, 0, kept.count * sizeof *values, values, &err));
    for (uint64_t i = 0; i < kept.count; i++) assert_int_equal(values[i], 3 * i);
    shoal_buffer_free(&keys);
    shoal_buffer_free(&scratch);
    shoal_buffer_free(&kept.slots);
    free(values);
}

static void compaction_keeps_order_at_every_depth_of_the_scan(void **device)
{
    const uint64_t counts[] = {0, 1, 32, 33, 1024, 1025, 40001};
    for (size_t i = 0; i < SHOAL_LEN(counts); i++) compact_every_third(*device, counts[i]);
}

static void a_failed_build_shows_its_log(void **device)
{
    static const shoal_source broken = {"broken.cl", "kernel void k(void) { no_such_name = 1; }"};
    shoal_error err;
    shoal_program *program;
    assert_int_equal(shoal_program_get(*device, (shoal_recipe){&broken}, &program, &err), SHOAL_ESYSTEM);
    assert_non_null(strstr(err.message, "CL_BUILD_PROGRAM_FAILURE"));
    assert_non_null(strstr(err.message, "no_such_name"));
}

static void programs_are_built_once_and_launches_are_checked(void **device)
{
    static const shoal_source source = {"one.cl", "kernel void k(int a) {}"};
    const shoal_launch oversized = {"k", 1, 1 << 30};
    shoal_error err;
    shoal_program *program, *again;
    OK(shoal_program_get(*device, (shoal_recipe){&source}, &program, &err));
    OK(shoal_program_get(*device, (shoal_recipe){&source}, &again, &err));
    assert_ptr_equal(program, again);
    OK(shoal_program_launch(program, oversized, &SHOAL_VALUE(int32_t, 1), 1, &err));
    assert_int_equal(shoal_program_launch(program, oversized, NULL, 0, &err), SHOAL_ESYSTEM);
    assert_non_null(strstr(err.message, "CL_INVALID_KERNEL_ARGS"));
}

static void a_mirror_carries_data_both_ways(void **device)
{
    static const shoal_source source = {"twice.cl",
                                        "kernel void k(global int *a) { a[get_global_id(0)] *= 2; }"};
    enum { COUNT = 1024 };
    shoal_error err;
    shoal_program *program;
    shoal_buffer *buffer;
    OK(shoal_program_get(*device, (shoal_recipe){&source}, &program, &err));
    OK(shoal_buffer_create_mirrored(*device, COUNT * sizeof(int32_t), &buffer, &err));
    int32_t *mirror = shoal_buffer_mirror(buffer);
    for (int32_t i = 0; i < COUNT; i++) mirror[i] = i;
    OK(shoal_buffer_write(buffer, 0, COUNT * sizeof *mirror, mirror, &err));
    OK(SHOAL_LAUNCH(program, "k", COUNT, &err, SHOAL_BUFFER(buffer)));
    OK(shoal_buffer_read(buffer, 0, COUNT * sizeof *mirror, mirror, &err));
    for (int32_t i = 0; i < COUNT; i++) assert_int_equal(mirror[i], 2 * i);
    shoal_buffer_free(&buffer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(compaction_keeps_order_at_every_depth_of_the_scan),
                                       cmocka_unit_test(a_mirror_carries_data_both_ways),
                                       cmocka_unit_test(a_failed_build_shows_its_log),
                                       cmocka_unit_test(programs_are_built_once_and_launches_are_checked)};
    return cmocka_run_group_tests(tests, open_device, close_device);
}
