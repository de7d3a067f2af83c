/* The classic encoding of X3D, and VRML97. A value's form tells its kind, so no table of fields is needed. */
#include "io/x3d_tree.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    shoal_x3d_tree *tree;
    const char *next; /* the start of a token, or the end */
    uint64_t line;
    int depth;
    shoal_vector prototypes; /* names, each with a space on either side */
} reading;

typedef struct {
    char text[256];
} token;

static const char gaps[] = " ,\t\r\n\f\x1A", word_ends[] = " ,\t\r\n\f\x1A#[]{}\"";

static void advance(reading *r)
{
    r->line += *r->next == '\n' || (*r->next == '\r' && r->next[1] != '\n');
    r->next++;
}

static void skip_gaps(reading *r)
{
    while (*r->next && (*r->next == '#' || strchr(gaps, *r->next))) {
        if (*r->next == '#')
            r->next += strcspn(r->next, "\r\n");
        else
            advance(r);
    }
}

/* Over a bracket, a string or a word. */
static void skip_token(reading *r)
{
    const uint64_t line = r->line;
    if (*r->next == '"') {
        for (advance(r); *r->next && *r->next != '"'; advance(r))
            if (*r->next == '\\' && r->next[1]) advance(r);
        if (!*r->next) shoal_x3d_fail(r->tree, line, "a string begins here and never ends");
    }
    const size_t length = strcspn(r->next, word_ends);
    r->next += length > 0 ? length : *r->next != '\0';
    skip_gaps(r);
}

static token take(reading *r)
{
    token word;
    const size_t length = strcspn(r->next, word_ends);
    snprintf(word.text, sizeof word.text, "%.*s",
             (int)(length < sizeof word.text ? length : sizeof word.text), r->next);
    if (length == 0)
        shoal_x3d_fail(r->tree, r->line,
                       *r->next ? "'%c' stands where a name should" : "the file ends too soon%.0d", *r->next);
    skip_token(r);
    return word;
}

static bool comes(const reading *r, const char *word)
{
    const size_t length = strlen(word);
    return strncmp(r->next, word, length) == 0 &&
           (strchr(word_ends, *word) || strchr(word_ends, r->next[length]));
}

static bool accept(reading *r, const char *word)
{
    const bool has_come = comes(r, word);
    if (has_come) skip_token(r);
    return has_come;
}

/* Whether there is more before the bracket that ends what began on that line. */
static bool goes_on(reading *r, const char *bracket, uint64_t line)
{
    if (!*r->next)
        shoal_x3d_fail(r->tree, line, "what begins here lacks its %s; the file may be cut short", bracket);
    return !r->tree->status && !accept(r, bracket);
}

static bool is_plain_value(const reading *r)
{
    return *r->next && (isdigit((unsigned char)*r->next) || strchr("+-.\"", *r->next) || comes(r, "TRUE") ||
                        comes(r, "FALSE") || comes(r, "true") || comes(r, "false"));
}

/* Over one token, or all that lies within its brackets. */
static void skip_block(reading *r)
{
    int depth = 0;
    do {
        depth += (*r->next == '[' || *r->next == '{') - (*r->next == ']' || *r->next == '}');
        skip_token(r);
    } while (depth > 0 && *r->next);
}

static void read_route(reading *r)
{
    const uint64_t line = r->line;
    token ends[2][2] = {0};
    for (int end = 0; end < 2; end++) {
        token *node = &ends[end][0], *field = &ends[end][1];
        *node = take(r);
        char *dot = strchr(node->text, '.');
        const token rest = dot ? *node : take(r); /* there may be spaces round the dot */
        const char *after = strchr(rest.text, '.');
        if (dot) *dot = '\0';
        if (after) snprintf(field->text, sizeof field->text, "%s", after[1] ? after + 1 : take(r).text);
        if (!after || (end == 0 && !accept(r, "TO")))
            shoal_x3d_fail(r->tree, line, "a route is ROUTE NODE.FIELD TO NODE.FIELD");
    }
    shoal_x3d_add_route(r->tree, ends[0][0].text, ends[1][0].text, ends[1][1].text, line);
}

