#include "io/obj_screen.h"

#include "io/folders.h"
#include "io/text_file.h"
#include "io/words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { POINT, UV, NORMAL, KINDS };
enum { FACES_A_PIECE = 1 << 16, LONGEST_CORNER = 64 };

static const char *const kind_names[KINDS] = {"v", "vt", "vn"};

typedef struct {
    shoal_mesh_builder *builder;
    shoal_obj_text *text;
    uint64_t line_number;
    /* A face may name what comes later, so the highest indices are checked at the end. */
    struct {
        int64_t count, highest;
        uint64_t line_of_highest;
    } kinds[KINDS];
    uint64_t faces;
    shoal_path material;
    bool lacks_library, shifts_textures;
    bool has_byte_colours; /* once one shows it, so that 1 1 1 stays nearly black */
    char line[LONGEST_CORNER * (SHOAL_MOST_CORNERS + 1)];
} screening;

static void put(shoal_vector *text, const char *words)
{
    shoal_vector_append(text, words, strlen(words), 1);
}

static void put_line(shoal_vector *text, const char *keyword, const char *rest)
{
    put(text, keyword);
    put(text, " ");
    /* To assimp, a backslash may join two lines. */
    for (; *rest; rest++) shoal_vector_append(text, *rest == '\\' ? "/" : rest, 1, 1);
    put(text, "\n");
}

/* Returns the end. With printf, this would be a third of the time that a file takes. */
static char *put_whole(char *to, char before, uint64_t number)
{
    *to++ = before;
    for (uint64_t rest = number; rest >= 10; rest /= 10) to++;
    for (char *digit = to; (*digit = (char)('0' + number % 10)) && (number /= 10);) digit--;
    return to + 1;
}

static void put_built(screening *s, shoal_vector *text, char keyword, char *end)
{
    s->line[0] = keyword;
    *end++ = '\n';
    shoal_vector_append(text, s->line, (size_t)(end - s->line), 1);
}

static shoal_status screen_point(screening *s, char *rest, shoal_error *err)
{
    const uint64_t index = (uint64_t)s->kinds[POINT].count++;
    shoal_vec3 point;
    double more[4];
    const shoal_status status = shoal_words_numbers(&rest, point.at, 3, err);
    if (status) return status;
    const bool has_colour = shoal_words_leading_numbers(&rest, more, 3) == 3;
    s->has_byte_colours |= has_colour && fmax(more[0], fmax(more[1], more[2])) >= 2;
    const double full = s->has_byte_colours ? 255 : 1;
    char *end = put_whole(put_whole(s->line + 1, ' ', index / SHOAL_OBJ_INDEX_BASE), ' ',
                          index % SHOAL_OBJ_INDEX_BASE);
    put_built(
        s, &s->text->vertices, 'v',
        put_whole(end, ' ',
                  has_colour ? 1 + shoal_colour_pack(more[0] / full, more[1] / full, more[2] / full) : 0));
    return shoal_mesh_add_point(s->builder->mesh, point, err);
}

/* Exporters write nan for the normal of a face without area. Such a vector counts, and is zero. */
static shoal_status screen_vector(screening *s, int kind, char *rest, shoal_error *err)
{
    const bool is_plain = !rest[strspn(rest, "0123456789+-.eE \t")];
    s->kinds[kind].count++;
    if (!s->builder->request->wants_looks) return SHOAL_OK;
    if (!is_plain && !strcasestr(rest, "nan") && !strcasestr(rest, "in")) {
        double values[3];
        return shoal_words_numbers(&rest, values, shoal_min(shoal_words_count(rest), 3), err)
                   ? SHOAL_EINPUT
                   : SHOAL_FAIL(err, SHOAL_EINPUT, "a %s is two or three decimal numbers", kind_names[kind]);
    }
    put(&s->text->vertices, kind == UV ? "vt" : "vn");
    for (int i = 0; i < (kind == UV ? 2 : 3); i++) {
        const char *word = shoal_words_next(&rest);
        const bool is_negative = *word == '-';
        put(&s->text->vertices, is_negative ? " -0" : " 0"); /* assimp wants a digit before a point */
        if (is_plain) put(&s->text->vertices, word + (is_negative || *word == '+'));
    }
    put(&s->text->vertices, "\n");
    return SHOAL_OK;
}

static bool is_gap(char c)
{
    return c == ' ' || c == '\t' || c == '\0';
}

/* The end of the text if it has none. A # within a word is part of a name. */
static char *find_comment(char *text)
{
    char *start = strchrnul(text, '#');
    while (*start && start > text && !is_gap(start[-1])) start = strchrnul(start + 1, '#');
    return start;
}

