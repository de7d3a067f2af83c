#include "io/x3d_tree.h"

#include "core/quantity.h"
#include "io/text_file.h"

#include <inttypes.h>
#include <math.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One whose ends were not both defined when it was read. */
typedef struct {
    char *from, *to, *field;
    uint64_t line;
} early_route;

bool shoal_x3d_check(shoal_x3d_tree *tree, uint64_t line, shoal_status status)
{
    if (status && !tree->status) {
        tree->status = status;
        shoal_error_prefix(tree->err, "line %" PRIu64, line);
    }
    return !tree->status;
}

void shoal_x3d_fail(shoal_x3d_tree *tree, uint64_t line, const char *format, ...)
{
    if (tree->status) return;
    va_list args;
    va_start(args, format);
    vsnprintf(tree->err->message, sizeof tree->err->message, format, args);
    va_end(args);
    shoal_x3d_check(tree, line, SHOAL_EINPUT);
}

static bool has_memory(shoal_x3d_tree *tree, bool has)
{
    if (!has && !tree->status) tree->status = SHOAL_NO_MEMORY(tree->err, "its nodes");
    return has;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const shoal_x3d_node *)a)->name, ((const shoal_x3d_node *)b)->name);
}

static shoal_x3d_node *find(const shoal_x3d_tree *tree, const char *name)
{
    shoal_x3d_node *const *found = tfind(&(shoal_x3d_node){(char *)name}, &tree->names, compare_names);
    return found ? *found : NULL;
}

shoal_x3d_node *shoal_x3d_open(shoal_x3d_tree *tree, const char *type, const char *name, uint64_t line)
{
    shoal_x3d_node *node = tree->status ? NULL : calloc(1, sizeof *node);
    if (node) shoal_vector_append(&tree->nodes, &node, 1, sizeof(void *));
    if (!has_memory(tree, node && !tree->nodes.out_of_memory)) {
        free(node);
        return NULL;
    }
    *node = (shoal_x3d_node){strdup(name ? name : ""), strdup(type), line};
    if (!has_memory(tree, node->name && node->type)) return NULL;
    shoal_x3d_node **place = *node->name ? tsearch(node, &tree->names, compare_names) : &node;
    if (has_memory(tree, place))
        *place = node; /* a name that is used again means the later node from there on */
    return node;
}

void shoal_x3d_close(shoal_x3d_tree *tree, shoal_x3d_node *node)
{
    if (tree->status) return;
    node->weight = shoal_x3d_is(node, " Sphere ") ? 10000 : shoal_x3d_is(node, " Cone Cylinder ") ? 500 : 8;
    if (shoal_x3d_is(node, " ElevationGrid "))
        node->weight += 2 * fabs(shoal_x3d_number(tree, node, "xDimension", 0) *
                                 shoal_x3d_number(tree, node, "zDimension", 0));
    node->holds_shapes = shoal_x3d_is(node, " Shape ");
    for (size_t i = 0; i < node->fields.count; i++) {
        const shoal_x3d_field *field = (const shoal_x3d_field *)node->fields.items + i;
        const shoal_x3d_node *child = field->child;
        node->weight += child ? child->weight : field->text ? (double)strlen(field->text) / 32 : 0;
        if (!child) continue;
        node->holds_shapes |= child->holds_shapes;
        if (child->height >= node->height) node->height = child->height + 1;
    }
    if (node->height > SHOAL_X3D_DEEPEST)
        shoal_x3d_fail(tree, node->line, "nodes nest deeper than the limit of %d", SHOAL_X3D_DEEPEST);
}

shoal_x3d_node *shoal_x3d_use(shoal_x3d_tree *tree, const char *name, uint64_t line)
{
    shoal_x3d_node *node = find(tree, name);
    if (!node) shoal_x3d_fail(tree, line, "USE %.80s comes before any DEF of that name", name);
    return node;
}

static void add_field(shoal_x3d_tree *tree, shoal_x3d_node *node, const char *name, shoal_x3d_field field)
{
    if (!tree->status && has_memory(tree, (field.name = strdup(name)))) {
        SHOAL_VECTOR_PUSH(&node->fields, &field);
        if (has_memory(tree, !node->fields.out_of_memory)) return;
    }
    free(field.name);
    free(field.text);
}

