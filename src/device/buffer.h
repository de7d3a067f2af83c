/* Memory on a device. All Local. Offsets and sizes are in bytes, and a size may be 0. */
#ifndef SHOAL_BUFFER_H
#define SHOAL_BUFFER_H

#include "device/device.h"

typedef struct shoal_buffer shoal_buffer;

/* Refuses a job, with the memory that it needs, unless total more bytes fit this rank's budget and its
 * largest buffer fits the device. what is the subject of the message: "1000 particles". */
shoal_status shoal_buffer_check_room(const shoal_device *device, double total, double largest,
                                     const char *what, shoal_error *err);

/* Holds a copy of contents, or zeros if that is NULL. The caller frees it. */
shoal_status shoal_buffer_create(shoal_device *device, uint64_t size, const void *contents,
                                 shoal_buffer **out, shoal_error *err);
/* The same, with undefined contents and a mirror: host memory of the same size, through which to write and
 * read it fastest. For a GPU that is pinned. For a CPU it is the buffer itself, so a write or a read from
 * offset 0 copies nothing, and the host must leave the mirror alone while a kernel may use the buffer. */
shoal_status shoal_buffer_create_mirrored(shoal_device *device, uint64_t size, shoal_buffer **out,
                                          shoal_error *err);
void *shoal_buffer_mirror(const shoal_buffer *buffer);
/* Accepts a NULL handle and leaves one behind. */
void shoal_buffer_free(shoal_buffer **handle);

typedef struct {
    shoal_buffer **handle;
    uint64_t size;
} shoal_buffer_wish;

/* Creates, as zeros, those of the buffers whose handles are NULL. After a failure the caller frees the rest.
 */
shoal_status shoal_buffers_create(shoal_device *device, const shoal_buffer_wish *wishes, size_t count,
                                  shoal_error *err);
void shoal_buffers_free(shoal_buffer **const *handles, size_t count);

#define SHOAL_BUFFERS_CREATE(device, err, ...)                                                               \
    shoal_buffers_create(device, (shoal_buffer_wish[]){__VA_ARGS__},                                         \
                         sizeof((shoal_buffer_wish[]){__VA_ARGS__}) / sizeof(shoal_buffer_wish), err)
#define SHOAL_BUFFERS_FREE(...)                                                                              \
    shoal_buffers_free((shoal_buffer **[]){__VA_ARGS__},                                                     \
                       sizeof((shoal_buffer **[]){__VA_ARGS__}) / sizeof(shoal_buffer **))

/* Both block: the host's memory is ready, or free to reuse, when they return. */
shoal_status shoal_buffer_read(const shoal_buffer *buffer, uint64_t offset, uint64_t size, void *to,
                               shoal_error *err);
shoal_status shoal_buffer_write(shoal_buffer *buffer, uint64_t offset, uint64_t size, const void *from,
                                shoal_error *err);

/* Repeats an 8-byte word. */
shoal_status shoal_buffer_fill(shoal_buffer *buffer, uint64_t offset, uint64_t size, uint64_t word,
                               shoal_error *err);
/* Within one buffer the two stretches must not overlap. */
shoal_status shoal_buffer_copy(shoal_buffer *to, uint64_t to_offset, const shoal_buffer *from,
                               uint64_t from_offset, uint64_t size, shoal_error *err);

#endif
