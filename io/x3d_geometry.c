#include "io/x3d_scene.h"

#include <string.h>

enum { SECTORS = 96 };

static void put(shoal_vector *vector, double value)
{
    SHOAL_VECTOR_PUSH(vector, &value);
}

static void put_point(shoal_x3d_faces *faces, double x, double y, double z)
{
    shoal_vector_append(&faces->own_points, (double[]){x, y, z}, 3, sizeof x);
}

static void put_corner(shoal_x3d_faces *faces, size_t point, double u, double v)
{
    const size_t uv = faces->own_uvs.count / 2;
    put(&faces->own_indices, (double)point);
    put(&faces->own_uv_indices, (double)uv);
    put(&faces->own_uvs, u);
    put(&faces->own_uvs, v);
}

static void end_face(shoal_x3d_faces *faces)
{
    put(&faces->own_indices, -1);
    put(&faces->own_uv_indices, -1);
}

static void make_box(shoal_x3d_tree *tree, const shoal_x3d_node *node, shoal_x3d_faces *faces)
{
    static const uint8_t sides[6][4] = {{4, 5, 7, 6}, {1, 0, 2, 3}, {5, 1, 3, 7},
                                        {0, 4, 6, 2}, {6, 7, 3, 2}, {0, 1, 5, 4}};
    double size[3] = {2, 2, 2};
    shoal_x3d_entry(tree, node, "size", 3, size);
    for (int k = 0; k < 8; k++)
        put_point(faces, size[0] * ((k & 1) - 0.5), size[1] * ((k >> 1 & 1) - 0.5),
                  size[2] * ((k >> 2) - 0.5));
    for (size_t side = 0; side < 6; side++) {
        for (int k = 0; k < 4; k++) put_corner(faces, sides[side][k], k == 1 || k == 2, k >= 2);
        end_face(faces);
    }
}

/* A circle about the y axis, or a point on it. The seam of a texture is at the back. */
typedef struct {
    size_t first;
    double radius, v;
} ring;

static ring put_ring(shoal_x3d_faces *faces, double radius, double y, double v)
{
    const ring made = {faces->own_points.count / 3, radius, v};
    for (int i = 0; i < (radius == 0 ? 1 : SECTORS); i++)
        put_point(faces, -radius * sin(2 * M_PI * i / SECTORS), y, -radius * cos(2 * M_PI * i / SECTORS));
    return made;
}

static void put_band(shoal_x3d_faces *faces, ring low, ring high)
{
    for (size_t i = 0; i < SECTORS; i++) {
        for (size_t k = 0; k < 4; k++) {
            const ring on = k < 2 ? low : high;
            const size_t sector = i + (k == 1 || k == 2);
            if (on.radius != 0)
                put_corner(faces, on.first + sector % SECTORS, (double)sector / SECTORS, on.v);
            if (on.radius == 0 && k % 2) put_corner(faces, on.first, ((double)i + 0.5) / SECTORS, on.v);
        }
        end_face(faces);
    }
}

static void put_cap(shoal_x3d_faces *faces, ring rim, int facing)
{
    for (size_t i = 0; i < SECTORS && rim.radius != 0; i++) {
        const size_t sector = facing > 0 ? i : SECTORS - 1 - i;
        const double angle = 2 * M_PI * (double)sector / SECTORS;
        put_corner(faces, rim.first + sector, 0.5 - sin(angle) / 2, 0.5 + facing * cos(angle) / 2);
    }
    end_face(faces);
}

static void make_sphere(shoal_x3d_tree *tree, const shoal_x3d_node *node, shoal_x3d_faces *faces)
{
    enum { BANDS = SECTORS / 2 };
    const double radius = shoal_x3d_number(tree, node, "radius", 1);
    ring low = put_ring(faces, 0, -radius, 0);
    for (int band = 1; band <= BANDS; band++) {
        const double v = (double)band / BANDS;
        const ring high =
            put_ring(faces, band < BANDS ? radius * sin(M_PI * v) : 0, -radius * cos(M_PI * v), v);
        put_band(faces, low, high);
        low = high;
    }
}

static void make_cylinder(shoal_x3d_tree *tree, const shoal_x3d_node *node, shoal_x3d_faces *faces)
{
    const bool is_cone = shoal_x3d_is(node, " Cone ");
    const double radius = shoal_x3d_number(tree, node, is_cone ? "bottomRadius" : "radius", 1),
                 height = shoal_x3d_number(tree, node, "height", 2);
    const ring low = put_ring(faces, radius, -height / 2, 0),
               high = put_ring(faces, is_cone ? 0 : radius, height / 2, 1);
    if (shoal_x3d_flag(node, "side", true)) put_band(faces, low, high);
    if (shoal_x3d_flag(node, "bottom", true)) put_cap(faces, low, -1);
    if (!is_cone && shoal_x3d_flag(node, "top", true)) put_cap(faces, high, 1);
}

