#include "io/raw_array.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
    for (uint64_t done = 0; done < size;) {
        const ssize_t got = pread(file, to + done, size - done, (off_t)(offset + done));
        if (got <= 0)
            return SHOAL_FAIL(err, SHOAL_EINPUT, "cannot read all of its data: %s",
                              got ? strerror(errno) : "it has shrunk");
        done += (uint64_t)got;
    }
    return SHOAL_OK;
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

/* Inlined for each size, so that the copy is one instruction. Square pieces stay in the cache. */
static inline void transpose(char *to, uint64_t to_pitch, const char *from, uint64_t from_pitch,
                             uint64_t rows, uint64_t columns, size_t size)
{
    enum { SIDE = 16 };
    for (uint64_t top = 0; top < rows; top += SIDE)
        for (uint64_t left = 0; left < columns; left += SIDE)
            for (uint64_t row = top; row < shoal_min(rows, top + SIDE); row++)
                for (uint64_t column = left; column < shoal_min(columns, left + SIDE); column++)
                    memcpy(to + (row * to_pitch + column) * size, from + (column * from_pitch + row) * size,
                           size);
}

static void reverse_axes(const shoal_shape *shape, const char *from, char *to)
{
    const size_t size = shoal_type(shape->type)->bytes;
    const uint64_t rows = shape->lengths[0], columns = shape->lengths[shape->axes - 1];
    const uint64_t second = shape->axes > 2 ? shape->lengths[1] : 1,
                   third = shape->axes > 3 ? shape->lengths[2] : 1;
    const uint64_t planes = second * third;
    for (uint64_t plane = 0; plane < planes; plane++) {
        char *target = to + plane * columns * size;
        const char *source = from + (plane % third * second + plane / third) * rows * size;
        switch (size) {
        case 4: transpose(target, planes * columns, source, planes * rows, rows, columns, 4); break;
        case 8: transpose(target, planes * columns, source, planes * rows, rows, columns, 8); break;
        default: transpose(target, planes * columns, source, planes * rows, rows, columns, size);
        }
    }
}

static shoal_status read_fortran(const shoal_raw_array *raw, shoal_slab slab, void *values, shoal_error *err)
{
    const shoal_shape part = shoal_slab_shape(&raw->shape, slab);
    shoal_raw_array stored = *raw;
    shoal_slab reversed = slab;
    for (size_t axis = 0; axis < part.axes; axis++) {
        stored.shape.lengths[axis] = raw->shape.lengths[part.axes - 1 - axis];
        reversed.along[axis] = slab.along[part.axes - 1 - axis];
    }
    char *as_stored = malloc(shoal_shape_bytes(&part) + 1);
    const shoal_status status =
        as_stored ? read_runs(&stored, reversed, as_stored, err) : SHOAL_NO_MEMORY(err, "an array");
    if (!status) reverse_axes(&part, as_stored, values);
    free(as_stored);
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

shoal_status shoal_raw_array_read(const shoal_raw_array *raw, shoal_slab slab, void *values, shoal_error *err)
{
    const shoal_shape part = shoal_slab_shape(&raw->shape, slab);
    const shoal_status status = raw->is_fortran_order && part.axes > 1 ? read_fortran(raw, slab, values, err)
                                                                       : read_runs(raw, slab, values, err);
    if (!status && raw->is_swapped) swap_bytes(&part, values);
    return status;
}

shoal_status shoal_raw_array_write(const shoal_raw_array *raw, shoal_slab slab, const void *values,
                                   shoal_error *err)
{
    const runs all = find_runs(raw, slab);
    for (uint64_t run = 0; run < all.count; run++) {
        const uint64_t offset = run_offset(&all, run);
        for (uint64_t done = 0; done < all.bytes;) {
            const ssize_t put = pwrite(raw->file, (const char *)values + run * all.bytes + done,
                                       all.bytes - done, (off_t)(offset + done));
            if (put < 0) return SHOAL_FAIL(err, SHOAL_ESYSTEM, "cannot write it: %s", strerror(errno));
            done += (uint64_t)put;
        }
        /* The disk works while we do, and the final sync finds little left. */
        if (all.bytes >= EAGER_WRITE_BYTES)
            sync_file_range(raw->file, (off_t)offset, (off_t)all.bytes, SYNC_FILE_RANGE_WRITE);
    }
    return SHOAL_OK;
}
