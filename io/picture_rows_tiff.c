#include "core/tasks.h"
#include "io/picture_tiff.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static float sample_as_float(const shoal_tiff_state *own, const void *sample)
{
    if (own->format == SAMPLEFORMAT_IEEEFP) return (float)*(const double *)sample;
    if (own->format == SAMPLEFORMAT_UINT) return (float)*(const uint32_t *)sample;
    return (float)(own->bits == 8    ? *(const int8_t *)sample
                   : own->bits == 16 ? *(const int16_t *)sample
                                     : *(const int32_t *)sample);
}

static void place_row(const shoal_tiff_state *own, const shoal_picture *shape, const char *from,
                      size_t columns, char *to)
{
    const size_t channels = (size_t)shape->channels, kept = shoal_min(own->piece_samples, channels);
    const size_t from_step = own->piece_samples * own->sample_bytes, to_step = channels * shape->type;
    if (!own->is_converted && !shoal_tiff_has_picture_type(own)) {
        for (size_t x = 0; x < columns; x++)
            for (size_t c = 0; c < kept; c++)
                ((float *)(void *)to)[x * channels + c] =
                    sample_as_float(own, from + x * from_step + c * own->sample_bytes);
    } else if (from_step == to_step) {
        memcpy(to, from, columns * to_step);
    } else {
        for (size_t byte = 0; byte < kept * shape->type; byte++)
            for (size_t x = 0; x < columns; x++) to[x * to_step + byte] = from[x * from_step + byte];
    }
}

static bool convert_piece(const shoal_tiff_state *own, shoal_tiff_worker *w, uint32_t x, uint32_t y,
                          uint32_t columns, uint32_t rows)
{
    TIFFRGBAImage image;
    if (!TIFFRGBAImageBegin(&image, w->tiff, 1, w->cause)) return false;
    image.req_orientation = image.orientation;
    image.col_offset = (int)x;
    image.row_offset = (int)y;
    uint32_t *packed = (uint32_t *)(void *)w->piece;
    const bool is_sound = TIFFRGBAImageGet(&image, packed, columns, rows);
    TIFFRGBAImageEnd(&image);
    if (TIFFIsBigEndian(w->tiff) != TIFFIsByteSwapped(w->tiff)) /* the host is big-endian */
        TIFFSwabArrayOfLong(packed, (tmsize_t)own->piece_width * rows);
    return is_sound;
}

typedef struct {
    const shoal_picture_reader *reader;
    shoal_range rows; /* whole bands */
    char *to;
    uint64_t across, pieces, shares;
} reading;

static bool decode_piece(const reading *r, shoal_tiff_worker *w, uint64_t piece)
{
    const shoal_tiff_state *own = r->reader->state;
    const shoal_picture *shape = &r->reader->shape;
    const uint32_t x = (uint32_t)(piece % r->across) * own->piece_width,
                   down = (uint32_t)(piece / r->across) * own->piece_height;
    const uint32_t y = (uint32_t)r->rows.first + down,
                   rows = (uint32_t)shoal_min(own->piece_height, r->rows.count - down);
    const uint32_t columns = (uint32_t)shoal_min(own->piece_width, (uint32_t)shape->width - x);
    const size_t pitch =
        (own->is_converted ? columns : own->piece_width) * own->piece_samples * own->sample_bytes;
    for (size_t plane = 0; plane < (size_t)shape->channels; plane += own->piece_samples) {
        const bool is_sound =
            own->is_converted ? convert_piece(own, w, x, y, columns, rows)
            : TIFFIsTiled(w->tiff)
                ? TIFFReadTile(w->tiff, w->piece, x, y, 0, (uint16_t)plane) > 0
                : TIFFReadEncodedStrip(w->tiff, TIFFComputeStrip(w->tiff, y, (uint16_t)plane), w->piece, -1) >
                      0;
        if (!is_sound) return false;
        char *corner = r->to + down * shoal_picture_row_bytes(shape) +
                       (x * (size_t)shape->channels + plane) * shape->type;
        for (size_t row = 0; row < rows; row++)
            place_row(own, shape, w->piece + row * pitch, columns,
                      corner + row * shoal_picture_row_bytes(shape));
    }
    return true;
}

