#include "io/raw_array.h"

#include "io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A system call costs about as much as copying a gap of this size. */
enum { SMALL_GAP_BYTES = 4096, SIEVE_BYTES = 1 << 18, EAGER_WRITE_BYTES = 1 << 18 };

shoal_status shoal_raw_array_check(const shoal_raw_array *raw, shoal_error *err)
{
    struct stat file = {0};
    double claimed = (double)shoal_type(raw->shape.type)->bytes;
    for (size_t axis = 0; axis < raw->shape.axes; axis++) claimed *= (double)raw->shape.lengths[axis];
    fstat(raw->file, &file);
    const double present = (double)file.st_size - (double)raw->offset;
    if (claimed <= present) return shoal_shape_check(&raw->shape, err);
    return SHOAL_FAIL(
        err, SHOAL_EINPUT,
        "it is truncated: its header claims the shape %s, or %.0f bytes of data, and it has %.0f",
        shoal_label_shape(&raw->shape).text, claimed, present);
}

/* The stretches of the file that a slab covers. They differ along the axes before the first whole one. */
typedef struct {
    const shoal_raw_array *raw;
    shoal_slab slab;
    size_t outer_axes;
    uint64_t count, bytes;
} runs;

static runs find_runs(const shoal_raw_array *raw, shoal_slab slab)
{
    const shoal_shape part = shoal_slab_shape(&raw->shape, slab);
    runs found = {raw, slab, part.axes, .bytes = shoal_type(part.type)->bytes};
    for (bool is_whole = true; is_whole && found.outer_axes > 0;) {
        const size_t axis = --found.outer_axes;
        found.bytes *= part.lengths[axis];
        is_whole = part.lengths[axis] == raw->shape.lengths[axis];
    }
    found.count = found.bytes ? shoal_shape_bytes(&part) / found.bytes : 0;
    return found;
}

static uint64_t run_offset(const runs *all, uint64_t run)
{
    const shoal_shape *shape = &all->raw->shape;
    uint64_t offset = all->raw->offset, stride = shoal_type(shape->type)->bytes;
    for (size_t axis = shape->axes; axis-- > 0; stride *= shape->lengths[axis]) {
        const shoal_range along = all->slab.along[axis];
        offset += stride * (along.first + (axis < all->outer_axes ? run % along.count : 0));
        if (axis < all->outer_axes) run /= along.count;
    }
    return offset;
}

static shoal_status read_bytes(int file, uint64_t offset, uint64_t size, char *to, shoal_error *err)
{
    if (shoal_file_read_at(file, offset, size, to)) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "cannot read all of its data: %s", strerror(errno));
}

static shoal_status read_runs(const shoal_raw_array *raw, shoal_slab slab, char *to, shoal_error *err)
{
    const runs all = find_runs(raw, slab);
    const uint64_t pitch = all.count > 1 ? run_offset(&all, 1) - run_offset(&all, 0) : SIEVE_BYTES;
    const bool is_dense = pitch <= SMALL_GAP_BYTES;
    char *sieve = is_dense ? malloc(SIEVE_BYTES) : NULL;
    shoal_status status = sieve || !is_dense ? SHOAL_OK : SHOAL_NO_MEMORY(err, "an array");
    shoal_range held = {0};
    for (uint64_t run = 0; !status && run < all.count; run++, to += all.bytes) {
        const uint64_t offset = run_offset(&all, run);
        if (!is_dense) {
            status = read_bytes(raw->file, offset, all.bytes, to, err);
            continue;
        }
        if (offset + all.bytes > held.first + held.count) {
            held = (shoal_range){
                offset, shoal_min(SIEVE_BYTES, run_offset(&all, all.count - 1) + all.bytes - offset)};
            status = read_bytes(raw->file, held.first, held.count, sieve, err);
        }
        memcpy(to, sieve + (offset - held.first), all.bytes);
    }
    free(sieve);
    return status;
}

static void swap_bytes(const shoal_shape *shape, void *values)
{
    const size_t size = shoal_type(shoal_type(shape->type)->part)->bytes;
    const uint64_t count = shoal_shape_bytes(shape) / size;
    for (uint16_t *next = values; size == 2 && next < (uint16_t *)values + count; next++)
        *next = __builtin_bswap16(*next);
    for (uint32_t *next = values; size == 4 && next < (uint32_t *)values + count; next++)
        *next = __builtin_bswap32(*next);
    for (uint64_t *next = values; size == 8 && next < (uint64_t *)values + count; next++)
        *next = __builtin_bswap64(*next);
}

static shoal_status read_stored(const shoal_slab_source *stored, shoal_slab slab, void *values,
                                shoal_error *err)
{
    shoal_raw_array raw = *(const shoal_raw_array *)stored->context;
    const shoal_shape part = shoal_slab_shape(&stored->shape, slab);
    raw.shape = stored->shape;
    const shoal_status status = read_runs(&raw, slab, values, err);
    if (!status && raw.is_swapped) swap_bytes(&part, values);
    return status;
}

shoal_slab_source shoal_raw_array_as_stored(const shoal_raw_array *raw)
{
    shoal_slab_source stored = {raw->shape, read_stored, raw};
    if (raw->is_fortran_order) stored.shape = shoal_source_transposed(&stored).shape;
    return stored;
}

shoal_status shoal_raw_array_read(const shoal_raw_array *raw, shoal_slab slab, void *values, shoal_error *err)
{
    const shoal_slab_source stored = shoal_raw_array_as_stored(raw);
    const shoal_slab_source seen = raw->is_fortran_order ? shoal_source_transposed(&stored) : stored;
    return shoal_source_read(&seen, slab, values, err);
}

shoal_status shoal_raw_array_write(const shoal_raw_array *raw, shoal_slab slab, const void *values,
                                   shoal_error *err)
{
    const runs all = find_runs(raw, slab);
    for (uint64_t run = 0; run < all.count; run++) {
        const uint64_t offset = run_offset(&all, run);
        if (!shoal_file_write_at(raw->file, offset, all.bytes, (const char *)values + run * all.bytes))
            return SHOAL_FAIL(err, SHOAL_ESYSTEM, "cannot write it: %s", strerror(errno));
        /* The disk works while we do, and the final sync finds little left. */
        if (all.bytes >= EAGER_WRITE_BYTES)
            sync_file_range(raw->file, (off_t)offset, (off_t)all.bytes, SYNC_FILE_RANGE_WRITE);
    }
    return SHOAL_OK;
}
