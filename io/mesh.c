#include "io/folders.h"
#include "io/mesh_formats.h"

#include <stdlib.h>
#include <string.h>

typedef shoal_status reader(shoal_mesh_builder *builder, shoal_error *err);

#ifndef SHOAL_MESH_FORMATS
static shoal_status lack_format(shoal_mesh_builder *builder, shoal_error *err)
{
    (void)builder;
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "this build reads only PLY; build shoal with -DSHOAL_MESH_FORMATS=ON");
}
#define shoal_obj_read lack_format
#define shoal_x3d_read lack_format
#endif

static reader *find_reader(const char *path)
{
    static const struct {
        const char *extension;
        reader *read;
    } formats[] = {{".obj", shoal_obj_read},  {".ply", shoal_ply_read},   {".x3d", shoal_x3d_read},
                   {".x3dv", shoal_x3d_read}, {".wrl", shoal_x3d_read},   {".vrml", shoal_x3d_read},
                   {".x3dz", shoal_x3d_read}, {".x3dvz", shoal_x3d_read}, {".wrz", shoal_x3d_read}};
    const size_t length = strlen(path) - (shoal_file_has_extension(path, ".gz") ? strlen(".gz") : 0);
    for (size_t i = 0; i < SHOAL_LEN(formats); i++)
        if (shoal_file_has_extension(shoal_path_format("%.*s", (int)length, path).text, formats[i].extension))
            return formats[i].read;
    return NULL;
}

bool shoal_is_mesh_name(const char *path)
{
    return find_reader(path) != NULL;
}

uint32_t shoal_colour_pack(double red, double green, double blue)
{
    const double parts[] = {blue, green, red};
    uint32_t colour = 0;
    for (int c = 0; c < 3; c++) colour = colour << 8 | (uint32_t)lround(255 * fmin(fmax(parts[c], 0), 1));
    return colour;
}

shoal_status shoal_face_check_count(double count, shoal_error *err)
{
    if (count >= 0 && count <= SHOAL_MOST_CORNERS) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "a face may have up to %d corners, and this one has %s",
                      SHOAL_MOST_CORNERS, count < 0 ? "a negative number" : "more");
}

shoal_status shoal_mesh_add_point(shoal_mesh *mesh, shoal_vec3 point, shoal_error *err)
{
    const double largest = 1e30;
    shoal_vector *points = &mesh->points;
    if (!(fabs(point.at[0]) + fabs(point.at[1]) + fabs(point.at[2]) < largest))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "a coordinate is not a number below %g", largest);
    if (points->count == SHOAL_MOST_POINTS)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "there are more points than the limit of %d", SHOAL_MOST_POINTS);
    SHOAL_VECTOR_PUSH(points, &point);
    return points->out_of_memory ? SHOAL_NO_MEMORY(err, "the points") : SHOAL_OK;
}

/* Finishes are kept from the first triangle that has one of its own. */
static void add_finish(shoal_mesh_builder *builder, const uint16_t corners[3])
{
    static const shoal_finish plain = {.colours = {SHOAL_PLAIN_GREY, SHOAL_PLAIN_GREY, SHOAL_PLAIN_GREY}};
    const shoal_face *face = &builder->face;
    shoal_vector *finishes = &builder->mesh->finishes;
    shoal_finish finish = {.glow = face->glow, .crease = face->crease};
    if (face->has_uvs) finish.texture = builder->forced_texture ? builder->forced_texture : face->texture;
    builder->uses_forced_texture |= face->has_uvs;
    const shoal_texture *textures = builder->mesh->textures.items;
    const bool keeps_colours = !finish.texture || (face->tints_grey && textures[finish.texture - 1].is_grey);
    bool is_plain = finishes->count == 0 && !finish.glow && !finish.texture && finish.crease == 0;
    for (int k = 0; k < 3; k++) {
        const shoal_corner *corner = &face->corners[corners[k]];
        const float size = fabsf(corner->normal[0]) + fabsf(corner->normal[1]) + fabsf(corner->normal[2]);
        if (isnormal(size)) memcpy(finish.normals[k], corner->normal, sizeof corner->normal);
        if (isfinite(corner->uv[0] + corner->uv[1])) memcpy(finish.uvs[k], corner->uv, sizeof corner->uv);
        finish.colours[k] = keeps_colours ? corner->colour : SHOAL_WHITE;
        is_plain &= size == 0 && corner->colour == SHOAL_PLAIN_GREY;
    }
    if (is_plain) return;
    while (finishes->count < builder->mesh->triangles.count && !finishes->out_of_memory)
        SHOAL_VECTOR_PUSH(finishes, &plain);
    SHOAL_VECTOR_PUSH(finishes, &finish);
}

