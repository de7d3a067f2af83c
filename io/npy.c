#include "io/npy.h"

#include <ctype.h>
#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAGIC "\x93NUMPY"

enum { LONGEST_HEADER = 16384 };

static const char own_order = BYTE_ORDER == LITTLE_ENDIAN ? '<' : '>';

/* The header is a Python dictionary. Returns what follows a quoted key and its colon, or "". */
static const char *find_value(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

static shoal_status parse_header(const char *header, shoal_raw_array *raw, shoal_error *err)
{
    const char *type = find_value(header, "descr"), *lengths = find_value(header, "shape");
    shoal_shape *shape = &raw->shape;
    if (!*type || !strchr("<>|=", *type) || !type[1] ||
        !shoal_type_find((char)(type[1] == 'b' ? 'u' : type[1]), strtoul(type + 2, NULL, 10), &shape->type))
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "its values are not integers, float32, float64, complex64 or complex128; "
                          "save array.astype(float)");
    raw->is_swapped = (*type == '<' || *type == '>') && *type != own_order;
    raw->is_fortran_order = *find_value(header, "fortran_order") == 'T';

    const bool is_tuple = *lengths == '(';
    shape->axes = 0;
    for (lengths += is_tuple; isdigit((unsigned char)*lengths) && shape->axes < SHOAL_MOST_AXES;) {
        char *end;
        shape->lengths[shape->axes++] = strtoull(lengths, &end, 10);
        lengths = end + strspn(end, "L, ");
    }
    if (is_tuple && *lengths == ')') return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "its header has no shape of at most %d axes", SHOAL_MOST_AXES);
}

shoal_status shoal_npy_read_header(shoal_raw_array *raw, shoal_error *err)
{
    char start[8], header[LONGEST_HEADER + 1] = "";
    uint32_t length = 0;
    if (pread(raw->file, start, sizeof start, 0) != sizeof start || memcmp(start, MAGIC, strlen(MAGIC)) != 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "it is not a .npy file; write it with numpy.save");
    const size_t length_size = start[6] == 1 ? 2 : 4;
    if (pread(raw->file, &length, length_size, sizeof start) != (ssize_t)length_size ||
        le32toh(length) > LONGEST_HEADER ||
        pread(raw->file, header, le32toh(length), (off_t)(sizeof start + length_size)) != le32toh(length))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "its header is truncated or damaged");
    raw->offset = sizeof start + length_size + le32toh(length);
    return parse_header(header, raw, err);
}

shoal_npy_header shoal_npy_make_header(const shoal_shape *shape, bool is_fortran_order)
{
    enum { PREAMBLE = 10 };
    const shoal_type_traits *type = shoal_type(shape->type);
    shoal_npy_header header = {MAGIC "\1"};
    const uint16_t length = htole16(SHOAL_NPY_HEADER_BYTES - PREAMBLE);
    memcpy(header.bytes + PREAMBLE - sizeof length, &length, sizeof length);
    const int used = PREAMBLE + snprintf(header.bytes + PREAMBLE, sizeof header.bytes - PREAMBLE,
                                         "{'descr': '%c%c%zu', 'fortran_order': %s, 'shape': %s, }",
                                         type->bytes == 1 ? '|' : own_order, type->kind, type->bytes,
                                         is_fortran_order ? "True" : "False", shoal_label_shape(shape).text);
    memset(header.bytes + used, ' ', sizeof header.bytes - (size_t)used);
    header.bytes[SHOAL_NPY_HEADER_BYTES - 1] = '\n';
    return header;
}
