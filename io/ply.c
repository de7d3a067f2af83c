#include "io/ply.h"

#include <assert.h>
#include <endian.h>
#include <inttypes.h>
#include <string.h>

static_assert(BYTE_ORDER == LITTLE_ENDIAN, "records are written as they lie");

/* A comment pads the header to one length, so that the counts can be filled in last. */
static void write_header(const shoal_ply *ply)
{
    enum { PADDED = 400 };
    FILE *stream = ply->output.stream;
    const char *real = ply->has_doubles ? "double" : "float";
    int length = fprintf(stream,
                         "ply\nformat binary_little_endian 1.0\nelement vertex %" PRIu64 "\n"
                         "property %s x\nproperty %s y\nproperty %s z\n",
                         ply->points, real, real, real);
    if (!ply->is_bare)
        length += fprintf(stream, "property float nx\nproperty float ny\nproperty float nz\n"
                                  "property uchar red\nproperty uchar green\nproperty uchar blue\n"
                                  "property float probability\nproperty uchar views\n");
    if (ply->has_faces)
        length += fprintf(stream, "element face %" PRIu64 "\nproperty list uchar int vertex_indices\n",
                          ply->triangles);
    fprintf(stream, "comment %*s\nend_header\n", PADDED - length, "made by shoal");
}

shoal_status shoal_ply_open(const char *path, shoal_ply *ply, shoal_error *err)
{
    const shoal_status status = shoal_output_open(path, &ply->output, err);
    if (!status) write_header(ply);
    return status;
}

void shoal_ply_add_point(shoal_ply *ply, const shoal_ply_point *point)
{
    const double *at = point->position.at;
    const float rounded[3] = {(float)at[0], (float)at[1], (float)at[2]};
    char record[sizeof *point];
    char *end = ply->has_doubles ? mempcpy(record, at, sizeof point->position)
                                 : mempcpy(record, rounded, sizeof rounded);
    if (!ply->is_bare) {
        end = mempcpy(end, point->normal, sizeof point->normal);
        end = mempcpy(end, point->colour, sizeof point->colour);
        end = mempcpy(end, &point->probability, sizeof point->probability);
        end = mempcpy(end, &point->views, sizeof point->views);
    }
    fwrite_unlocked(record, 1, (size_t)(end - record), ply->output.stream);
    ply->points++;
}

void shoal_ply_add_triangle(shoal_ply *ply, const uint32_t points[3])
{
    putc_unlocked(3, ply->output.stream);
    fwrite_unlocked(points, sizeof *points, 3, ply->output.stream);
    ply->triangles++;
}

shoal_status shoal_ply_close(shoal_ply *ply, shoal_status status, shoal_error *err)
{
    if (!status && ply->output.stream) {
        if (fseek(ply->output.stream, 0, SEEK_SET) == 0)
            write_header(ply);
        else
            status = shoal_file_fail_to_write(ply->output.final.text, err);
    }
    return shoal_output_close(&ply->output, status, err);
}
