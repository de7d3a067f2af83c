#include "mesh/tree.h"

#include "core/tasks.h"

#include <float.h>
#include <stdlib.h>

enum { BINS = 16, LEAF_FACETS = 3, SHARED_LEVELS = 7, ITEMS_A_TASK = 1 << 16 };
/* From here on stretches are halved, which brings any mesh within the depth of the kernels' stacks. */
enum { DEEPEST_FREE_SPLIT = 32 };

/* The upper bounds are negated, so that a union is one run of minima, which compilers vectorise. */
typedef struct {
    float bounds[2][4];
} box;

typedef union {
    box box;
    struct {
        float low[3];
        uint32_t triangle; /* rides in a spare bound */
    } tag;
} item;

typedef struct {
    uint32_t first, end;
    int32_t *link; /* to be set; NULL if there is nothing to do */
    box box;
} stretch;

typedef struct {
    const shoal_mesh *mesh;
    const shoal_body_frame *frame;
    item *items;
    int32_t (
        *links)[2]; /* a node's place is that of its second child's first item, which no other node shares */
    int level;
    stretch heap[2 << SHARED_LEVELS];
} building;

static const box empty = {{{FLT_MAX, FLT_MAX, FLT_MAX, FLT_MAX}, {FLT_MAX, FLT_MAX, FLT_MAX, FLT_MAX}}};

static inline void unite(box *restrict all, const box *restrict one)
{
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < 4; i++)
            all->bounds[side][i] =
                all->bounds[side][i] < one->bounds[side][i] ? all->bounds[side][i] : one->bounds[side][i];
}

static inline float extent(const box *b, int axis)
{
    return -b->bounds[1][axis] - b->bounds[0][axis];
}

static inline float half_area(const box *b)
{
    return extent(b, 0) * (extent(b, 1) + extent(b, 2)) + extent(b, 1) * extent(b, 2);
}

static inline float doubled_centre(const item *it, int axis)
{
    return it->box.bounds[0][axis] - it->box.bounds[1][axis];
}

static box bound(const item *items, uint32_t first, uint32_t end)
{
    box all = empty;
    for (uint32_t i = first; i < end; i++) unite(&all, &items[i].box);
    return all;
}

static shoal_status make_items(void *context, size_t task, shoal_error *err)
{
    const building *b = context;
    const shoal_vec3 *points = b->mesh->points.items;
    const shoal_triangle *triangles = b->mesh->triangles.items;
    const double scale = 1 / b->frame->unit;
    (void)err;
    for (size_t i = task * ITEMS_A_TASK; i < shoal_min((task + 1) * ITEMS_A_TASK, b->mesh->triangles.count);
         i++) {
        shoal_box own = SHOAL_EMPTY_BOX;
        for (int k = 0; k < 3; k++) shoal_box_include(&own, points[triangles[i].points[k]]);
        b->items[i] = (item){0};
        for (int axis = 0; axis < 3; axis++) {
            b->items[i].box.bounds[0][axis] = (float)((own.low.at[axis] - b->frame->origin[axis]) * scale);
            b->items[i].box.bounds[1][axis] = (float)((b->frame->origin[axis] - own.high.at[axis]) * scale);
        }
        b->items[i].tag.triangle = (uint32_t)i;
    }
    return SHOAL_OK;
}

typedef struct {
    int axis, bins, bin; /* the second half starts at that bin */
    float start, scale, cost;
} cut;

static inline int bin_of(const cut *c, const item *it)
{
    const int bin = (int)((doubled_centre(it, c->axis) - c->start) * c->scale);
    return bin < c->bins ? bin : c->bins - 1;
}

/* The cut that leaves the least sum of areas times counts. Its cost is infinite if the axis parts nothing. */
static cut find_cut(const item *items, const stretch *s, int axis, stretch halves[2])
{
    const uint32_t count = s->end - s->first;
    cut c = {axis, (int)shoal_min(BINS, count), 0, FLT_MAX, .cost = INFINITY};
    float last = -FLT_MAX;
    for (uint32_t i = s->first; i < s->end; i++) {
        const float centre = doubled_centre(&items[i], axis);
        c.start = centre < c.start ? centre : c.start;
        last = centre > last ? centre : last;
    }
    if (!(last - c.start > 1e-30F)) return c;
    c.scale = (float)c.bins / (last - c.start);
    box bins[BINS], before = empty, from[BINS + 1];
    uint32_t counts[BINS] = {0}, passed = 0;
    for (int bin = 0; bin < c.bins; bin++) bins[bin] = empty;
    for (uint32_t i = s->first; i < s->end; i++) {
        const int bin = bin_of(&c, &items[i]);
        unite(&bins[bin], &items[i].box);
        counts[bin]++;
    }
    from[c.bins] = empty;
    for (int bin = c.bins - 1; bin > 0; bin--) {
        from[bin] = from[bin + 1];
        unite(&from[bin], &bins[bin]);
    }
    for (int bin = 1; bin < c.bins; bin++) {
        unite(&before, &bins[bin - 1]);
        passed += counts[bin - 1];
        const float cost =
            half_area(&before) * (float)passed + half_area(&from[bin]) * (float)(count - passed);
        if (!(cost < c.cost)) continue;
        c.cost = cost;
        c.bin = bin;
        halves[0] = (stretch){s->first, s->first + passed, NULL, before};
        halves[1] = (stretch){s->first + passed, s->end, NULL, from[bin]};
    }
    return c;
}