static void cut_at(const char *text, char *end)
{
    while (end > text && is_gap(end[-1])) end--;
    *end = '\0';
}

/* Moves *text past one corner, and *end past its copy, whose indices all count from the start. */
static shoal_status screen_corner(screening *s, char **text, char **end, shoal_error *err)
{
    char *word = *text, *next = word;
    for (int kind = 0; kind < KINDS && !is_gap(*next); kind++, next += *next == '/') {
        if (kind > POINT && *next == '/') continue;
        const char *start = next;
        int64_t index = 0;
        for (next += *next == '-' || *next == '+'; *next >= '0' && *next <= '9' && index < INT64_MAX / 100;
             next++)
            index = 10 * index + *next - '0';
        if (next == start || (!is_gap(*next) && *next != '/')) break;
        if (*start == '-') index = -index;
        if (index == 0 || index < -s->kinds[kind].count)
            return SHOAL_FAIL(err, SHOAL_EINPUT,
                              "the index %" PRId64 " is out of range: %" PRId64
                              " %s lines come before it, counted from 1",
                              index, s->kinds[kind].count, kind_names[kind]);
        if (index < 0) index += s->kinds[kind].count + 1;
        if (kind == POINT || s->builder->request->wants_looks) {
            if (kind == NORMAL && start[-2] == '/') *(*end)++ = '/';
            *end = put_whole(*end, kind == POINT ? ' ' : '/', (uint64_t)index);
        }
        if (index <= s->kinds[kind].highest) continue;
        s->kinds[kind].highest = index;
        s->kinds[kind].line_of_highest = s->line_number;
    }
    *text = next;
    if (is_gap(*next)) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "'%.80s' is not a corner, such as 7, 7/2, 7//3 or 7/2/3",
                      shoal_words_next(&word));
}

static shoal_status screen_face(screening *s, char *rest, shoal_error *err)
{
    shoal_obj_text *text = s->text;
    char *end = s->line + 1;
    if (!*rest) return SHOAL_OK;
    for (size_t corners = 1; *rest; corners++) {
        shoal_status status = shoal_face_check_count((double)corners, err);
        if (status || (status = screen_corner(s, &rest, &end, err))) return status;
        while (*rest && is_gap(*rest)) rest++;
    }
    if (s->faces++ % FACES_A_PIECE == 0) {
        SHOAL_VECTOR_PUSH(&text->pieces, &text->faces.count);
        put_line(&text->faces, "usemtl", s->material.text);
    }
    put_built(s, &text->faces, 'f', end);
    return SHOAL_OK;
}

static shoal_status screen_material(void *context, char *line, shoal_error *err)
{
    screening *s = context;
    shoal_vector *materials = &s->text->materials;
    const char *keyword = shoal_words_next(&line);
    const bool is_diffuse = strcasecmp(keyword, "Kd") == 0;
    if (strcasecmp(keyword, "map_Kd") == 0) {
        put_line(materials, "map_Kd", line);
        s->shifts_textures |= *line == '-' && (strstr(line, "-s ") || strstr(line, "-o "));
    }
    if (strcasecmp(keyword, "newmtl") == 0) {
        char *comment = find_comment(line);
        if (*comment && is_gap(comment[1])) cut_at(line, comment);
        put_line(materials, "newmtl", line);
    }
    if (is_diffuse) put(materials, "Ns 1\n");
    const char *key = is_diffuse                       ? "Kd"
                      : strcasecmp(keyword, "Ks") == 0 ? "Ks"
                      : strcasecmp(keyword, "Ke") == 0 ? "Ke"
                                                       : NULL;
    if (!key) return SHOAL_OK;
    double colour[3];
    const shoal_status status = shoal_words_numbers(&line, colour, 1, err);
    if (status) return status;
    if (shoal_words_leading_numbers(&line, colour + 1, 2) < 2) colour[1] = colour[2] = colour[0];
    put_line(materials, key, shoal_path_format("%f %f %f", colour[0], colour[1], colour[2]).text);
    return SHOAL_OK;
}

/* The line is one name, which may hold spaces, or else several. */
static shoal_status screen_libraries(screening *s, char *names, shoal_error *err)
{
    const char *path = s->builder->request->path;
    const shoal_path folder = shoal_path_parent(path), all = shoal_path_format("%s", names);
    const bool is_one = *shoal_mesh_find_file(folder.text, names).text;
    shoal_status status = SHOAL_OK;
    for (bool is_done = !s->builder->request->wants_looks; !status && !is_done; is_done = is_one || !*names) {
        const shoal_path found = shoal_mesh_find_file(folder.text, is_one ? names : shoal_words_next(&names));
        if (*found.text) {
            s->text->texture_folder = shoal_path_parent(found.text);
            status = shoal_words_read(found.text, screen_material, s, err);
        } else if (!s->lacks_library) {
            s->lacks_library = true;
            shoal_error_append(&s->builder->mesh->warning,
                               "%s: its materials are plain grey, since %s is missing\n", path, all.text);
        }
    }
    return status;
}

