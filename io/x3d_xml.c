#include "io/x3d_tree.h"

#include <expat.h>
#include <string.h>

/* expat opens nothing by itself. */
typedef struct {
    shoal_x3d_tree *tree;
    XML_Parser parser;
    shoal_x3d_node *open[SHOAL_X3D_DEEPEST + 1];
    size_t depth, skipped; /* the second: levels inside an element whose content does not count */
} reading;

static const char *attribute(const char **attributes, const char *name)
{
    while (*attributes && strcmp(*attributes, name) != 0) attributes += 2;
    return *attributes ? attributes[1] : "";
}

static void begin_element(void *context, const char *type, const char **attributes)
{
    reading *r = context;
    shoal_x3d_tree *tree = r->tree;
    const uint64_t line = XML_GetCurrentLineNumber(r->parser);
    const char *used = attribute(attributes, "USE");
    if (r->skipped++ > 0 || tree->status || strstr(type, "ProtoDeclare")) return;
    if (strcmp(type, "ROUTE") == 0) {
        shoal_x3d_add_route(tree, attribute(attributes, "fromNode"), attribute(attributes, "toNode"),
                            attribute(attributes, "toField"), line);
    } else if (strcmp(type, "unit") == 0) {
        shoal_x3d_set_unit(tree, attribute(attributes, "category"), attribute(attributes, "conversionFactor"),
                           line);
    } else if (*used) {
        shoal_x3d_add_child(tree, r->open[r->depth], attribute(attributes, "containerField"),
                            shoal_x3d_use(tree, used, line));
    } else if (r->depth == SHOAL_X3D_DEEPEST) {
        shoal_x3d_fail(tree, line, "nodes nest deeper than the limit of %d", SHOAL_X3D_DEEPEST);
    } else {
        shoal_x3d_node *node = r->open[++r->depth] =
            shoal_x3d_open(tree, type, attribute(attributes, "DEF"), line);
        for (; *attributes; attributes += 2)
            shoal_x3d_add_text(tree, node, attributes[0], attributes[1], strlen(attributes[1]), line);
        r->skipped = 0;
    }
}

static void end_element(void *context, const char *type)
{
    reading *r = context;
    (void)type;
    if (r->skipped > 0) {
        r->skipped--;
        return;
    }
    shoal_x3d_node *node = r->open[r->depth--];
    shoal_x3d_close(r->tree, node);
    shoal_x3d_add_child(r->tree, r->open[r->depth], shoal_x3d_text(node, "containerField"), node);
}

static int refuse_entity(XML_Parser parser, const char *context, const char *base, const char *address,
                         const char *public_name)
{
    (void)context, (void)base, (void)public_name;
    shoal_x3d_fail(
        ((reading *)XML_GetUserData(parser))->tree, XML_GetCurrentLineNumber(parser),
        "it takes text from %.200s, and shoal never follows an external entity; put that text in the file",
        address);
    return XML_STATUS_ERROR;
}

void shoal_x3d_parse_xml(const char *text, shoal_x3d_tree *tree)
{
    reading r = {tree, XML_ParserCreate(NULL), {tree->root}};
    if (!r.parser) {
        shoal_x3d_check(tree, 1, SHOAL_NO_MEMORY(tree->err, "an XML parser"));
        return;
    }
    XML_SetUserData(r.parser, &r);
    XML_SetElementHandler(r.parser, begin_element, end_element);
    XML_SetExternalEntityRefHandler(r.parser, refuse_entity);
    if (XML_Parse(r.parser, text, (int)strlen(text), true) != XML_STATUS_OK)
        shoal_x3d_fail(tree, XML_GetCurrentLineNumber(r.parser), "it is not sound XML: %s",
                       XML_ErrorString(XML_GetErrorCode(r.parser)));
    XML_ParserFree(r.parser);
}
