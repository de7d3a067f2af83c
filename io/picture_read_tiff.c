#include "core/tasks.h"
#include "io/picture_formats.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <tiffio.h>

enum { MOST_WORKERS = 16, LARGEST_STRIP = 1 << 26 };

/* The library's handles serve one thread each. */
typedef struct {
    TIFF *tiff;
    char cause[1024]; /* its last complaint */
    char *piece;
} worker;

/* A piece is a strip or a tile, and holds every sample of its pixels or only one. A band is a row of pieces.
 */
typedef struct {
    worker workers[MOST_WORKERS];
    size_t worker_count;
    uint16_t bits, samples, format, photometric, planes;
    uint32_t piece_width, piece_height;
    size_t piece_samples, sample_bytes; /* once decoded */
    bool is_converted; /* palettes, single bits, YCbCr and the like, which become 8-bit colours */
    bool is_direct;    /* the file holds the rows as they are wanted */
    char *band;
    shoal_range band_rows;
} decoder;

__attribute__((format(printf, 4, 0))) static int note_cause(TIFF *tiff, void *cause, const char *module,
                                                            const char *format, va_list args)
{
    (void)tiff, (void)module;
    if (cause) vsnprintf(cause, sizeof((worker){0}).cause, format, args);
    return 1;
}

static shoal_status open_worker(const shoal_picture_reader *reader, worker *w, shoal_error *err)
{
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options) return SHOAL_NO_MEMORY(err, "a TIFF decoder");
    TIFFOpenOptionsSetErrorHandlerExtR(options, note_cause, w->cause);
    TIFFOpenOptionsSetWarningHandlerExtR(options, note_cause, NULL);
    w->tiff = TIFFOpenExt(reader->path.text, "rm", options);
    TIFFOpenOptionsFree(options);
    return w->tiff ? SHOAL_OK : shoal_picture_refuse("TIFF", w->cause, err);
}

static shoal_picture describe(TIFF *tiff, decoder *own)
{
    uint32_t width = 0, height = 0;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &own->bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &own->samples);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &own->format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &own->planes);
    if (!TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &own->photometric))
        own->photometric = own->samples < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB;
    if (!TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &own->piece_width)) own->piece_width = width;
    if (!TIFFGetField(tiff, TIFFTAG_TILELENGTH, &own->piece_height)) {
        TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &own->piece_height);
        own->piece_height = (uint32_t)shoal_min(own->piece_height, height);
    }
    /* GIS tools label three bands of colour as grey. */
    const bool is_grey =
        own->photometric == PHOTOMETRIC_MINISBLACK || own->photometric == PHOTOMETRIC_MINISWHITE;
    return (shoal_picture){(int)shoal_min(width, INT32_MAX), (int)shoal_min(height, INT32_MAX),
                           is_grey && own->samples < 3 ? 1 : 3, SHOAL_SAMPLE_UINT8};
}

static bool has_picture_type(const decoder *own)
{
    if (own->format == SAMPLEFORMAT_IEEEFP) return own->bits == 32;
    return own->format == SAMPLEFORMAT_UINT && (own->bits == 8 || own->bits == 16);
}

static bool can_become_float(const decoder *own)
{
    if (own->format == SAMPLEFORMAT_IEEEFP) return own->bits == 64;
    return (own->format == SAMPLEFORMAT_INT || own->format == SAMPLEFORMAT_UINT) &&
           (own->bits == 8 || own->bits == 16 || own->bits == 32);
}

static bool has_plain_alpha(TIFF *tiff, const decoder *own, int colours)
{
    uint16_t count = 0, *kinds = NULL;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    const int place = colours - (own->samples - count);
    return place >= 0 && place < count && kinds[place] == EXTRASAMPLE_UNASSALPHA;
}

