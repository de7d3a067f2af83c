#include "core/tasks.h"
#include "io/picture_tiff.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LARGEST_STRIP = 1 << 26 };

__attribute__((format(printf, 4, 0))) static int note_cause(TIFF *tiff, void *cause, const char *module,
                                                            const char *format, va_list args)
{
    (void)tiff, (void)module;
    if (cause) vsnprintf(cause, sizeof((shoal_tiff_worker){0}).cause, format, args);
    return 1;
}

shoal_status shoal_tiff_open_worker(const shoal_picture_reader *reader, shoal_tiff_worker *w,
                                    shoal_error *err)
{
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options) return SHOAL_NO_MEMORY(err, "a TIFF decoder");
    TIFFOpenOptionsSetErrorHandlerExtR(options, note_cause, w->cause);
    TIFFOpenOptionsSetWarningHandlerExtR(options, note_cause, NULL);
    w->tiff = TIFFOpenExt(reader->path.text, "rm", options);
    TIFFOpenOptionsFree(options);
    return w->tiff ? SHOAL_OK : shoal_picture_refuse("TIFF", w->cause, err);
}

static shoal_picture describe(TIFF *tiff, shoal_tiff_state *own)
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

static bool can_become_float(const shoal_tiff_state *own)
{
    if (own->format == SAMPLEFORMAT_IEEEFP) return own->bits == 64;
    return (own->format == SAMPLEFORMAT_INT || own->format == SAMPLEFORMAT_UINT) &&
           (own->bits == 8 || own->bits == 16 || own->bits == 32);
}

static bool has_plain_alpha(TIFF *tiff, const shoal_tiff_state *own, int colours)
{
    uint16_t count = 0, *kinds = NULL;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    const int place = colours - (own->samples - count);
    return place >= 0 && place < count && kinds[place] == EXTRASAMPLE_UNASSALPHA;
}

static shoal_status choose_samples(shoal_picture_reader *reader, shoal_error *err)
{
    shoal_tiff_state *own = reader->state;
    shoal_tiff_worker *first = own->workers;
    shoal_picture *shape = &reader->shape;
    const bool is_data = reader->purpose == SHOAL_AS_DATA;
    const bool has_plain_colours = own->photometric == PHOTOMETRIC_MINISBLACK ||
                                   (own->photometric == PHOTOMETRIC_RGB && own->samples >= 3);
    own->is_converted =
        !has_plain_colours || !(shoal_tiff_has_picture_type(own) || (is_data && can_become_float(own)));
    own->sample_bytes = own->is_converted ? 1 : own->bits / 8U;
    own->piece_samples = own->is_converted ? 4 : own->planes == PLANARCONFIG_SEPARATE ? 1 : own->samples;
    if (!own->is_converted) {
        shape->type =
            shoal_tiff_has_picture_type(own) ? (shoal_sample_type)own->sample_bytes : SHOAL_SAMPLE_FLOAT;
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
    const shoal_tiff_state *own = reader->state;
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
    shoal_tiff_worker other = {0};
    const shoal_status status = shoal_tiff_open_worker(reader, &other, err);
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
    shoal_tiff_state *own = reader->state;
    shoal_status status = shoal_tiff_open_worker(reader, own->workers, err);
    if (status) return status;
    TIFF *tiff = own->workers->tiff;
    reader->shape = describe(tiff, own);
    if ((status = choose_samples(reader, err))) return status;

    uint16_t compression = COMPRESSION_NONE, fill_order = FILLORDER_MSB2LSB;
    TIFFGetField(tiff, TIFFTAG_COMPRESSION, &compression);
    TIFFGetField(tiff, TIFFTAG_FILLORDER, &fill_order);
    reader->is_compressed = compression != COMPRESSION_NONE;
    const bool has_wanted_rows = !own->is_converted && !TIFFIsTiled(tiff) &&
                                 shoal_tiff_has_picture_type(own) &&
                                 own->piece_samples == (size_t)reader->shape.channels;
    own->is_direct = has_wanted_rows && !reader->is_compressed && !TIFFIsByteSwapped(tiff) &&
                     fill_order == FILLORDER_MSB2LSB;
    reader->is_sequential =
        has_wanted_rows && !own->is_direct &&
        (double)own->piece_height * (double)shoal_picture_row_bytes(&reader->shape) > LARGEST_STRIP;
    if (!own->is_direct && !reader->is_sequential) reader->band_rows = own->piece_height;
    own->worker_count = shoal_min(shoal_tasks_count_cores(), SHOAL_MOST_TIFF_WORKERS);
    if ((status = check_pieces(reader, err))) return status;
    return reader->purpose == SHOAL_AS_DATA && !TIFFLastDirectory(tiff) ? refuse_stack(reader, err)
                                                                        : SHOAL_OK;
}

static void close_tiff(void *state)
{
    shoal_tiff_state *own = state;
    for (size_t i = 0; i < SHOAL_MOST_TIFF_WORKERS; i++) {
        if (own->workers[i].tiff) TIFFClose(own->workers[i].tiff);
        free(own->workers[i].piece);
    }
    free(own->band);
}

const shoal_picture_decoder shoal_tiff_decoder = {sizeof(shoal_tiff_state), open_tiff, shoal_tiff_read_rows,
                                                  close_tiff};
