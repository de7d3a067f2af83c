#include "io/picture_png_inflater.h"

#include "core/tasks.h"
#include "io/picture_formats.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    STREAM_HEAD = 2,
    STREAM_TAIL = 4,
    BLOCK_HEAD = 5,
    BLOCK = UINT16_MAX,
    BLOCKS_A_BATCH = 32,
    CHUNK = 1 << 20,
    JOINT = 12
};

/* Between two chunks lie a checksum, a length and a name. */
typedef struct {
    uint32_t checksum, length;
    char name[4];
} joint;

typedef struct {
    unsigned char bytes[STREAM_HEAD + BLOCKS_A_BATCH * (BLOCK_HEAD + BLOCK) + STREAM_TAIL];
    size_t size;
} batch;

struct shoal_png_inflater {
    /* The thread's. */
    FILE *stream;
    z_stream zlib;
    unsigned char input[1 << 16];
    uint32_t unread, checksum; /* of the file's current chunk */
    uint32_t last_word; /* that was inflated: in the end, the stream's checksum, which is left to libpng */
    bool is_ended;
    /* The reader's, which takes one batch while the thread fills the other. */
    shoal_tasks *tasks;
    batch batches[2];
    size_t turn, taken, chunk_left, joint_left;
};

static uint32_t start_checksum(void)
{
    return (uint32_t)crc32(0, (const Bytef *)"IDAT", 4);
}

/* A chunk's checksum is tested as soon as its last bytes are read. Returns NULL, or what is wrong. */
static const char *refill(shoal_png_inflater *own)
{
    z_stream *zlib = &own->zlib;
    if (own->unread == UINT32_MAX) return "its pixels end too soon";
    zlib->next_in = own->input;
    zlib->avail_in = (uInt)shoal_min(own->unread, sizeof own->input);
    if (fread(own->input, 1, zlib->avail_in, own->stream) != zlib->avail_in) return "it ends too soon";
    own->checksum = (uint32_t)crc32(own->checksum, own->input, zlib->avail_in);
    if ((own->unread -= zlib->avail_in) > 0) return NULL;
    joint next = {0};
    if (fread(&next, 1, JOINT, own->stream) < sizeof next.checksum) return "it ends too soon";
    if (be32toh(next.checksum) != own->checksum) return "a chunk fails its checksum";
    own->unread = memcmp(next.name, "IDAT", 4) == 0 ? be32toh(next.length) : UINT32_MAX;
    own->checksum = start_checksum();
    return NULL;
}

/* With the stream's head before the first block, and its checksum after the last. */
static shoal_status fill(void *context, size_t index, shoal_error *err)
{
    shoal_png_inflater *own = context;
    z_stream *zlib = &own->zlib;
    batch *to = &own->batches[!own->turn];
    (void)index;

    memcpy(to->bytes, (unsigned char[]){0x78, 0x01}, STREAM_HEAD);
    to->size = zlib->total_in == 0 ? STREAM_HEAD : 0;
    for (int block = 0; block < BLOCKS_A_BATCH && !own->is_ended; block++) {
        unsigned char *head = to->bytes + to->size;
        zlib->next_out = head + BLOCK_HEAD;
        for (zlib->avail_out = BLOCK; zlib->avail_out > 0 && !own->is_ended;) {
            const uInt offered = zlib->avail_in;
            const int outcome = inflate(zlib, Z_NO_FLUSH);
            for (const Bytef *byte = zlib->next_in - shoal_min(offered - zlib->avail_in, STREAM_TAIL);
                 byte < zlib->next_in; byte++)
                own->last_word = own->last_word << 8 | *byte;
            own->is_ended = outcome == Z_STREAM_END;
            const char *problem = outcome == Z_BUF_ERROR             ? refill(own)
                                  : outcome == Z_OK || own->is_ended ? NULL
                                                                     : "its compressed pixels are damaged";
            if (problem) return shoal_picture_refuse("PNG", problem, err);
        }
        const uint16_t size = (uint16_t)(BLOCK - zlib->avail_out);
        head[0] = own->is_ended;
        memcpy(head + 1, (uint16_t[]){htole16(size), htole16((uint16_t)~size)}, 4);
        to->size += BLOCK_HEAD + size;
    }
    memcpy(to->bytes + to->size, &(uint32_t){htobe32(own->last_word)}, STREAM_TAIL);
    to->size += own->is_ended ? STREAM_TAIL : 0;
    return SHOAL_OK;
}

shoal_status shoal_png_inflater_start(FILE *stream, shoal_png_inflater **out, shoal_error *err)
{
    shoal_png_inflater *own = *out = calloc(1, sizeof *own);
    if (!own || inflateInit(&own->zlib) != Z_OK) return SHOAL_NO_MEMORY(err, "a PNG decoder");
    uint32_t length = 0;
    shoal_file_read_at(fileno(stream), (uint64_t)ftello(stream) - 8, sizeof length, &length);
    inflateValidate(&own->zlib, false);
    own->zlib.next_in = own->input;
    own->stream = stream;
    own->chunk_left = own->unread = be32toh(length);
    own->joint_left = JOINT;
    own->checksum = start_checksum();
    return shoal_tasks_start(fill, own, 1, &own->tasks, err);
}

static shoal_status take_batch(shoal_png_inflater *own, shoal_error *err)
{
    const shoal_status status = shoal_tasks_finish(&own->tasks, err);
    if (status) return status;
    own->turn = !own->turn;
    own->taken = 0;
    return own->is_ended ? SHOAL_OK : shoal_tasks_start(fill, own, 1, &own->tasks, err);
}

shoal_status shoal_png_inflater_read(shoal_png_inflater *own, unsigned char *to, size_t size,
                                     shoal_error *err)
{
    const joint between = {0, htobe32(CHUNK), {'I', 'D', 'A', 'T'}};
    shoal_status status = SHOAL_OK;
    for (size_t count; !status && size > 0; size -= count, to += count) {
        const batch *from = &own->batches[own->turn];
        if (own->chunk_left == 0) {
            count = shoal_min(size, own->joint_left);
            memcpy(to, (const char *)&between + JOINT - own->joint_left, count);
            if ((own->joint_left -= count) > 0) continue;
            own->chunk_left = CHUNK;
            own->joint_left = JOINT;
            continue;
        }
        count = shoal_min(size, own->chunk_left);
        if (own->taken < from->size) {
            count = shoal_min(count, from->size - own->taken);
            memcpy(to, from->bytes + own->taken, count);
            own->taken += count;
        } else if (own->tasks) {
            count = 0;
            status = take_batch(own, err);
        } else {
            memset(to, 0, count); /* the rest of the last chunk */
        }
        own->chunk_left -= count;
    }
    return status;
}

void shoal_png_inflater_free(shoal_png_inflater *inflater)
{
    shoal_error ignored;
    if (!inflater) return;
    shoal_tasks_finish(&inflater->tasks, &ignored);
    inflateEnd(&inflater->zlib);
    free(inflater);
}
