#include "io/folders.h"
#include "io/mesh_formats.h"
#include "io/ply_records.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { X, Y, Z, NX, NY, NZ, RED, GREEN, BLUE, U, V, POINTS, UVS, TEXTURE, ROLES };

static const char *const role_names[ROLES] = {" x ",
                                              " y ",
                                              " z ",
                                              " nx ",
                                              " ny ",
                                              " nz ",
                                              " red r diffuse_red ",
                                              " green g diffuse_green ",
                                              " blue b diffuse_blue ",
                                              " s u texture_u texture_s ",
                                              " t v texture_v texture_t ",
                                              " vertex_indices vertex_index ",
                                              " texcoord ",
                                              " texnumber "};

typedef struct {
    shoal_mesh_builder *builder;
    const shoal_ply_property *roles[ROLES]; /* of the element being read */
    shoal_vector corners, textures;         /* what each point gives a corner; each texture's number */
    bool points_have_uvs;
    shoal_ply_file file;
} reading;

static void find_roles(reading *r, const shoal_ply_element *element)
{
    memset(r->roles, 0, sizeof r->roles);
    for (size_t p = 0; p < element->property_count; p++) {
        const shoal_ply_property *property = &element->properties[p];
        for (int role = 0; role < ROLES; role++)
            if (strcasestr(role_names[role], shoal_path_format(" %s ", property->name).text) &&
                (property->count_type != NULL) == (role == POINTS || role == UVS))
                r->roles[role] = property;
    }
}

static double value_of(const reading *r, int role, size_t index)
{
    return r->roles[role] ? ((const double *)r->file.values.items)[r->roles[role]->first + index] : 0;
}

static uint32_t colour_or(const reading *r, uint32_t otherwise)
{
    if (!r->roles[RED]) return otherwise;
    const double full = r->roles[RED]->type->size == 2     ? UINT16_MAX
                        : r->roles[RED]->type->highest > 0 ? UINT8_MAX
                                                           : 1;
    return shoal_colour_pack(value_of(r, RED, 0) / full, value_of(r, GREEN, 0) / full,
                             value_of(r, BLUE, 0) / full);
}

static shoal_status add_vertex(reading *r, shoal_error *err)
{
    if (!r->roles[X] || !r->roles[Y] || !r->roles[Z])
        return SHOAL_FAIL(err, SHOAL_EINPUT, "the header gives it no x, y and z");
    r->points_have_uvs = r->roles[U] && r->roles[V];
    if (r->builder->request->wants_looks) {
        const shoal_corner corner = {
            0,
            colour_or(r, SHOAL_PLAIN_GREY),
            {(float)value_of(r, NX, 0), (float)value_of(r, NY, 0), (float)value_of(r, NZ, 0)},
            {(float)value_of(r, U, 0), (float)value_of(r, V, 0)}};
        SHOAL_VECTOR_PUSH(&r->corners, &corner);
        if (r->corners.out_of_memory) return SHOAL_NO_MEMORY(err, "the points");
    }
    return shoal_mesh_add_point(r->builder->mesh,
                                (shoal_vec3){{value_of(r, X, 0), value_of(r, Y, 0), value_of(r, Z, 0)}}, err);
}

/* From a stretch of the record's list of points. */
static shoal_status add_polygon(reading *r, size_t first, size_t count, shoal_error *err)
{
    shoal_face *face = &r->builder->face;
    const size_t points = r->builder->mesh->points.count;
    const shoal_status status = shoal_face_check_count((double)count, err);
    if (status) return status;
    const bool has_own_uvs = r->roles[UVS] && r->roles[UVS]->count == 2 * count;
    const double texture = value_of(r, TEXTURE, 0);
    face->count = count;
    face->has_uvs = has_own_uvs || r->points_have_uvs;
    face->texture = texture >= 0 && texture < (double)r->textures.count
                        ? ((uint32_t *)r->textures.items)[(size_t)texture]
                        : 0;
    for (size_t i = 0; i < count; i++) {
        const double point = value_of(r, POINTS, first + i);
        shoal_corner *corner = &face->corners[i];
        if (!(point >= 0 && point < (double)points))
            return SHOAL_FAIL(err, SHOAL_EINPUT,
                              "the index %.0f is out of range: %zu vertices come before it, counted from 0",
                              point, points);
        if (r->corners.count > 0) *corner = ((const shoal_corner *)r->corners.items)[(size_t)point];
        corner->point = (uint32_t)point;
        corner->colour = colour_or(r, corner->colour);
        for (size_t k = 0; has_own_uvs && k < 2; k++) corner->uv[k] = (float)value_of(r, UVS, 2 * i + k);
    }
    return shoal_mesh_add_face(r->builder, err);
}

static shoal_status add_faces(reading *r, bool are_strips, shoal_error *err)
{
    if (!r->roles[POINTS])
        return SHOAL_FAIL(err, SHOAL_EINPUT, "the header gives it no list named vertex_indices");
    const size_t count = r->roles[POINTS]->count;
    if (!are_strips) return add_polygon(r, 0, count, err);
    shoal_status status = SHOAL_OK;
    for (size_t i = 0, length = 0; !status && i < count; i++) {
        length = value_of(r, POINTS, i) == -1 ? 0 : length + 1;
        if (length >= 3) status = add_polygon(r, i - 2, 3, err);
    }
    return status;
}

static shoal_status read_element(reading *r, shoal_ply_element *element, shoal_error *err)
{
    const bool is_vertex = strcasecmp(element->name, "vertex") == 0,
               is_face = strcasecmp(element->name, "face") == 0,
               is_strips = strcasecmp(element->name, "tristrips") == 0;
    find_roles(r, element);
    for (uint64_t i = 0; i < element->count && element->property_count > 0; i++) {
        shoal_status status = shoal_ply_file_next(&r->file, element, err);
        if (!status && is_vertex) status = add_vertex(r, err);
        if (!status && (is_face || is_strips)) status = add_faces(r, is_strips, err);
        if (!status) continue;
        shoal_error_prefix(err, "%s %" PRIu64, element->name, i);
        if (r->file.format == SHOAL_PLY_TEXT) shoal_error_prefix(err, "line %" PRIu64, r->file.line_number);
        return status;
    }
    return SHOAL_OK;
}

shoal_status shoal_ply_read(shoal_mesh_builder *builder, shoal_error *err)
{
    const char *path = builder->request->path;
    reading *r = calloc(1, sizeof *r);
    if (!r) return SHOAL_NO_MEMORY(err, "a mesh");
    r->builder = builder;
    shoal_status status = shoal_ply_file_open(path, &r->file, err);
    const char *names = r->file.textures.items;
    for (size_t at = 0; !status && at < r->file.textures.count; at += strlen(names + at) + 1)
        SHOAL_VECTOR_PUSH(&r->textures, &(uint32_t){shoal_mesh_add_texture(
                                            builder, shoal_path_parent(path).text, names + at, 0)});
    for (size_t i = 0; !status && i < r->file.element_count; i++)
        status = read_element(r, &r->file.elements[i], err);
    if (!status) status = shoal_ply_file_check_end(&r->file, err);
    shoal_ply_file_close(&r->file);
    shoal_vector_free(&r->corners);
    shoal_vector_free(&r->textures);
    free(r);
    return status;
}