/* Those that make no node. */
static bool read_statement(reading *r)
{
    if (accept(r, "ROUTE")) {
        read_route(r);
    } else if (accept(r, "PROTO") || accept(r, "EXTERNPROTO")) {
        const token name = take(r);
        shoal_vector_append(&r->prototypes, name.text, strlen(name.text), 1);
        shoal_vector_append(&r->prototypes, " ", 1, 1);
        skip_block(r);
        skip_block(r);
    } else if (accept(r, "UNIT")) {
        const token category = take(r);
        skip_token(r);
        shoal_x3d_set_unit(r->tree, category.text, take(r).text, r->line);
    } else if (accept(r, "PROFILE") || accept(r, "COMPONENT") || accept(r, "EXPORT") || accept(r, "IMPORT") ||
               accept(r, "AS")) {
        skip_token(r);
        while (*r->next == ':' || isdigit((unsigned char)*r->next)) skip_token(r);
    } else if (accept(r, "META")) {
        while (*r->next == '"') skip_token(r);
    } else {
        return false;
    }
    return true;
}

static void read_child(reading *r, shoal_x3d_node *parent, const char *field);

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
static void read_field(reading *r, shoal_x3d_node *node)
{
    /* A Script declares fields of its own. */
    const bool is_event =
        accept(r, "eventIn") || accept(r, "eventOut") || accept(r, "inputOnly") || accept(r, "outputOnly");
    if (is_event || accept(r, "field") || accept(r, "exposedField") || accept(r, "initializeOnly") ||
        accept(r, "inputOutput"))
        skip_token(r);
    if (is_plain_value(r))
        shoal_x3d_fail(r->tree, r->line, "a value in %s has no field's name before it", node->type);
    const token name = take(r);
    const uint64_t opened = r->line;
    if (is_event) return;
    const bool is_list = accept(r, "[");
    if (is_plain_value(r)) {
        const char *start = r->next;
        const uint64_t line = r->line;
        while (is_plain_value(r) || (is_list && !strchr("[]{}", *r->next))) skip_token(r);
        shoal_x3d_add_text(r->tree, node, name.text, start, (size_t)(r->next - start), line);
        if (is_list && !accept(r, "]"))
            shoal_x3d_fail(r->tree, opened, "the %s that begins here lacks its ]", name.text);
    } else if (is_list) {
        while (goes_on(r, "]", opened)) read_child(r, node, name.text);
    } else {
        read_child(r, node, name.text);
    }
}

static bool is_prototype(const reading *r, const char *type)
{
    char spaced[sizeof(token) + 2];
    const int length = snprintf(spaced, sizeof spaced, " %s ", type);
    return memmem(r->prototypes.items, r->prototypes.count, spaced, (size_t)length) != NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
static void read_child(reading *r, shoal_x3d_node *parent, const char *field)
{
    shoal_x3d_tree *tree = r->tree;
    const uint64_t line = r->line;
    if (read_statement(r) || accept(r, "NULL")) return;
    if (accept(r, "USE")) {
        shoal_x3d_add_child(tree, parent, field, shoal_x3d_use(tree, take(r).text, line));
        return;
    }
    const token name = accept(r, "DEF") ? take(r) : (token){""}, type = take(r);
    if (!accept(r, "{"))
        shoal_x3d_fail(tree, line, "'%.80s' is neither a number nor a node with a { after it", type.text);
    if (++r->depth > SHOAL_X3D_DEEPEST)
        shoal_x3d_fail(tree, line, "nodes nest deeper than the limit of %d", SHOAL_X3D_DEEPEST);
    shoal_x3d_node *node =
        shoal_x3d_open(tree, is_prototype(r, type.text) ? "ProtoInstance" : type.text, name.text, line);
    while (goes_on(r, "}", line))
        if (!read_statement(r)) read_field(r, node);
    r->depth--;
    shoal_x3d_close(tree, node);
    shoal_x3d_add_child(tree, parent, field, node);
}

void shoal_x3d_parse_classic(const char *text, shoal_x3d_tree *tree)
{
    reading r = {tree, text, 1};
    if (strncmp(text, "#VRML V1", strlen("#VRML V1")) == 0)
        shoal_x3d_fail(tree, 1, "VRML 1.0 is not supported; save the model as VRML97 or X3D");
    shoal_vector_append(&r.prototypes, " ", 1, 1);
    skip_gaps(&r);
    while (*r.next && !tree->status) read_child(&r, tree->root, "children");
    shoal_vector_free(&r.prototypes);
}