/* Exporters write names such as Material #25, which only the library tells from a name and a comment. */
static void use_material(screening *s, char *name)
{
    const shoal_vector *materials = &s->text->materials;
    char *comment = find_comment(name);
    cut_at(name, strchr(name, '\0'));
    if (*comment) {
        const shoal_path whole = shoal_path_format("newmtl %.1000s\n", name);
        if (!memmem(materials->items, materials->count, whole.text, strlen(whole.text)))
            cut_at(name, comment);
    }
    s->material = shoal_path_format("%.1000s", *name ? name : "none");
    put_line(&s->text->faces, "usemtl", s->material.text);
}

static shoal_status screen_line(screening *s, char *line, shoal_error *err)
{
    line += strspn(line, " \t");
    const char *keyword = shoal_words_next(&line);
    if (s->builder->request->wants_looks && strcasecmp(keyword, "usemtl") == 0) use_material(s, line);
    cut_at(line, find_comment(line));
    if (strcasecmp(keyword, "f") == 0) return screen_face(s, line, err);
    if (strcasecmp(keyword, "v") == 0) return screen_point(s, line, err);
    if (strcasecmp(keyword, "vt") == 0) return screen_vector(s, UV, line, err);
    if (strcasecmp(keyword, "vn") == 0) return screen_vector(s, NORMAL, line, err);
    if (strcasecmp(keyword, "mtllib") == 0) return screen_libraries(s, line, err);
    if (strcasecmp(keyword, "surf") == 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "free-form surfaces are not supported; export the model as polygons");
    if (strchr("vf", *keyword) && strpbrk(keyword, "0123456789,;\xC2"))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "'%.80s' is not a statement; put spaces between its words",
                          keyword);
    return SHOAL_OK;
}

/* A backslash at its end joins a line to the next, unless it is in a comment. */
static shoal_status screen_lines(screening *s, shoal_text_file *file, shoal_error *err)
{
    shoal_vector joined = {0};
    shoal_status status;
    for (char *line; !(status = shoal_text_next_line(file, &line, err)) && line;) {
        const size_t length = strlen(line);
        const bool goes_on = length > 0 && line[length - 1] == '\\' && !*find_comment(line);
        s->line_number = shoal_text_line_number(file);
        if (goes_on) line[length - 1] = ' ';
        if (goes_on || joined.count > 0) shoal_vector_append(&joined, line, length + !goes_on, 1);
        if (goes_on) continue;
        status = joined.out_of_memory ? SHOAL_NO_MEMORY(err, "a line")
                                      : screen_line(s, joined.count > 0 ? joined.items : line, err);
        joined.count = 0;
        if (!status) continue;
        shoal_error_prefix(err, "line %" PRIu64, s->line_number);
        break;
    }
    if (!status && joined.count > 0)
        status = SHOAL_FAIL(err, SHOAL_EINPUT,
                            "line %" PRIu64
                            ": it ends in a backslash, but no line follows; the file may be cut short",
                            s->line_number);
    shoal_vector_free(&joined);
    return status;
}

shoal_status shoal_obj_screen(shoal_mesh_builder *builder, shoal_obj_text *text, shoal_error *err)
{
    screening s = {builder, text, .material = {"none"}};
    shoal_text_file *file;
    put(&text->vertices, "mtllib " SHOAL_OBJ_LIBRARY "\no mesh\n");
    put(&text->materials, "newmtl none\n");
    shoal_status status = shoal_text_open(builder->request->path, &file, err);
    if (!status) status = screen_lines(&s, file, err);
    shoal_text_close(&file);
    if (s.shifts_textures)
        shoal_error_append(&builder->mesh->warning, "%s: the -s and -o of its textures are not applied\n",
                           builder->request->path);
    for (int kind = 0; !status && kind < KINDS; kind++)
        if (s.kinds[kind].highest > s.kinds[kind].count)
            status = SHOAL_FAIL(
                err, SHOAL_EINPUT,
                "line %" PRIu64 ": the index %" PRId64 " is out of range: there are %" PRId64 " %s lines",
                s.kinds[kind].line_of_highest, s.kinds[kind].highest, s.kinds[kind].count, kind_names[kind]);
    return !status && (text->vertices.out_of_memory || text->faces.out_of_memory ||
                       text->pieces.out_of_memory || text->materials.out_of_memory)
               ? SHOAL_NO_MEMORY(err, "its text")
               : status;
}
