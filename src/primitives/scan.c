#include "primitives/scan.h"

#include "kernel_sources.h"

enum { WORD = sizeof(uint64_t), LARGEST_GROUP = 256 };

shoal_scan_method shoal_scan_choose(bool is_gpu, shoal_axis_view whole, shoal_value_type result_type)
{
    enum { ENOUGH_COLUMNS = 16384, SHORTEST_ROW = 64 };
    shoal_scan_method method = {SHOAL_SCAN_COLUMNS, 1};
    if (!is_gpu || whole.along < SHORTEST_ROW) return method;
    if (whole.inner == 1) {
        const bool is_narrow = shoal_type(result_type)->bytes < WORD;
        /* Larger blocks wait less for each other, and narrow sums leave the registers for them. */
        const unsigned most_rounds = is_narrow && shoal_type_is_integer(result_type) ? 16 : 8;
        method = (shoal_scan_method){SHOAL_SCAN_ROWS, 0, 32, is_narrow ? 4 : 2, 1};
        while ((method.block = (uint64_t)method.group * method.pack * method.rounds) < whole.along &&
               method.group < LARGEST_GROUP)
            *(method.rounds < most_rounds ? &method.rounds : &method.group) *= 2;
    } else if (whole.outer * whole.inner < ENOUGH_COLUMNS) {
        method = (shoal_scan_method){SHOAL_SCAN_SEGMENTS, SHORTEST_ROW};
        while (method.block < 4096 && 4 * method.block * method.block < whole.along) method.block *= 2;
    }
    return method;
}

/* Unsigned, so that wrapping round is defined. */
static shoal_value_type stored_type(shoal_value_type type)
{
    if (shoal_type_is_integer(type)) shoal_type_find('u', shoal_type(type)->bytes, &type);
    return shoal_type(type)->part;
}

static shoal_status build(shoal_scanner *scanner, shoal_error *err)
{
    const shoal_scan_wish wish = scanner->wish;
    const shoal_value_type result = stored_type(wish.result_type);
    const shoal_value_type sum = !shoal_type_is_integer(result) ? SHOAL_FLOAT64
                                 : result == SHOAL_UINT64       ? result
                                                                : SHOAL_UINT32;
    const char *result_name = shoal_type(result)->opencl_name, *sum_name = shoal_type(sum)->opencl_name;
    if (wish.method.way == SHOAL_SCAN_ROWS)
        return shoal_build_for(
            scanner->device, &shoal_source_primitives_scan_rows, wish.type, &scanner->program, err,
            "-DRESULT=%s -DSUM=%s -DEXCLUSIVE=%d -DGROUP=%u -DPACK=%u -DROUNDS=%u", result_name, sum_name,
            wish.is_exclusive, wish.method.group, wish.method.pack, wish.method.rounds);
    const shoal_source *source = &shoal_source_primitives_scan_columns;
    const unsigned strip = shoal_sweep_strip(scanner->device);
    const shoal_status status = shoal_build_for(scanner->device, source, wish.type, &scanner->program, err,
                                                "-DRESULT=%s -DSUM=%s -DEXCLUSIVE=%d -DSTRIP=%u", result_name,
                                                sum_name, wish.is_exclusive, strip);
    if (status || wish.method.way == SHOAL_SCAN_COLUMNS) return status;
    return shoal_build_for(scanner->device, source, sum, &scanner->segment_program, err,
                           "-DRESULT=VALUE -DSUM=VALUE -DEXCLUSIVE=1 -DSTRIP=%u", strip);
}

static uint64_t count_scratch_bytes(shoal_scan_method method, shoal_axis_view view)
{
    const uint64_t blocks = view.outer * shoal_divide_up(view.along, method.block) * view.inner;
    return WORD * (method.way == SHOAL_SCAN_ROWS       ? 1 + 2 * blocks
                   : method.way == SHOAL_SCAN_SEGMENTS ? blocks
                                                       : 0);
}

shoal_status shoal_scanner_create(shoal_device *device, shoal_scan_wish wish, shoal_scanner *scanner,
                                  shoal_error *err)
{
    *scanner = (shoal_scanner){device, wish};
    shoal_status status = build(scanner, err);
    if (status) return status;
    status =
        SHOAL_BUFFERS_CREATE(device, err, {&scanner->ends, wish.largest.outer * wish.largest.inner * WORD},
                             {&scanner->scratch, count_scratch_bytes(wish.method, wish.largest)});
    return shoal_team_agree(shoal_device_team(device), status, err);
}

void shoal_scanner_free(shoal_scanner *scanner)
{
    SHOAL_BUFFERS_FREE(&scanner->ends, &scanner->scratch);
}