static shoal_status choose_samples(shoal_picture_reader *reader, shoal_error *err)
{
    decoder *own = reader->state;
    worker *first = own->workers;
    shoal_picture *shape = &reader->shape;
    const bool is_data = reader->purpose == SHOAL_AS_DATA;
    const bool has_plain_colours = own->photometric == PHOTOMETRIC_MINISBLACK ||
                                   (own->photometric == PHOTOMETRIC_RGB && own->samples >= 3);
    own->is_converted = !has_plain_colours || !(has_picture_type(own) || (is_data && can_become_float(own)));
    own->sample_bytes = own->is_converted ? 1 : own->bits / 8U;
    own->piece_samples = own->is_converted ? 4 : own->planes == PLANARCONFIG_SEPARATE ? 1 : own->samples;
    if (!own->is_converted) {
        shape->type = has_picture_type(own) ? (shoal_sample_type)own->sample_bytes : SHOAL_SAMPLE_FLOAT;
        shape->channels += has_plain_alpha(first->tiff, own, shape->channels);
        shape->is_bands = is_data && shape->channels != own->samples;
        if (is_data) shape->channels = own->samples;
    } else if (own->format != SAMPLEFORMAT_UINT || own->bits > 8 ||
               !TIFFRGBAImageOK(first->tiff, first->cause)) {
        return SHOAL_FAIL(
            err, SHOAL_EINPUT,
            "its kind of %u-bit samples is not supported; save it as grey or RGB, with unsigned "
            "samples of 8 or 16 bits or with 32-bit floats",
            own->bits);
    }
    return SHOAL_OK;
}

static shoal_status check_pieces(const shoal_picture_reader *reader, shoal_error *err)
{
    const decoder *own = reader->state;
    TIFF *tiff = own->workers->tiff;
    const shoal_picture *shape = &reader->shape;
    const double bytes = (double)shape->width * shape->height * own->samples * own->bits / 8;
    const bool may_be_subsampled = own->photometric == PHOTOMETRIC_YCBCR;
    shoal_status status =
        shoal_picture_check_claim(reader, reader->is_compressed || may_be_subsampled ? 0 : bytes, err);
    const uint32_t count = TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    for (uint32_t i = 0; !status && i < count; i++) {
        const uint64_t offset = TIFFGetStrileOffset(tiff, i), size = TIFFGetStrileByteCount(tiff, i);
        if (offset == 0 || size == 0)
            return SHOAL_FAIL(err, SHOAL_EINPUT,
                              "its header claims %d by %d pixels, but strip or tile %" PRIu32 " of %" PRIu32
                              " is missing; save it again, and not as a sparse file",
                              shape->width, shape->height, i, count);
        status = shoal_picture_check_claim(reader, (double)offset + (double)size, err);
    }
    const double piece_bytes =
        (double)own->piece_width * own->piece_height * (double)(own->piece_samples * own->sample_bytes);
    const bool is_held_whole = !own->is_direct && !reader->is_sequential;
    if (status || (piece_bytes > 0 && (!is_held_whole || piece_bytes <= UINT32_MAX))) return status;
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "its strips or tiles of %" PRIu32 " by %" PRIu32
                      " pixels are empty or pass 4 GiB; save it with smaller ones",
                      own->piece_width, own->piece_height);
}

/* Later pages that are smaller, or masks, only describe the first. */
static shoal_status refuse_stack(const shoal_picture_reader *reader, shoal_error *err)
{
    worker other = {0};
    const shoal_status status = open_worker(reader, &other, err);
    if (status) return status;
    uint32_t kind = 0, width = 0;
    if (TIFFReadDirectory(other.tiff)) {
        TIFFGetField(other.tiff, TIFFTAG_SUBFILETYPE, &kind);
        TIFFGetField(other.tiff, TIFFTAG_IMAGEWIDTH, &width);
    }
    TIFFClose(other.tiff);
    if (width < (uint32_t)reader->shape.width || kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK))
        return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "it is a stack of pages; split them into a folder, as tiffsplit does");
}

