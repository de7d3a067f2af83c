#include "core/numbers.h"
#include "io/picture_formats.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <tiffio.h>

typedef struct {
    TIFF *tiff;
    char cause[1024]; /* the library's last complaint */
    uint16_t bits, samples, format, photometric, planes;
} tiff_file;

__attribute__((format(printf, 4, 0))) static int note_cause(TIFF *tiff, void *cause, const char *module,
                                                            const char *format, va_list args)
{
    (void)tiff, (void)module;
    if (cause) vsnprintf(cause, sizeof((tiff_file){0}).cause, format, args);
    return 1;
}

/* The stream keeps its descriptor, so end with TIFFCleanup. */
static bool open_tiff(FILE *stream, const char *mode, tiff_file *file)
{
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options) return false;
    TIFFOpenOptionsSetErrorHandlerExtR(options, note_cause, file->cause);
    TIFFOpenOptionsSetWarningHandlerExtR(options, note_cause, NULL);
    file->tiff = TIFFFdOpenExt(fileno(stream), "TIFF", mode, options);
    TIFFOpenOptionsFree(options);
    return file->tiff;
}

static void describe(tiff_file *file, shoal_picture *picture)
{
    uint32_t width = 0, height = 0;
    TIFFGetField(file->tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(file->tiff, TIFFTAG_IMAGELENGTH, &height);
    TIFFGetFieldDefaulted(file->tiff, TIFFTAG_BITSPERSAMPLE, &file->bits);
    TIFFGetFieldDefaulted(file->tiff, TIFFTAG_SAMPLESPERPIXEL, &file->samples);
    TIFFGetFieldDefaulted(file->tiff, TIFFTAG_SAMPLEFORMAT, &file->format);
    TIFFGetFieldDefaulted(file->tiff, TIFFTAG_PLANARCONFIG, &file->planes);
    if (!TIFFGetField(file->tiff, TIFFTAG_PHOTOMETRIC, &file->photometric))
        file->photometric = file->samples < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB;
    const bool is_grey =
        file->photometric == PHOTOMETRIC_MINISBLACK || file->photometric == PHOTOMETRIC_MINISWHITE;
    *picture = (shoal_picture){(int)shoal_min(width, INT32_MAX), (int)shoal_min(height, INT32_MAX),
                               is_grey && file->samples < 3 ? 1 : 3, SHOAL_SAMPLE_UINT8};
}

/* Whether the stored samples are the picture's own. GIS tools label three bands of colour as grey. */
static bool is_plain(const tiff_file *file)
{
    const bool has_plain_type =
        file->format == SAMPLEFORMAT_IEEEFP
            ? file->bits == 32
            : file->format == SAMPLEFORMAT_UINT && (file->bits == 8 || file->bits == 16);
    return has_plain_type && (file->photometric == PHOTOMETRIC_MINISBLACK ||
                              (file->photometric == PHOTOMETRIC_RGB && file->samples >= 3));
}

static bool has_plain_alpha(const tiff_file *file, int colours)
{
    uint16_t count = 0, *kinds = NULL;
    TIFFGetFieldDefaulted(file->tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    const int place = colours - (file->samples - count);
    return place >= 0 && place < count && kinds[place] == EXTRASAMPLE_UNASSALPHA;
}

/* A strip or a tile, which holds every sample of its pixels or only one. */
typedef struct {
    uint32_t x, y, width, height;
    uint16_t first_sample, samples;
    char *bytes;
} piece;

static void place_piece(const piece *part, shoal_picture *picture)
{
    const size_t size = picture->type, channels = (size_t)picture->channels;
    const size_t columns = shoal_min(part->width, (uint32_t)picture->width - part->x);
    const size_t rows = shoal_min(part->height, (uint32_t)picture->height - part->y);
    for (size_t y = 0; y < rows; y++) {
        const char *from = part->bytes + y * part->width * part->samples * size;
        char *to = (char *)shoal_picture_row(picture, part->y + y) +
                   (part->x * channels + part->first_sample) * size;
        if (part->samples == channels)
            memcpy(to, from, columns * channels * size);
        else
            for (size_t x = 0; x < columns; x++)
                memcpy(to + x * channels * size, from + x * part->samples * size,
                       shoal_min(part->samples, channels) * size);
    }
}

static bool read_piece(TIFF *tiff, const piece *part)
{
    if (TIFFIsTiled(tiff))
        return TIFFReadTile(tiff, part->bytes, part->x, part->y, 0, part->first_sample) > 0;
    return TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, part->y, part->first_sample), part->bytes, -1) >
           0;
}

