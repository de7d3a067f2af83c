#include "io/npy.h"

#include <ctype.h>
#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LONGEST_HEADER = 16384 };

/* The header is a Python dictionary. Returns what follows a quoted key and its colon, or "". */
static const char *find_value(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

static shoal_status parse_header(const char *header, shoal_npy *npy, shoal_error *err)
{
    const char *type = find_value(header, "descr"), *shape = find_value(header, "shape");
    if ((*type != '<' && *type != '>') || type[1] != 'f' || (type[2] != '4' && type[2] != '8'))
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "its values are not plain float32 or float64; save array.astype(float)");
    npy->is_big_endian = *type == '>';
    npy->item_size = (size_t)(type[2] - '0');
    npy->is_fortran_order = *find_value(header, "fortran_order") == 'T';

    const bool is_tuple = *shape == '(';
    for (shape += is_tuple; isdigit((unsigned char)*shape) && npy->axes < SHOAL_NPY_MOST_AXES;) {
        char *end;
        npy->shape[npy->axes++] = strtoull(shape, &end, 10);
        shape = end + strspn(end, "L, ");
    }
    if (is_tuple && *shape == ')') return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "its header has no shape of at most %d axes", SHOAL_NPY_MOST_AXES);
}

static shoal_status read_header(shoal_npy *npy, shoal_error *err)
{
    unsigned char start[8];
    uint32_t length = 0;
    char header[LONGEST_HEADER + 1] = "";
    if (fread(start, sizeof start, 1, npy->stream) != 1 || memcmp(start, "\x93NUMPY", 6) != 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "it is not a .npy file; write it with numpy.save");
    const size_t length_size = start[6] == 1 ? 2 : 4;
    if (fread(&length, length_size, 1, npy->stream) != 1 || le32toh(length) > LONGEST_HEADER ||
        fread(header, le32toh(length), 1, npy->stream) != 1)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "its header is truncated or damaged");
    npy->data_offset = sizeof start + length_size + le32toh(length);
    return parse_header(header, npy, err);
}

shoal_status shoal_npy_open(const char *path, shoal_npy *npy, shoal_error *err)
{
    struct stat file;
    *npy = (shoal_npy){.stream = fopen(path, "rbe")};
    if (!npy->stream || fstat(fileno(npy->stream), &file) != 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "cannot open it: %s", strerror(errno));
    const shoal_status status = read_header(npy, err);
    if (status) return status;

    double claimed = (double)npy->item_size;
    for (size_t axis = 0; axis < npy->axes; axis++) claimed *= (double)npy->shape[axis];
    const double present = (double)file.st_size - (double)npy->data_offset;
    if (claimed <= present) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "it is truncated: its header claims %.0f bytes of data, and it has %.0f", claimed,
                      present);
}

void shoal_npy_close(shoal_npy *npy)
{
    if (npy->stream) fclose(npy->stream);
    npy->stream = NULL;
}

static double decode(const shoal_npy *npy, const unsigned char *bytes)
{
    union {
        uint32_t bits32;
        uint64_t bits64;
        float narrow;
        double wide;
    } value = {.bits64 = 0};
    memcpy(&value, bytes, npy->item_size);
    if (npy->item_size == sizeof(float)) {
        value.bits32 = npy->is_big_endian ? be32toh(value.bits32) : le32toh(value.bits32);
        return value.narrow;
    }
    value.bits64 = npy->is_big_endian ? be64toh(value.bits64) : le64toh(value.bits64);
    return value.wide;
}

shoal_status shoal_npy_read(shoal_npy *npy, uint64_t first, size_t count, double *values, shoal_error *err)
{
    if (fseeko(npy->stream, (off_t)(npy->data_offset + first * npy->item_size), SEEK_SET) != 0 ||
        fread(values, npy->item_size, count, npy->stream) != count)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "cannot read all of its data");
    /* From the back, so that widening overwrites nothing that is still to be decoded. */
    for (size_t i = count; i-- > 0;)
        values[i] = decode(npy, (const unsigned char *)values + i * npy->item_size);
    return SHOAL_OK;
}
