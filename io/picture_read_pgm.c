#include "io/picture_formats.h"

#include <ctype.h>
#include <stdint.h>

/* Passes over white space and comments, and takes one character after the digits. -1 if there are none. */
static long read_number(FILE *stream)
{
    int next = getc_unlocked(stream);
    for (bool in_comment = false; next != EOF && (in_comment || next == '#' || isspace(next));
         next = getc_unlocked(stream))
        in_comment = next == '#' || (in_comment && next != '\n' && next != '\r');
    if (!isdigit(next)) return -1;
    long number = 0;
    for (; isdigit(next) && number <= INT32_MAX / 10; next = getc_unlocked(stream))
        number = 10 * number + next - '0';
    return (next == EOF || isspace(next)) && number <= INT32_MAX ? number : -1;
}

static long read_binary(FILE *stream, shoal_sample_type type)
{
    const int high = type == SHOAL_SAMPLE_UINT16 ? getc_unlocked(stream) : 0, low = getc_unlocked(stream);
    return low == EOF ? -1 : 256L * high + low;
}

typedef struct {
    bool is_text;
    long white;
} decoder;

static shoal_status open_pgm(shoal_picture_reader *reader, shoal_error *err)
{
    decoder *own = reader->state;
    getc_unlocked(reader->stream);
    own->is_text = getc_unlocked(reader->stream) == '2';
    const long width = read_number(reader->stream), height = read_number(reader->stream);
    own->white = read_number(reader->stream);
    if (width < 0 || height < 0 || own->white < 1 || own->white > UINT16_MAX)
        return shoal_picture_refuse("PGM", "its header is damaged", err);
    reader->shape = (shoal_picture){(int)width, (int)height, 1,
                                    own->white > UINT8_MAX ? SHOAL_SAMPLE_UINT16 : SHOAL_SAMPLE_UINT8};
    reader->is_sequential = true;
    return shoal_picture_check_claim(reader, (double)width * (double)height, err);
}

static shoal_status read_pgm(shoal_picture_reader *reader, shoal_range rows, char *to, shoal_error *err)
{
    const decoder *own = reader->state;
    FILE *stream = reader->stream;
    const long white = own->white;
    for (uint64_t i = 0; i < rows.count * (uint64_t)reader->shape.width; i++) {
        const long value = own->is_text ? read_number(stream) : read_binary(stream, reader->shape.type);
        if (value < 0 || value > white)
            return shoal_picture_refuse("PGM", feof(stream) ? "it ends too soon" : "a pixel is damaged", err);
        if (reader->shape.type == SHOAL_SAMPLE_UINT16)
            ((uint16_t *)(void *)to)[i] = (uint16_t)((value * UINT16_MAX + white / 2) / white);
        else
            ((uint8_t *)to)[i] = (uint8_t)((value * UINT8_MAX + white / 2) / white);
    }
    return SHOAL_OK;
}

const shoal_picture_decoder shoal_pgm_decoder = {sizeof(decoder), open_pgm, read_pgm};