static shoal_status scan_rows(const shoal_scanner *scanner, shoal_axis_view view, const shoal_buffer *values,
                              shoal_buffer *results, bool continues, shoal_error *err)
{
    const shoal_scan_method method = scanner->wish.method;
    const uint64_t blocks = shoal_divide_up(view.along, method.block);
    const shoal_status status = shoal_buffer_fill(scanner->scratch, scanner->first_scratch * WORD,
                                                  count_scratch_bytes(method, view), 0, err);
    if (status) return status;
    return SHOAL_LAUNCH_GROUPS(scanner->program, "scan_rows", view.outer * blocks * method.group,
                               method.group, err, SHOAL_VALUE(uint64_t, view.along),
                               SHOAL_VALUE(uint32_t, (uint32_t)blocks), SHOAL_BUFFER(values),
                               SHOAL_BUFFER(results), SHOAL_BUFFER(scanner->ends),
                               SHOAL_VALUE(uint64_t, scanner->first_end), SHOAL_VALUE(int32_t, continues),
                               SHOAL_BUFFER(scanner->scratch), SHOAL_VALUE(uint64_t, scanner->first_scratch));
}

static shoal_status scan_columns(shoal_program *program, shoal_sweep sweep, const shoal_buffer *values,
                                 shoal_buffer *results, shoal_buffer *ends, uint64_t first_end,
                                 bool continues, shoal_error *err)
{
    return SHOAL_SWEEP(program, "scan_columns", sweep, err, SHOAL_BUFFER(values), SHOAL_BUFFER(results),
                       SHOAL_BUFFER(ends), SHOAL_VALUE(uint64_t, first_end), SHOAL_VALUE(int32_t, continues));
}

static shoal_status scan_segments(const shoal_scanner *scanner, shoal_axis_view view,
                                  const shoal_buffer *values, shoal_buffer *results, bool continues,
                                  shoal_error *err)
{
    const shoal_sweep within = shoal_sweep_over(scanner->device, view, 1, scanner->wish.method.block);
    const shoal_sweep between =
        shoal_sweep_over(scanner->device, (shoal_axis_view){view.outer, within.plan.segments, view.inner}, 1,
                         within.plan.segments);
    shoal_buffer *totals = scanner->scratch;
    shoal_status status = scan_columns(scanner->program, within, values, NULL, totals, 0, false, err);
    if (!status)
        status =
            scan_columns(scanner->segment_program, between, totals, totals, scanner->ends, 0, continues, err);
    return status ? status : scan_columns(scanner->program, within, values, results, totals, 0, true, err);
}

shoal_status shoal_scanner_run(shoal_scanner *scanner, shoal_axis_view view, const shoal_buffer *values,
                               shoal_buffer *results, bool continues, shoal_error *err)
{
    switch (scanner->wish.method.way) {
    case SHOAL_SCAN_ROWS: return scan_rows(scanner, view, values, results, continues, err);
    case SHOAL_SCAN_SEGMENTS: return scan_segments(scanner, view, values, results, continues, err);
    default:
        return scan_columns(scanner->program, shoal_sweep_over(scanner->device, view, 1, view.along), values,
                            results, scanner->ends, scanner->first_end, continues, err);
    }
}

/* One method for every count, so that one program serves. */
static shoal_scan_method method_for_counts(bool is_gpu)
{
    return shoal_scan_choose(is_gpu, (shoal_axis_view){1, UINT64_MAX, 1}, SHOAL_UINT64);
}

uint64_t shoal_scan_bytes(uint64_t count)
{
    return (count + 1) * WORD + count_scratch_bytes(method_for_counts(true), (shoal_axis_view){1, count, 1});
}

shoal_status shoal_scan_exclusive(shoal_device *device, shoal_buffer *values, uint64_t count, uint64_t *total,
                                  shoal_error *err)
{
    const shoal_scan_wish wish = {SHOAL_UINT64, SHOAL_UINT64, true,
                                  method_for_counts(shoal_device_get_traits(device)->is_gpu)};
    shoal_scanner scanner = {
        device, wish, .ends = values, .scratch = values, .first_end = count, .first_scratch = count + 1};
    shoal_status status = build(&scanner, err);
    if (status) return status;
    status = count > 0
                 ? shoal_scanner_run(&scanner, (shoal_axis_view){1, count, 1}, values, values, false, err)
                 : shoal_buffer_fill(values, 0, WORD, 0, err);
    if (!status && total) status = shoal_buffer_read(values, count * WORD, WORD, total, err);
    return shoal_team_agree(shoal_device_team(device), status, err);
}