/* Makes a leaf, whose halves have no links, or a node. */
static void split(const building *b, const stretch *s, int level, stretch halves[2])
{
    item *items = b->items;
    halves[0].link = halves[1].link = NULL;
    if (s->end - s->first <= LEAF_FACETS) {
        *s->link = ~(int32_t)(s->first * SHOAL_LEAF_BASE + s->end - s->first);
        return;
    }
    int longest = extent(&s->box, 1) > extent(&s->box, 0);
    if (extent(&s->box, 2) > extent(&s->box, longest)) longest = 2;
    /* Long, thin triangles lie side by side across the longest axis, and a cut along it gains little. */
    const float poor = 0.75F * half_area(&s->box) * (float)(s->end - s->first);
    cut best = {.cost = INFINITY};
    for (int turn = 0; turn < 3 && level < DEEPEST_FREE_SPLIT && !(best.cost <= poor); turn++) {
        stretch tried[2];
        const cut c = find_cut(items, s, (longest + turn) % 3, tried);
        if (!(c.cost < best.cost)) continue;
        best = c;
        halves[0] = tried[0];
        halves[1] = tried[1];
    }
    if (best.cost < INFINITY) {
        /* Every item is swapped, which costs less than a branch that cannot be foreseen. */
        for (uint32_t i = s->first, next = i; i < s->end; i++) {
            const item it = items[i];
            items[i] = items[next];
            items[next] = it;
            next += bin_of(&best, &it) < best.bin;
        }
    } else {
        const uint32_t middle = (s->first + s->end) / 2;
        halves[0] = (stretch){s->first, middle, NULL, bound(items, s->first, middle)};
        halves[1] = (stretch){middle, s->end, NULL, bound(items, middle, s->end)};
    }
    *s->link = (int32_t)halves[1].first;
    for (int side = 0; side < 2; side++) halves[side].link = &b->links[halves[1].first][side];
}

/* Near the root a task splits one stretch once. Below that it finishes one. */
static shoal_status grow(void *context, size_t task, shoal_error *err)
{
    building *b = context;
    const size_t place = ((size_t)1 << b->level) + task;
    stretch stack[SHOAL_TREE_DEPTH + 1] = {b->heap[place]};
    int levels[SHOAL_TREE_DEPTH + 1] = {b->level};
    (void)err;
    if (!stack[0].link) return SHOAL_OK;
    if (b->level < SHARED_LEVELS) split(b, stack, b->level, &b->heap[2 * place]);
    for (int top = 0; b->level == SHARED_LEVELS && top >= 0;) {
        const stretch next = stack[top];
        split(b, &next, levels[top], &stack[top]);
        levels[top + 1] = ++levels[top];
        top += stack[top].link ? 1 : -1;
    }
    return SHOAL_OK;
}

/* A tree of one leaf still needs a root, which holds it twice. */
static void number_nodes(const building *b, int32_t root, shoal_tree *tree)
{
    uint32_t count = 1;
    for (int side = 0; side < 2; side++) tree->links[0][side] = root < 0 ? root : b->links[root][side];
    for (uint32_t node = 0; node < count; node++) {
        if (node == tree->level_starts[tree->levels]) tree->level_starts[++tree->levels] = count;
        for (int side = 0; side < 2; side++) {
            int32_t *link = &tree->links[node][side];
            if (*link < 0) continue;
            tree->links[count][0] = b->links[*link][0];
            tree->links[count][1] = b->links[*link][1];
            *link = (int32_t)count++;
        }
    }
}

shoal_status shoal_tree_build(const shoal_mesh *mesh, shoal_tree *tree, shoal_error *err)
{
    const uint32_t count = (uint32_t)mesh->triangles.count;
    const shoal_box whole = shoal_mesh_box(mesh);
    const shoal_vec3 middle = shoal_box_middle(&whole);
    building b = {mesh, &tree->frame, calloc(count, sizeof *b.items), calloc(count, sizeof *b.links)};
    int32_t root = 0;
    *tree = (shoal_tree){{{middle.at[0], middle.at[1], middle.at[2]}, exp2(logb(shoal_box_radius(&whole)))},
                         calloc(count, sizeof *tree->links),
                         calloc(count, sizeof *tree->order)};
    shoal_status status =
        b.items && b.links && tree->links && tree->order ? SHOAL_OK : SHOAL_NO_MEMORY(err, "a mesh's tree");
    if (!status) status = shoal_tasks_run(make_items, &b, shoal_divide_up(count, ITEMS_A_TASK), err);
    if (!status) b.heap[1] = (stretch){0, count, &root, bound(b.items, 0, count)};
    for (; !status && b.level <= SHARED_LEVELS; b.level++)
        status = shoal_tasks_run(grow, &b, (size_t)1 << b.level, err);
    for (uint32_t i = 0; !status && i < count; i++) tree->order[i] = b.items[i].tag.triangle;
    if (!status) number_nodes(&b, root, tree);
    free(b.items);
    free(b.links);
    return status;
}

void shoal_tree_free(shoal_tree *tree)
{
    free(tree->links);
    free(tree->order);
    tree->links = NULL;
    tree->order = NULL;
}
