#include "io/x3d_scene.h"

#include <string.h>

/* Colours, normals or texture coordinates, and how a corner finds its own. */
typedef struct {
    const char *name;
    size_t width;
    shoal_x3d_list values, indices;
    bool is_per_face;
} attribute;

typedef struct {
    const shoal_x3d_place *place;
    shoal_x3d_tree *tree;
    shoal_x3d_faces faces;
    size_t first_point, track;
    uint32_t colour;
    attribute colours, normals, uvs;
    shoal_affine uv_map, projection; /* the second gives texture coordinates where there are none */
} shaping;

static shoal_vec3 vec3_at(const double *values)
{
    return (shoal_vec3){{values[0], values[1], values[2]}};
}

static bool is_index(shaping *s, double index, size_t count, const char *what, size_t place, uint64_t line)
{
    if (index >= 0 && index < (double)count && index == floor(index)) return true;
    shoal_x3d_fail(s->tree, line,
                   "the index %.12g, entry %zu of the list that begins here, is out of range: there are %zu "
                   "%s, counted from 0",
                   index, place, count, what);
    return false;
}

/* NULL if there are none. */
static const double *look_up(shaping *s, const attribute *a, size_t face, size_t corner)
{
    if (a->values.count == 0) return NULL;
    const size_t place = a->is_per_face ? face : corner;
    const shoal_x3d_list *indices = a->indices.count > 0 || a->is_per_face ? &a->indices : &s->faces.indices;
    if (indices->count > 0 && place >= indices->count)
        shoal_x3d_fail(s->tree, indices->line, "the list of indices of %s ends before the faces do", a->name);
    const double index = place < indices->count ? indices->at[place] : (double)place;
    return is_index(s, index, a->values.count, a->name, place, indices->line)
               ? a->values.at + (size_t)index * a->width
               : NULL;
}

static shoal_corner make_corner(shaping *s, size_t point, size_t face, size_t place)
{
    const double *colour = look_up(s, &s->colours, face, place),
                 *normal = look_up(s, &s->normals, face, place), *uv = look_up(s, &s->uvs, face, place);
    const shoal_vec3 turned =
        normal ? shoal_vec3_unit(shoal_affine_normal(&s->place->map, vec3_at(normal))) : (shoal_vec3){0};
    const shoal_vec3 mapped = shoal_affine_apply(
        &s->uv_map, uv ? (shoal_vec3){{uv[0], uv[1]}}
                       : shoal_affine_apply(&s->projection, vec3_at(s->faces.points.at + 3 * point)));
    return (shoal_corner){(uint32_t)(s->first_point + point),
                          colour ? shoal_colour_pack(colour[0], colour[1], colour[2]) : s->colour,
                          {(float)turned.at[0], (float)turned.at[1], (float)turned.at[2]},
                          {(float)mapped.at[0], (float)mapped.at[1]}};
}

static void add_faces(shaping *s)
{
    shoal_mesh_builder *builder = s->place->builder;
    shoal_x3d_tree *tree = s->tree;
    const shoal_x3d_list indices = s->faces.indices;
    for (size_t first = 0, end = 0, face = 0; first < indices.count && !tree->status; first = ++end) {
        while (end < indices.count && indices.at[end] != -1) end++;
        if (end == first ||
            !shoal_x3d_check(tree, indices.line, shoal_face_check_count((double)(end - first), tree->err)))
            continue;
        builder->face.count = end - first;
        for (size_t i = first;
             i < end && is_index(s, indices.at[i], s->faces.points.count, "points", i, indices.line); i++)
            builder->face.corners[i - first] = make_corner(s, (size_t)indices.at[i], face, i);
        if (!tree->status) shoal_x3d_check(tree, indices.line, shoal_mesh_add_face(builder, tree->err));
        face++;
    }
}

/* A Coordinate without points of its own starts from its first key. */
static void find_points(shaping *s, shoal_x3d_node *coordinate)
{
    shoal_x3d_list *points = &s->faces.points;
    s->faces.coordinate = coordinate;
    *points = shoal_x3d_numbers(s->tree, coordinate, "point", 3);
    if (!(s->track = shoal_x3d_find_track(s->place, coordinate, "point", " CoordinateInterpolator "))) return;
    const shoal_x3d_node *source = shoal_x3d_source(coordinate, "point");
    const shoal_keyframes *track =
        (const shoal_keyframes *)s->place->builder->mesh->animation.tracks.items + s->track - 1;
    if (points->count > 0 && 3 * points->count != track->width)
        shoal_x3d_fail(
            s->tree, source->line,
            "%.80s has %zu keys and %zu values, but each key takes one for each of the %zu points of %.80s",
            source->name, track->key_count, track->key_count * track->width / 3, points->count,
            coordinate->name);
    if (points->count == 0)
        *points = (shoal_x3d_list){shoal_x3d_numbers(s->tree, source, "keyValue", 3).at, track->width / 3,
                                   source->line};
}

