/* An X3D or VRML file as nodes and fields, whichever way it was encoded. All Local.
 *
 * The first failure stays in the tree, with its line. Every call after it does nothing and yields a default.
 */
#ifndef SHOAL_X3D_TREE_H
#define SHOAL_X3D_TREE_H

#include "core/error.h"
#include "core/vector.h"

#include <stdint.h>

enum { SHOAL_X3D_DEEPEST = 256 };

typedef struct shoal_x3d_node shoal_x3d_node;

/* It has one of: text, a child, or the source of a ROUTE that leads to it. Each child has a field to itself.
 */
typedef struct {
    char *name, *text;
    shoal_x3d_node *child, *source;
    uint64_t line;
    shoal_vector numbers; /* the text as doubles, once they have been asked for */
} shoal_x3d_field;

struct shoal_x3d_node {
    char *name, *type;
    uint64_t line;
    shoal_vector fields;
    /* Set when it is closed. They count its children as often as they are used. */
    double weight; /* roughly, in triangles; 0 while it is open */
    int height;
    bool holds_shapes;
    /* For the reader of the scene: the number of an interpolator's track or of a texture, and where a
     * Coordinate's points went last. */
    size_t number, joint, points_end;
};

/* The caller sets err, and zeros the rest. */
typedef struct {
    shoal_error *err;
    shoal_status status;
    shoal_x3d_node *root;
    shoal_vector nodes, early_routes;
    void *names;
    double angle_unit, length_unit;
} shoal_x3d_tree;

/* Free the tree whatever this leaves in its status. */
void shoal_x3d_parse(const char *path, shoal_x3d_tree *tree);
void shoal_x3d_free(shoal_x3d_tree *tree);
__attribute__((format(printf, 3, 4))) void shoal_x3d_fail(shoal_x3d_tree *tree, uint64_t line,
                                                          const char *format, ...);
/* For the status of a call that was given the tree's err. Returns whether all is well. */
bool shoal_x3d_check(shoal_x3d_tree *tree, uint64_t line, shoal_status status);

/* For the two parsers. They add to the root, which is open. Names and text are copied. */
void shoal_x3d_parse_xml(const char *text, shoal_x3d_tree *tree);
void shoal_x3d_parse_classic(const char *text, shoal_x3d_tree *tree);
shoal_x3d_node *shoal_x3d_open(shoal_x3d_tree *tree, const char *type, const char *name, uint64_t line);
void shoal_x3d_close(shoal_x3d_tree *tree, shoal_x3d_node *node);
shoal_x3d_node *shoal_x3d_use(shoal_x3d_tree *tree, const char *name, uint64_t line);
void shoal_x3d_add_text(shoal_x3d_tree *tree, shoal_x3d_node *node, const char *field, const char *text,
                        size_t length, uint64_t line);
void shoal_x3d_add_child(shoal_x3d_tree *tree, shoal_x3d_node *node, const char *field,
                         shoal_x3d_node *child);
void shoal_x3d_add_route(shoal_x3d_tree *tree, const char *from, const char *to, const char *field,
                         uint64_t line);
void shoal_x3d_set_unit(shoal_x3d_tree *tree, const char *category, const char *factor, uint64_t line);

/* The rest accept a NULL node, which has no fields. Types are given as words, each with a space on either
 * side. */
bool shoal_x3d_is(const shoal_x3d_node *node, const char *types);
/* The first of one of these types. */
shoal_x3d_node *shoal_x3d_child(const shoal_x3d_node *node, const char *types);
/* What drives the field, other than a sensor that waits for a user. */
shoal_x3d_node *shoal_x3d_source(const shoal_x3d_node *node, const char *name);
bool shoal_x3d_flag(const shoal_x3d_node *node, const char *name, bool otherwise);
/* Empty if there is none. */
const char *shoal_x3d_text(const shoal_x3d_node *node, const char *name);

typedef struct {
    const double *at;
    size_t count; /* of entries, each of several numbers */
    uint64_t line;
} shoal_x3d_list;

/* The tree owns the numbers. */
shoal_x3d_list shoal_x3d_numbers(shoal_x3d_tree *tree, const shoal_x3d_node *node, const char *name,
                                 size_t width);
/* A field of one entry, which replaces the values if it is there. */
void shoal_x3d_entry(shoal_x3d_tree *tree, const shoal_x3d_node *node, const char *name, size_t width,
                     double *values);
double shoal_x3d_number(shoal_x3d_tree *tree, const shoal_x3d_node *node, const char *name, double otherwise);

#endif