void shoal_x3d_add_text(shoal_x3d_tree *tree, shoal_x3d_node *node, const char *field, const char *text,
                        size_t length, uint64_t line)
{
    char *copy = strndup(text, length);
    if (has_memory(tree, copy)) add_field(tree, node, field, (shoal_x3d_field){.text = copy, .line = line});
}

/* A Script may refer to a node that holds it. Its children are never drawn, so they are dropped. */
void shoal_x3d_add_child(shoal_x3d_tree *tree, shoal_x3d_node *node, const char *field, shoal_x3d_node *child)
{
    if (tree->status || shoal_x3d_is(node, " Script field ")) return;
    if (child->weight == 0) shoal_x3d_fail(tree, child->line, "%.80s is used inside itself", child->name);
    add_field(tree, node, field, (shoal_x3d_field){.child = child, .line = child->line});
}

static void join(shoal_x3d_tree *tree, const char *from, const char *to, const char *field, uint64_t line)
{
    shoal_x3d_node *source = find(tree, from), *target = find(tree, to);
    if (source && target)
        add_field(tree, target, field + (strncmp(field, "set_", 4) == 0 ? 4 : 0),
                  (shoal_x3d_field){.source = source, .line = line});
    else
        shoal_x3d_fail(tree, line, "a ROUTE names '%.80s', which has no DEF", source ? to : from);
}

void shoal_x3d_add_route(shoal_x3d_tree *tree, const char *from, const char *to, const char *field,
                         uint64_t line)
{
    if (find(tree, from) && find(tree, to)) {
        join(tree, from, to, field, line);
        return;
    }
    const early_route route = {strdup(from), strdup(to), strdup(field), line};
    SHOAL_VECTOR_PUSH(&tree->early_routes, &route);
    has_memory(tree, route.from && route.to && route.field && !tree->early_routes.out_of_memory);
}

void shoal_x3d_set_unit(shoal_x3d_tree *tree, const char *category, const char *factor, uint64_t line)
{
    double value;
    if (!shoal_parse_real(factor, &value) || value <= 0)
        shoal_x3d_fail(tree, line, "a unit's factor must be a positive number");
    if (strcmp(category, "angle") == 0) tree->angle_unit = value;
    if (strcmp(category, "length") == 0) tree->length_unit = value;
}

void shoal_x3d_parse(const char *path, shoal_x3d_tree *tree)
{
    shoal_vector file = {0};
    tree->angle_unit = tree->length_unit = 1;
    tree->status = shoal_text_read_all(path, INT32_MAX, &file, tree->err);
    tree->root = shoal_x3d_open(tree, "Scene", NULL, 1);
    const char *text = tree->status ? "" : file.items, *start = text + strspn(text, " \t\r\n");
    if (*start == '<')
        shoal_x3d_parse_xml(start[1] == '?' ? start : text, tree); /* nothing may come before a declaration */
    else
        shoal_x3d_parse_classic(text, tree);
    shoal_vector_free(&file);
    shoal_x3d_close(tree, tree->root);
    for (size_t i = 0; i < tree->early_routes.count; i++) {
        const early_route *route = (const early_route *)tree->early_routes.items + i;
        if (!tree->status) join(tree, route->from, route->to, route->field, route->line);
        free(route->from);
        free(route->to);
        free(route->field);
    }
    shoal_vector_free(&tree->early_routes);
}

static void keep(void *node)
{
    (void)node;
}

void shoal_x3d_free(shoal_x3d_tree *tree)
{
    tdestroy(tree->names, keep);
    for (size_t i = 0; i < tree->nodes.count; i++) {
        shoal_x3d_node *node = ((shoal_x3d_node **)tree->nodes.items)[i];
        for (size_t f = 0; f < node->fields.count; f++) {
            shoal_x3d_field *field = (shoal_x3d_field *)node->fields.items + f;
            free(field->name);
            free(field->text);
            shoal_vector_free(&field->numbers);
        }
        shoal_vector_free(&node->fields);
        free(node->name);
        free(node->type);
        free(node);
    }
    shoal_vector_free(&tree->nodes);
}