/* Shapes that use one Coordinate under one Transform share its points. */
static void add_points(shaping *s)
{
    const shoal_x3d_place *place = s->place;
    const shoal_x3d_list points = s->faces.points;
    shoal_mesh *mesh = place->builder->mesh;
    shoal_x3d_node *coordinate = s->faces.coordinate;
    const bool is_shared = coordinate && coordinate->joint == place->joint;
    s->first_point = is_shared ? coordinate->points_end - points.count : mesh->points.count;
    if (is_shared || points.count == 0) return;
    for (size_t i = 0; i < points.count && !s->tree->status; i++)
        shoal_x3d_check(s->tree, points.line,
                        shoal_mesh_add_point(
                            mesh, shoal_affine_apply(&place->map, vec3_at(points.at + 3 * i)), s->tree->err));
    if (coordinate) coordinate->joint = place->joint, coordinate->points_end = mesh->points.count;
    if (!s->track && !place->moves) return;
    const shoal_moving_part part = {{s->first_point, points.count},
                                    s->track ? s->track
                                             : shoal_x3d_add_still_track(place, points.at, 3 * points.count),
                                    place->joint};
    SHOAL_VECTOR_PUSH(&mesh->animation.parts, &part);
}

/* Along the two longest sides of the points' box, with the longest from 0 to 1. */
static shoal_affine project(shoal_x3d_list points)
{
    shoal_box box = SHOAL_EMPTY_BOX;
    shoal_affine map = {0};
    for (size_t i = 0; i < points.count; i++) shoal_box_include(&box, vec3_at(points.at + 3 * i));
    shoal_vec3 sides = shoal_vec3_minus(box.high, box.low);
    const double longest = fmax(sides.at[0], fmax(sides.at[1], sides.at[2]));
    for (int row = 0; row < 2 && longest > 0; row++) {
        int axis = sides.at[1] > sides.at[0];
        if (sides.at[2] > sides.at[axis]) axis = 2;
        map.rows[row].at[axis] = 1 / longest;
        map.shift.at[row] = -box.low.at[axis] / longest;
        sides.at[axis] = -1;
    }
    return map;
}

static void read_looks(shaping *s, const shoal_x3d_node *appearance, const shoal_x3d_node *geometry)
{
    shoal_x3d_tree *tree = s->tree;
    const shoal_x3d_node *colours = shoal_x3d_child(geometry, " Color ColorRGBA "),
                         *normals = shoal_x3d_child(geometry, " Normal ");
    const size_t width = shoal_x3d_is(colours, " ColorRGBA ") ? 4 : 3;
    s->colour = shoal_x3d_use_appearance(s->place, appearance, &s->uv_map);
    s->colours = (attribute){"colours", width, shoal_x3d_numbers(tree, colours, "color", width),
                             shoal_x3d_numbers(tree, geometry, "colorIndex", 1),
                             !shoal_x3d_flag(geometry, "colorPerVertex", true)};
    s->uvs = (attribute){"texture coordinates", 2, s->faces.uvs, s->faces.uv_indices};
    if (s->uvs.values.count == 0) s->projection = project(s->faces.points);
    /* The normals of what moves are worked out again in each frame. */
    const bool moves = s->place->builder->request->wants_animation && (s->track || s->place->moves),
               are_flat = !shoal_x3d_flag(geometry, "normalPerVertex", true);
    s->normals = (attribute){"normals", 3, shoal_x3d_numbers(tree, moves ? NULL : normals, "vector", 3),
                             shoal_x3d_numbers(tree, geometry, "normalIndex", 1), are_flat};
    s->place->builder->face.crease =
        s->normals.values.count > 0 ? 0 : (float)fmax(s->faces.crease, normals && !are_flat ? 1 : 0);
    shoal_x3d_warn_if_driven(s->place, colours);
}

void shoal_x3d_add_shape(const shoal_x3d_place *place, const shoal_x3d_node *shape)
{
    shaping s = {place, place->tree};
    shoal_x3d_node *geometry = NULL;
    for (size_t i = 0; i < shape->fields.count; i++) {
        shoal_x3d_node *child = ((const shoal_x3d_field *)shape->fields.items)[i].child;
        if (child && !shoal_x3d_is(child, " Appearance ") && !strstr(child->type, "Metadata"))
            geometry = child;
    }
    if (!geometry) return;
    const shoal_x3d_node *unknown = shoal_x3d_child(geometry, " GeoCoordinate ProtoInstance ");
    find_points(&s, shoal_x3d_child(geometry, " Coordinate CoordinateDouble "));
    if (unknown || !shoal_x3d_list_faces(s.tree, geometry, &s.faces))
        shoal_x3d_fail(s.tree, geometry->line,
                       "%.80s is not supported; export the shape as an IndexedFaceSet",
                       (unknown ? unknown : geometry)->type);
    if (place->builder->request->wants_looks)
        read_looks(&s, shoal_x3d_child(shape, " Appearance "), geometry);
    shoal_x3d_warn_if_driven(place, geometry);
    add_points(&s);
    add_faces(&s);
    shoal_vector_free(&s.faces.own_points);
    shoal_vector_free(&s.faces.own_indices);
    shoal_vector_free(&s.faces.own_uvs);
    shoal_vector_free(&s.faces.own_uv_indices);
}
