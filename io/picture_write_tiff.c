#include "io/picture_formats.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <tiffio.h>

static shoal_status lay_out(shoal_picture_layout *layout, shoal_error *err)
{
    enum { PAGE = 4096 };
    const uint64_t side = layout->style.tile_side;
    layout->head_bytes = PAGE;
    layout->is_plain = !side && !layout->style.is_compressed;
    if (side) layout->piece_width = layout->piece_height = side;
    if (side * side * (uint64_t)layout->shape.channels * layout->shape.type <= INT32_MAX) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "a tile of %d channels would pass 2 GiB; make the tiles smaller",
                      layout->shape.channels);
}

static bool has_predictor(const shoal_picture_layout *layout)
{
    return layout->style.is_compressed && layout->shape.type != SHOAL_SAMPLE_FLOAT;
}

static void subtract_left(const shoal_picture *shape, void *row, size_t width)
{
    const size_t channels = (size_t)shape->channels;
    uint8_t *narrow = row;
    uint16_t *wide = row;
    if (shape->type == SHOAL_SAMPLE_UINT8)
        for (size_t i = width * channels; i-- > channels;)
            narrow[i] = (uint8_t)(narrow[i] - narrow[i - channels]);
    else
        for (size_t i = width * channels; i-- > channels;) wide[i] = (uint16_t)(wide[i] - wide[i - channels]);
}

static unsigned char *encode(const shoal_picture_layout *layout, shoal_patch patch, shoal_piece_note *note)
{
    const shoal_picture *shape = &layout->shape;
    const size_t pixel = (size_t)shape->channels * shape->type, pitch = layout->piece_width * pixel;
    note->size =
        pitch * (layout->style.tile_side ? layout->piece_height : patch.height); /* tiles are whole */
    unsigned char *bytes = calloc(1, note->size);
    for (size_t y = 0; bytes && y < patch.height; y++) {
        memcpy(bytes + y * pitch, patch.first + y * shoal_picture_row_bytes(shape), patch.width * pixel);
        if (has_predictor(layout)) subtract_left(shape, bytes + y * pitch, layout->piece_width);
    }
    if (!bytes || !layout->style.is_compressed) return bytes;
    unsigned char *deflated = shoal_picture_deflate(bytes, &note->size, true, 0);
    free(bytes);
    return deflated;
}

/* The file as the library sees it. The pieces are there already, so their writes only move the position. */
typedef struct {
    int file;
    uint64_t position, end;
    bool is_rehearsing;
} view;

static tmsize_t read_view(thandle_t handle, void *to, tmsize_t size)
{
    view *v = handle;
    v->position += (uint64_t)size;
    return shoal_file_read_at(v->file, v->position - (uint64_t)size, (uint64_t)size, to) ? size : -1;
}

static tmsize_t write_view(thandle_t handle, void *from, tmsize_t size)
{
    view *v = handle;
    if (!v->is_rehearsing && !shoal_file_write_at(v->file, v->position, (uint64_t)size, from)) return -1;
    v->position += (uint64_t)size;
    v->end = shoal_max(v->end, v->position);
    return size;
}

static toff_t seek_view(thandle_t handle, toff_t offset, int whence)
{
    view *v = handle;
    return v->position = offset + (whence == SEEK_SET ? 0 : whence == SEEK_CUR ? v->position : v->end);
}

static int close_view(thandle_t handle)
{
    (void)handle;
    return 0;
}

static toff_t size_view(thandle_t handle)
{
    return ((view *)handle)->end;
}

static int keep_quiet(TIFF *tiff, void *context, const char *module, const char *format, va_list args)
{
    (void)tiff, (void)context, (void)module, (void)format, (void)args;
    return 1;
}

static bool describe(TIFF *tiff, const shoal_picture_layout *layout)
{
    const shoal_picture *shape = &layout->shape;
    const int colours = shape->is_bands || shape->channels < 3 ? 1 : 3;
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, shape->width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, shape->height);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, shape->channels);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * (int)shape->type);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
                 shape->type == SHOAL_SAMPLE_FLOAT ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, colours == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    if (layout->style.is_compressed) TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
    if (has_predictor(layout)) TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
    TIFFSetField(tiff, layout->style.tile_side ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP,
                 (uint32_t)layout->piece_height);
    if (layout->style.tile_side) TIFFSetField(tiff, TIFFTAG_TILEWIDTH, (uint32_t)layout->piece_width);

    uint16_t *extras = calloc((size_t)shape->channels, sizeof *extras);
    if (!extras) return false;
    extras[0] = shape->is_bands ? EXTRASAMPLE_UNSPECIFIED : EXTRASAMPLE_UNASSALPHA;
    if (shape->channels > colours)
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, shape->channels - colours, extras);
    free(extras);
    return true;
}

static bool list_pieces(TIFF *tiff, const shoal_picture_layout *layout, const shoal_piece_note *notes,
                        uint32_t count)
{
    char unread[1] = "";
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t rows =
            shoal_min(layout->piece_height, (uint64_t)layout->shape.height - i * layout->piece_height);
        const tmsize_t size =
            (tmsize_t)(layout->is_plain ? rows * shoal_picture_row_bytes(&layout->shape) : notes[i].size);
        if ((layout->style.tile_side ? TIFFWriteRawTile : TIFFWriteRawStrip)(tiff, i, unread, size) < 0)
            return false;
    }
    return true;
}

static bool seal(const shoal_picture_layout *layout, const shoal_piece_note *notes, int file, uint64_t end)
{
    enum { DIRECTORY_BYTES = 1 << 20, BYTES_A_PIECE = 8 };
    const uint64_t count = shoal_divide_up((uint64_t)layout->shape.width, layout->piece_width) *
                           shoal_divide_up((uint64_t)layout->shape.height, layout->piece_height);
    const bool is_big = end + DIRECTORY_BYTES + BYTES_A_PIECE * count > UINT32_MAX;
    view v = {file};
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options) return false;
    TIFFOpenOptionsSetErrorHandlerExtR(options, keep_quiet, NULL);
    errno = EIO;
    TIFF *tiff = TIFFClientOpenExt("TIFF", is_big ? "w8" : "w", &v, read_view, write_view, seek_view,
                                   close_view, size_view, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    if (!tiff) return false;
    v.end = layout->head_bytes;
    v.is_rehearsing = true;
    const bool is_listed = describe(tiff, layout) && list_pieces(tiff, layout, notes, (uint32_t)count);
    v.is_rehearsing = !is_listed;
    const bool is_sealed = is_listed && TIFFFlush(tiff);
    TIFFCleanup(tiff);
    return is_sealed;
}

const shoal_picture_encoder shoal_tiff_encoder = {lay_out, encode, seal};