static shoal_status open_tiff(shoal_picture_reader *reader, shoal_error *err)
{
    decoder *own = reader->state;
    shoal_status status = open_worker(reader, own->workers, err);
    if (status) return status;
    TIFF *tiff = own->workers->tiff;
    reader->shape = describe(tiff, own);
    if ((status = choose_samples(reader, err))) return status;

    uint16_t compression = COMPRESSION_NONE, fill_order = FILLORDER_MSB2LSB;
    TIFFGetField(tiff, TIFFTAG_COMPRESSION, &compression);
    TIFFGetField(tiff, TIFFTAG_FILLORDER, &fill_order);
    reader->is_compressed = compression != COMPRESSION_NONE;
    const bool has_wanted_rows = !own->is_converted && !TIFFIsTiled(tiff) && has_picture_type(own) &&
                                 own->piece_samples == (size_t)reader->shape.channels;
    own->is_direct = has_wanted_rows && !reader->is_compressed && !TIFFIsByteSwapped(tiff) &&
                     fill_order == FILLORDER_MSB2LSB;
    reader->is_sequential =
        has_wanted_rows && !own->is_direct &&
        (double)own->piece_height * (double)shoal_picture_row_bytes(&reader->shape) > LARGEST_STRIP;
    if (!own->is_direct && !reader->is_sequential) reader->band_rows = own->piece_height;
    own->worker_count = shoal_min(shoal_tasks_count_cores(), MOST_WORKERS);
    if ((status = check_pieces(reader, err))) return status;
    return reader->purpose == SHOAL_AS_DATA && !TIFFLastDirectory(tiff) ? refuse_stack(reader, err)
                                                                        : SHOAL_OK;
}

static float sample_as_float(const decoder *own, const void *sample)
{
    if (own->format == SAMPLEFORMAT_IEEEFP) return (float)*(const double *)sample;
    if (own->format == SAMPLEFORMAT_UINT) return (float)*(const uint32_t *)sample;
    return (float)(own->bits == 8    ? *(const int8_t *)sample
                   : own->bits == 16 ? *(const int16_t *)sample
                                     : *(const int32_t *)sample);
}

static void place_row(const decoder *own, const shoal_picture *shape, const char *from, size_t columns,
                      char *to)
{
    const size_t channels = (size_t)shape->channels, kept = shoal_min(own->piece_samples, channels);
    const size_t from_step = own->piece_samples * own->sample_bytes, to_step = channels * shape->type;
    if (!own->is_converted && !has_picture_type(own)) {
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

static bool convert_piece(const decoder *own, worker *w, uint32_t x, uint32_t y, uint32_t columns,
                          uint32_t rows)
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

static bool decode_piece(const reading *r, worker *w, uint64_t piece)
{
    const decoder *own = r->reader->state;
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
    decoder *own = r->reader->state;
    worker *w = &own->workers[share];
    const shoal_status status = w->tiff ? SHOAL_OK : open_worker(r->reader, w, err);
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
    const decoder *own = reader->state;
    reading r = {reader, rows, to, shoal_divide_up((uint64_t)reader->shape.width, own->piece_width)};
    r.pieces = r.across * shoal_divide_up(rows.count, own->piece_height);
    r.shares = shoal_min(r.pieces, own->worker_count);
    return shoal_tasks_run(decode_share, &r, r.shares, err);
}

/* Reads the first of the rows and as many more as come cheaply with it, and says how many that was. */
static shoal_status read_some(shoal_picture_reader *reader, shoal_range *rows, char *to, shoal_error *err)
{
    decoder *own = reader->state;
    worker *first = own->workers;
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

static shoal_status read_tiff(shoal_picture_reader *reader, shoal_range rows, char *to, shoal_error *err)
{
    shoal_status status = SHOAL_OK;
    for (uint64_t done = 0; !status && done < rows.count;) {
        shoal_range some = {rows.first + done, rows.count - done};
        status = read_some(reader, &some, to + done * shoal_picture_row_bytes(&reader->shape), err);
        done += some.count;
    }
    return status;
}

static void close_tiff(void *state)
{
    decoder *own = state;
    for (size_t i = 0; i < MOST_WORKERS; i++) {
        if (own->workers[i].tiff) TIFFClose(own->workers[i].tiff);
        free(own->workers[i].piece);
    }
    free(own->band);
}

const shoal_picture_decoder shoal_tiff_decoder = {sizeof(decoder), open_tiff, read_tiff, close_tiff};