static shoal_status read_plain(tiff_file *file, shoal_picture *picture, shoal_error *err)
{
    const uint32_t width = (uint32_t)picture->width, height = (uint32_t)picture->height;
    piece part = {.width = width, .samples = file->planes == PLANARCONFIG_SEPARATE ? 1 : file->samples};
    TIFFGetField(file->tiff, TIFFTAG_TILEWIDTH, &part.width);
    if (!TIFFGetField(file->tiff, TIFFTAG_TILELENGTH, &part.height)) {
        TIFFGetFieldDefaulted(file->tiff, TIFFTAG_ROWSPERSTRIP, &part.height);
        part.height = (uint32_t)shoal_min(part.height, height);
    }
    if (shoal_picture_check_size(part.width, part.height, err))
        return shoal_picture_refuse("TIFF", "its strips or tiles have an impossible size", err);
    part.bytes = calloc((size_t)part.width * part.height, (size_t)part.samples * picture->type);
    if (!part.bytes) return SHOAL_NO_MEMORY(err, "a picture");
    bool is_sound = true;
    for (; part.first_sample < picture->channels; part.first_sample += part.samples)
        for (part.y = 0; is_sound && part.y < height; part.y += part.height)
            for (part.x = 0; is_sound && part.x < width; part.x += part.width)
                if ((is_sound = read_piece(file->tiff, &part))) place_piece(&part, picture);
    free(part.bytes);
    return is_sound ? SHOAL_OK : shoal_picture_refuse("TIFF", file->cause, err);
}

/* Palettes, single bits, YCbCr and the like, which the library turns into 8-bit colours. */
static shoal_status read_converted(tiff_file *file, shoal_picture *picture, shoal_error *err)
{
    const uint32_t width = (uint32_t)picture->width, height = (uint32_t)picture->height;
    uint32_t *packed = calloc((size_t)width * height, sizeof *packed);
    if (!packed) return SHOAL_NO_MEMORY(err, "a picture");
    uint16_t as_stored = ORIENTATION_TOPLEFT;
    TIFFGetField(file->tiff, TIFFTAG_ORIENTATION, &as_stored);
    const bool is_sound = TIFFReadRGBAImageOriented(file->tiff, width, height, packed, as_stored, 1);
    uint8_t *to = picture->samples;
    for (size_t i = 0; i < (size_t)width * height; i++)
        for (int c = 0; c < picture->channels; c++) *to++ = (uint8_t)(packed[i] >> 8 * c);
    free(packed);
    return is_sound ? SHOAL_OK : shoal_picture_refuse("TIFF", file->cause, err);
}

static shoal_status decode(tiff_file *file, bool wants_samples, shoal_picture *picture, shoal_error *err)
{
    describe(file, picture);
    if (is_plain(file)) {
        picture->type = (shoal_sample_type)(file->bits / 8);
        picture->channels += has_plain_alpha(file, picture->channels);
    } else if (file->format != SAMPLEFORMAT_UINT || file->bits > 8 ||
               !TIFFRGBAImageOK(file->tiff, file->cause)) {
        return SHOAL_FAIL(
            err, SHOAL_EINPUT,
            "its kind of %u-bit samples is not supported; save it as grey or RGB, with unsigned "
            "samples of 8 or 16 bits or with 32-bit floats",
            file->bits);
    }
    const shoal_status status = shoal_picture_begin(picture, wants_samples, err);
    if (status || !wants_samples) return status;
    return is_plain(file) ? read_plain(file, picture, err) : read_converted(file, picture, err);
}

shoal_status shoal_tiff_read(FILE *stream, bool wants_samples, shoal_picture *picture, shoal_error *err)
{
    tiff_file file = {0};
    if (!open_tiff(stream, "rm", &file)) return shoal_picture_refuse("TIFF", file.cause, err);
    const shoal_status status = decode(&file, wants_samples, picture, err);
    TIFFCleanup(file.tiff);
    return status;
}

static bool encode(TIFF *tiff, const shoal_picture *picture)
{
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, picture->width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, picture->height);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, picture->channels);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * (int)picture->type);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
                 picture->type == SHOAL_SAMPLE_FLOAT ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, picture->channels < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, 64);
    if (picture->channels % 2 == 0)
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &(uint16_t){EXTRASAMPLE_UNASSALPHA});
    for (uint32_t y = 0; y < (uint32_t)picture->height; y++)
        if (TIFFWriteScanline(tiff, shoal_picture_row(picture, y), y, 0) < 0) return false;
    return TIFFFlush(tiff);
}

shoal_status shoal_tiff_write(FILE *stream, const shoal_picture *picture, shoal_error *err)
{
    tiff_file file = {0};
    const bool is_big = shoal_picture_bytes(picture) > UINT32_MAX - (1U << 20);
    errno = 0;
    const bool is_written = open_tiff(stream, is_big ? "w8" : "w", &file) && encode(file.tiff, picture);
    if (!is_written) shoal_error_set(err, "cannot write it: %s", errno ? strerror(errno) : file.cause);
    if (file.tiff) TIFFCleanup(file.tiff);
    return is_written ? SHOAL_OK : SHOAL_ESYSTEM;
}