static void make_grid(shoal_x3d_tree *tree, const shoal_x3d_node *node, shoal_x3d_faces *faces)
{
    const shoal_x3d_list heights = shoal_x3d_numbers(tree, node, "height", 1);
    const double across = shoal_x3d_number(tree, node, "xDimension", 0),
                 deep = shoal_x3d_number(tree, node, "zDimension", 0);
    const double x_spacing = shoal_x3d_number(tree, node, "xSpacing", 1),
                 z_spacing = shoal_x3d_number(tree, node, "zSpacing", 1);
    if (across < 2 || deep < 2) return;
    if (floor(across) * floor(deep) > (double)heights.count)
        shoal_x3d_fail(tree, heights.line, "an ElevationGrid of %g by %g has only %zu heights", across, deep,
                       heights.count);
    const size_t columns = tree->status ? 0 : (size_t)across, rows = tree->status ? 0 : (size_t)deep;
    for (size_t row = 0, at = 0; row < rows; row++) {
        for (size_t column = 0; column < columns; column++, at++) {
            put_point(faces, (double)column * x_spacing, heights.at[at], (double)row * z_spacing);
            put(&faces->own_uvs, (double)column / (double)(columns - 1));
            put(&faces->own_uvs, (double)row / (double)(rows - 1));
            if (row == 0 || column == 0) continue;
            const double corners[] = {(double)(at - columns - 1), (double)(at - 1), (double)at,
                                      (double)(at - columns), -1};
            shoal_vector_append(&faces->own_indices, corners, SHOAL_LEN(corners), sizeof *corners);
        }
    }
}

/* Sets of triangles or quadrilaterals, strips and fans, with indices or with their points in order. */
static void list_runs(shoal_x3d_tree *tree, const shoal_x3d_node *node, shoal_x3d_faces *faces)
{
    const bool is_indexed = strstr(node->type, "Indexed"), is_strip = strstr(node->type, "Strip"),
               is_fan = strstr(node->type, "Fan");
    const size_t corners = strstr(node->type, "Quad") ? 4 : 3;
    const shoal_x3d_list index = shoal_x3d_numbers(tree, node, "index", 1),
                         lengths = shoal_x3d_numbers(tree, node, is_strip ? "stripCount" : "fanCount", 1);
    for (size_t i = 0, first = 0, run = 0; i < (is_indexed ? index.count : faces->points.count); i++) {
        if (!is_indexed && (is_strip || is_fan) && run < lengths.count &&
            (double)(i - first) >= lengths.at[run])
            first = i, run++;
        if (!is_indexed && (is_strip || is_fan) && run == lengths.count) break;
        if (is_indexed && index.at[i] == -1) first = i + 1;
        if (i + 1 < first + corners) continue;
        const size_t odd = is_strip && (i - first) % 2;
        const size_t places[] = {is_fan ? first : i + 1 - corners + odd, i + 2 - corners - odd,
                                 i + 3 - corners, i};
        for (size_t k = 0; k < corners; k++)
            put(&faces->own_indices, is_indexed ? index.at[places[k]] : (double)places[k]);
        put(&faces->own_indices, -1);
        if (!is_strip && !is_fan) first = i + 1;
    }
    faces->crease = shoal_x3d_flag(node, "normalPerVertex", true) ? M_PI : 0;
}

static void adopt(shoal_x3d_tree *tree, shoal_x3d_list *list, const shoal_vector *own, size_t width,
                  uint64_t line)
{
    if (own->out_of_memory && !tree->status)
        shoal_x3d_check(tree, line, SHOAL_NO_MEMORY(tree->err, "a shape"));
    if (own->count > 0) *list = (shoal_x3d_list){own->items, own->count / width, line};
}

bool shoal_x3d_list_faces(shoal_x3d_tree *tree, shoal_x3d_node *geometry, shoal_x3d_faces *faces)
{
    faces->uvs = shoal_x3d_numbers(tree, shoal_x3d_child(geometry, " TextureCoordinate "), "point", 2);
    faces->crease = shoal_x3d_is(geometry, " Sphere Cone Cylinder ")
                        ? 0.2
                        : tree->angle_unit * shoal_x3d_number(tree, geometry, "creaseAngle", 0);
    if (shoal_x3d_is(geometry, " IndexedFaceSet ")) {
        faces->indices = shoal_x3d_numbers(tree, geometry, "coordIndex", 1);
        faces->uv_indices = shoal_x3d_numbers(tree, geometry, "texCoordIndex", 1);
    } else if (shoal_x3d_is(geometry,
                            " TriangleSet QuadSet TriangleStripSet TriangleFanSet IndexedTriangleSet "
                            "IndexedQuadSet IndexedTriangleStripSet IndexedTriangleFanSet ")) {
        list_runs(tree, geometry, faces);
    } else if (shoal_x3d_is(geometry, " ElevationGrid ")) {
        make_grid(tree, geometry, faces);
    } else if (shoal_x3d_is(geometry, " Box Sphere Cone Cylinder ")) {
        (shoal_x3d_is(geometry, " Box ")      ? make_box
         : shoal_x3d_is(geometry, " Sphere ") ? make_sphere
                                              : make_cylinder)(tree, geometry, faces);
    } else if (!shoal_x3d_is(geometry, " PointSet LineSet IndexedLineSet ")) {
        return false;
    }
    adopt(tree, &faces->points, &faces->own_points, 3, geometry->line);
    adopt(tree, &faces->indices, &faces->own_indices, 1, geometry->line);
    adopt(tree, &faces->uv_indices, &faces->own_uv_indices, 1, geometry->line);
    if (faces->uvs.count == 0) adopt(tree, &faces->uvs, &faces->own_uvs, 2, geometry->line);
    return true;
}