static shoal_status decode_share(void *context, size_t share, shoal_error *err)
{
    const reading *r = context;
    shoal_tiff_state *own = r->reader->state;
    shoal_tiff_worker *w = &own->workers[share];
    const shoal_status status = w->tiff ? SHOAL_OK : shoal_tiff_open_worker(r->reader, w, err);
    if (status) return status;
    if (!w->piece)
        w->piece =
            calloc((size_t)own->piece_width * own->piece_height, own->piece_samples * own->sample_bytes);
    if (!w->piece) return SHOAL_NO_MEMORY(err, "a strip or tile");
    for (uint64_t piece = r->pieces * share / r->shares; piece < r->pieces * (share + 1) / r->shares; piece++)
        if (!decode_piece(r, w, piece)) return shoal_picture_refuse("TIFF", w->cause, err);
    return SHOAL_OK;
}

static shoal_status decode_bands(const shoal_picture_reader *reader, shoal_range rows, char *to,
                                 shoal_error *err)
{
    const shoal_tiff_state *own = reader->state;
    reading r = {reader, rows, to, shoal_divide_up((uint64_t)reader->shape.width, own->piece_width)};
    r.pieces = r.across * shoal_divide_up(rows.count, own->piece_height);
    r.shares = shoal_min(r.pieces, own->worker_count);
    return shoal_tasks_run(decode_share, &r, r.shares, err);
}

/* Reads the first of the rows and as many more as come cheaply with it, and says how many that was. */
static shoal_status read_some(shoal_picture_reader *reader, shoal_range *rows, char *to, shoal_error *err)
{
    shoal_tiff_state *own = reader->state;
    shoal_tiff_worker *first = own->workers;
    const uint64_t row_bytes = shoal_picture_row_bytes(&reader->shape),
                   height = (uint64_t)reader->shape.height;
    const uint64_t within = rows->first % own->piece_height;
    const shoal_range band = {rows->first - within,
                              shoal_min(own->piece_height, height - (rows->first - within))};
    if (reader->is_sequential) {
        rows->count = 1;
        return TIFFReadScanline(first->tiff, to, (uint32_t)rows->first, 0) > 0
                   ? SHOAL_OK
                   : shoal_picture_refuse("TIFF", first->cause, err);
    }
    if (!own->is_direct && within == 0 && rows->count >= band.count) {
        if (rows->first + rows->count < height) rows->count -= rows->count % own->piece_height;
        return decode_bands(reader, *rows, to, err);
    }
    *rows = shoal_overlap(*rows, band);
    if (own->is_direct) {
        const uint32_t strip = (uint32_t)(rows->first / own->piece_height);
        if (TIFFGetStrileByteCount(first->tiff, strip) < band.count * row_bytes)
            return shoal_picture_refuse("TIFF", "a strip is shorter than its rows", err);
        const uint64_t offset = TIFFGetStrileOffset(first->tiff, strip) + within * row_bytes;
        return shoal_file_read_at(fileno(reader->stream), offset, rows->count * row_bytes, to)
                   ? SHOAL_OK
                   : shoal_picture_refuse("TIFF", strerror(errno), err);
    }
    if (own->band_rows.count == 0 || own->band_rows.first != band.first) {
        if (!own->band && !(own->band = malloc(shoal_min(own->piece_height, height) * row_bytes)))
            return SHOAL_NO_MEMORY(err, "a row of strips or tiles");
        own->band_rows = band;
        const shoal_status status = decode_bands(reader, band, own->band, err);
        if (status) return status;
    }
    memcpy(to, own->band + within * row_bytes, rows->count * row_bytes);
    return SHOAL_OK;
}

shoal_status shoal_tiff_read_rows(shoal_picture_reader *reader, shoal_range rows, char *to, shoal_error *err)
{
    shoal_status status = SHOAL_OK;
    for (uint64_t done = 0; !status && done < rows.count;) {
        shoal_range some = {rows.first + done, rows.count - done};
        status = read_some(reader, &some, to + done * shoal_picture_row_bytes(&reader->shape), err);
        done += some.count;
    }
    return status;
}
