#include "core/quantity.h"
#include "io/x3d_tree.h"

#include <string.h>

bool shoal_x3d_is(const shoal_x3d_node *node, const char *types)
{
    const size_t length = node ? strlen(node->type) : 0;
    for (const char *at = types; length > 0 && (at = strstr(at, node->type)); at++)
        if (at[-1] == ' ' && at[length] == ' ') return true;
    return false;
}

static shoal_x3d_field *field_at(const shoal_x3d_node *node, size_t index)
{
    return node && index < node->fields.count ? (shoal_x3d_field *)node->fields.items + index : NULL;
}

shoal_x3d_node *shoal_x3d_child(const shoal_x3d_node *node, const char *types)
{
    const shoal_x3d_field *field;
    for (size_t i = 0; (field = field_at(node, i)); i++)
        if (shoal_x3d_is(field->child, types)) return field->child;
    return NULL;
}

shoal_x3d_node *shoal_x3d_source(const shoal_x3d_node *node, const char *name)
{
    const shoal_x3d_field *field;
    for (size_t i = 0; (field = field_at(node, i)); i++)
        if (field->source && strcmp(field->name, name) == 0 && !strstr(field->source->type, "Sensor"))
            return field->source;
    return NULL;
}

/* Of several, the last counts. */
static shoal_x3d_field *find_text(const shoal_x3d_node *node, const char *name)
{
    shoal_x3d_field *field, *found = NULL;
    for (size_t i = 0; (field = field_at(node, i)); i++)
        if (field->text && strcmp(field->name, name) == 0) found = field;
    return found;
}

const char *shoal_x3d_text(const shoal_x3d_node *node, const char *name)
{
    const shoal_x3d_field *field = find_text(node, name);
    return field ? field->text : "";
}

bool shoal_x3d_flag(const shoal_x3d_node *node, const char *name, bool otherwise)
{
    const char *text = shoal_x3d_text(node, name);
    /* The text runs on through any comment after the value. */
    return *text ? strncasecmp(text + strspn(text, " \""), "true", strlen("true")) == 0 : otherwise;
}

static void parse_numbers(shoal_x3d_tree *tree, const shoal_x3d_node *node, shoal_x3d_field *field)
{
    static const char gaps[] = " ,\t\r\n#";
    uint64_t line = field->line;
    for (const char *next = field->text; *next && !tree->status;) {
        const char *word = next;
        double value;
        if (*next == '#')
            next += strcspn(next, "\r\n");
        else if (strchr(gaps, *next))
            line += *next++ == '\n';
        else if (shoal_take_real(&next, &value) && strchr(gaps, *next))
            SHOAL_VECTOR_PUSH(&field->numbers, &value);
        else
            shoal_x3d_fail(tree, line, "'%.*s' in the %s of %s is not a finite number",
                           (int)(strcspn(word, gaps) % 80), word, field->name, node->type);
    }
    if (field->numbers.out_of_memory) shoal_x3d_check(tree, line, SHOAL_NO_MEMORY(tree->err, "its numbers"));
}

shoal_x3d_list shoal_x3d_numbers(shoal_x3d_tree *tree, const shoal_x3d_node *node, const char *name,
                                 size_t width)
{
    shoal_x3d_field *field = find_text(node, name);
    if (!field) return (shoal_x3d_list){.line = node ? node->line : 0};
    if (field->numbers.count == 0) parse_numbers(tree, node, field);
    if (field->numbers.count % width)
        shoal_x3d_fail(tree, field->line, "the %s of %s has %zu numbers, but they come in groups of %zu",
                       name, node->type, field->numbers.count, width);
    return (shoal_x3d_list){field->numbers.items, tree->status ? 0 : field->numbers.count / width,
                            field->line};
}

void shoal_x3d_entry(shoal_x3d_tree *tree, const shoal_x3d_node *node, const char *name, size_t width,
                     double *values)
{
    const shoal_x3d_list list = shoal_x3d_numbers(tree, node, name, 1);
    if (list.count == width)
        memcpy(values, list.at, width * sizeof *values);
    else if (list.count > 0)
        shoal_x3d_fail(tree, list.line, "the %s of %s has %zu numbers, but takes %zu", name, node->type,
                       list.count, width);
}

double shoal_x3d_number(shoal_x3d_tree *tree, const shoal_x3d_node *node, const char *name, double otherwise)
{
    shoal_x3d_entry(tree, node, name, 1, &otherwise);
    return otherwise;
}