shoal_status shoal_mesh_add_face(shoal_mesh_builder *builder, shoal_error *err)
{
    const shoal_face *face = &builder->face;
    shoal_mesh *mesh = builder->mesh;
    shoal_triangle triangle = {.face = builder->face_count++};
    if (face->count < 3) return SHOAL_OK;
    if (mesh->triangles.count + face->count - 2 > SHOAL_MOST_TRIANGLES)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "there are more triangles than the limit of %d",
                          SHOAL_MOST_TRIANGLES);
    shoal_vec3 outline[SHOAL_MOST_CORNERS];
    uint16_t cuts[SHOAL_MOST_CORNERS][3];
    for (size_t i = 0; i < face->count; i++)
        outline[i] = ((const shoal_vec3 *)mesh->points.items)[face->corners[i].point];
    shoal_polygon_cut(outline, face->count, cuts);
    for (size_t i = 0; i < face->count - 2; i++) {
        for (int k = 0; k < 3; k++) triangle.points[k] = face->corners[cuts[i][k]].point;
        if (builder->request->wants_looks) add_finish(builder, cuts[i]);
        SHOAL_VECTOR_PUSH(&mesh->triangles, &triangle);
    }
    return mesh->triangles.out_of_memory || mesh->finishes.out_of_memory
               ? SHOAL_NO_MEMORY(err, "the triangles")
               : SHOAL_OK;
}

static shoal_status build(shoal_mesh_builder *builder, shoal_error *err)
{
    const shoal_mesh *mesh = builder->mesh;
    reader *read = find_reader(builder->request->path);
    if (!read)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "a mesh's name must end in .obj, .ply, .x3d, .x3dv or .wrl");
    const shoal_status status = read(builder, err);
    if (status) return status;
    if (mesh->textures.out_of_memory || mesh->texels.out_of_memory)
        return SHOAL_NO_MEMORY(err, "the textures");
    if (mesh->points.count == 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "it is empty: it has no points or faces");
    if (mesh->triangles.count == 0 && !builder->request->accepts_bare_points)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "it has %zu points but no faces, so there is no surface",
                          mesh->points.count);
    return SHOAL_OK;
}

shoal_status shoal_mesh_read(const shoal_mesh_request *request, shoal_mesh *mesh, shoal_error *err)
{
    *mesh = (shoal_mesh){0};
    shoal_mesh_builder *builder = calloc(1, sizeof *builder);
    if (!builder) return SHOAL_NO_MEMORY(err, "a mesh");
    builder->request = request;
    builder->mesh = mesh;
    shoal_status status = shoal_mesh_begin_textures(builder, err);
    if (!status && (status = build(builder, err))) shoal_error_prefix(err, "%s", request->path);
    shoal_mesh_end_textures(builder);
    free(builder);
    return status;
}

void shoal_mesh_free(shoal_mesh *mesh)
{
    shoal_vector_free(&mesh->points);
    shoal_vector_free(&mesh->triangles);
    shoal_vector_free(&mesh->finishes);
    shoal_vector_free(&mesh->textures);
    shoal_vector_free(&mesh->texels);
    for (size_t i = 0; i < mesh->pictures.count; i++) free(((char **)mesh->pictures.items)[i]);
    shoal_vector_free(&mesh->pictures);
    shoal_animation_free(&mesh->animation);
}

shoal_box shoal_mesh_box(const shoal_mesh *mesh)
{
    const shoal_vec3 *points = mesh->points.items;
    const shoal_triangle *triangles = mesh->triangles.items;
    shoal_box box = SHOAL_EMPTY_BOX;
    for (size_t i = 0; i < mesh->triangles.count; i++)
        for (int k = 0; k < 3; k++) shoal_box_include(&box, points[triangles[i].points[k]]);
    return box;
}
