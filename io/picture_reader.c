#include "io/picture_formats.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

shoal_status shoal_picture_refuse(const char *format, const char *cause, shoal_error *err)
{
    return SHOAL_FAIL(err, SHOAL_EINPUT, "cannot decode this %s file (%s); copy or save it again", format,
                      cause);
}

shoal_status shoal_picture_check_claim(const shoal_picture_reader *reader, double least_bytes,
                                       shoal_error *err)
{
    if (least_bytes <= (double)reader->file_bytes) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "its header claims %d by %d pixels, which take at least %.0f bytes, but it has %" PRIu64
                      "; it is cut short or damaged, so copy or save it again",
                      reader->shape.width, reader->shape.height, least_bytes, reader->file_bytes);
}

static shoal_status choose_decoder(shoal_picture_reader *reader, shoal_error *err)
{
    char magic[4] = {0};
    struct stat found;
    const int file = fileno(reader->stream);
    if (pread(file, magic, sizeof magic, 0) < 0 || fstat(file, &found) != 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "cannot read it: %s", strerror(errno));
    reader->file_bytes = (uint64_t)found.st_size;
    if (memcmp(magic, "\x89PNG", 4) == 0)
        reader->decoder = &shoal_png_decoder;
    else if (memcmp(magic, "\xFF\xD8", 2) == 0)
        reader->decoder = &shoal_jpeg_decoder;
    else if (memcmp(magic, "P5", 2) == 0 || memcmp(magic, "P2", 2) == 0)
        reader->decoder = &shoal_pgm_decoder;
    else if (memcmp(magic, "II", 2) == 0 || memcmp(magic, "MM", 2) == 0)
#ifdef SHOAL_TIFF
        reader->decoder = &shoal_tiff_decoder;
#else
        return SHOAL_LACK_TIFF(err);
#endif
    else
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "it is not a PNG, JPEG or TIFF picture; save it as one of those");
    return SHOAL_OK;
}

static void stop_decoder(shoal_picture_reader *reader)
{
    if (reader->state && reader->decoder->close) reader->decoder->close(reader->state);
    free(reader->state);
    reader->state = NULL;
}

static shoal_status start_decoder(shoal_picture_reader *reader, shoal_error *err)
{
    stop_decoder(reader);
    rewind(reader->stream);
    reader->next_row = 0;
    reader->state = calloc(1, reader->decoder->state_bytes);
    return reader->state ? reader->decoder->open(reader, err) : SHOAL_NO_MEMORY(err, "a decoder");
}

shoal_status shoal_picture_open(const char *path, shoal_picture_purpose purpose, shoal_picture_reader *reader,
                                shoal_error *err)
{
    *reader = (shoal_picture_reader){.band_rows = 1,
                                     .is_compressed = true,
                                     .path = shoal_path_format("%s", path),
                                     .purpose = purpose,
                                     .stream = fopen(path, "rbe")};
    if (!reader->stream) return SHOAL_FAIL(err, SHOAL_EINPUT, "cannot open it: %s", strerror(errno));
    const shoal_status status = choose_decoder(reader, err);
    return status ? status : start_decoder(reader, err);
}

static shoal_status go_back_to_top(shoal_picture_reader *reader, shoal_error *err)
{
    const shoal_picture before = reader->shape;
    const shoal_status status = start_decoder(reader, err);
    if (status || shoal_picture_row_bytes(&before) == shoal_picture_row_bytes(&reader->shape)) return status;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "it changed while it was being read");
}

shoal_status shoal_picture_read_rows(shoal_picture_reader *reader, shoal_range rows, void *to,
                                     shoal_error *err)
{
    if (rows.count == 0) return SHOAL_OK;
    shoal_status status =
        reader->is_sequential && rows.first < reader->next_row ? go_back_to_top(reader, err) : SHOAL_OK;
    for (; !status && reader->is_sequential && reader->next_row < rows.first; reader->next_row++)
        status = reader->decoder->read(reader, (shoal_range){reader->next_row, 1}, to, err);
    reader->next_row = rows.first + rows.count;
    return status ? status : reader->decoder->read(reader, rows, to, err);
}

void shoal_picture_close(shoal_picture_reader *reader)
{
    stop_decoder(reader);
    if (reader->stream) fclose(reader->stream);
    reader->stream = NULL;
}
