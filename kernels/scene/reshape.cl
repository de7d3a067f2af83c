/* Splitting and merging leaves by one level, into new arrays. Cells that have children keep their order, so
 * one scan over them gives every new index. */
#include "scene/field.cl"
#include "scene/mixture.cl"
#include "scene/sums.cl"

enum { IS_FITTED = 1, SPLITS = 2, MAY_MERGE = 4 };

#define VALUE_SCALE 0x1p20F
#define NEAR_MARGIN 4 /* in blocks */

/* Outside the box cells stay larger, by one level near it and by two beyond. */
INLINE int least_shift(const forest *trees, ushort4 place, int shift)
{
    const int3 low = convert_int3(place.xyz), margin = NEAR_MARGIN << trees->depth;
    if (touches_box(trees, low, place.w)) return shift;
    return shift + (lies_within(low, trees->box_low - margin, trees->box_high + margin) ? 1 : 2);
}

/* Whether enough views have some of the cell in their pictures. */
INLINE bool is_in_sight(global const shoal_viewpoint *viewpoints, uint views, int wanted, ushort4 place)
{
    const float side = side_of(place.w);
    for (uint view = 0; view < views && wanted > 0; view++) {
        const shoal_viewpoint from = viewpoints[view];
        const float range = length(centre_of(place) - AS_FLOAT3(from.eye.centre));
        bool is_seen = false;
        float2 pixel;
        for (int corner = 0; corner < 8 && !is_seen && range + side > from.near && range - side < from.far;
             corner++)
            is_seen = lands_in_picture(
                &from.eye, convert_float3(place.xyz) + side * convert_float3(corner_offset(corner)), &pixel);
        wanted -= is_seen;
    }
    return wanted == 0;
}

/* Nothing lies before a backdrop, but one may have been mistaken, so three witnesses outweigh an objection.
 */
INLINE bool is_overruled(uint witnesses, uint objections)
{
    return 3 * popcount(objections) > popcount(witnesses & ~objections);
}

/* Marks the corners of the leaves that have enough witnesses or are probable, so that their neighbours stay
 * too. */
kernel void mark_witnessed(uint count, global const uint *links, global const uint *corners,
                           global const uint *witnesses, global const uint *objections,
                           global const ushort4 *places, global const float *densities, shoal_reshaping rule,
                           global long4 *sums)
{
    const size_t cell = get_global_id(0);
    if (cell >= count || links[cell] != SHOAL_FITTED_LEAF || is_overruled(witnesses[cell], objections[cell]))
        return;
    if (popcount(witnesses[cell] & ~objections[cell]) < rule.views &&
        chance_to_stop(densities[cell] * side_of(places[cell].w)) < rule.probability)
        return;
    for (int corner = 0; corner < 8; corner++) sums[corners[8 * cell + corner]].s0 = 1;
}

kernel void judge_leaves(FOREST_PARAMETERS, shoal_reshaping rule, uint count, global const ushort4 *places,
                         global const float *densities, global const uint *corners, global const long4 *marks,
                         global const uint *witnesses, global const uint *objections,
                         global const shoal_viewpoint *viewpoints, uint views, global uchar *fates)
{
    const size_t cell = get_global_id(0);
    if (cell >= count) return;
    fates[cell] = 0;
    if (!is_leaf(links[cell])) return;
    const forest trees = FOREST;
    const ushort4 place = places[cell];
    const bool is_fitted = links[cell] == SHOAL_FITTED_LEAF && !rule.replaces;
    const int splits = place.w > least_shift(&trees, place, rule.shift) ? SPLITS : 0;
    const float probability = chance_to_stop(densities[cell] * side_of(place.w));
    int fate = is_fitted ? IS_FITTED : 0;
    if (rule.criterion == SHOAL_BY_SIGHT) {
        if (splits && is_in_sight(viewpoints, views, rule.views, place)) fate |= splits;
    } else if (rule.criterion == SHOAL_BY_PROBABILITY) {
        fate |= probability > rule.probability                      ? splits
                : !is_fitted && 16 * probability < rule.probability ? MAY_MERGE
                                                                    : 0;
    } else if (rule.criterion == SHOAL_SEEDING) {
        const bool may_hold = rule.margin_share > 0 || touches_box(&trees, convert_int3(place.xyz), place.w);
        if (may_hold && probability > rule.probability && is_in_sight(viewpoints, views, rule.views, place))
            fate = IS_FITTED;
    } else {
        bool stays = false;
        for (int corner = 0; is_fitted && corner < 8; corner++)
            stays |= marks[corners[8 * cell + corner]].s0 != 0;
        fate = stays && !is_overruled(witnesses[cell], objections[cell]) ? IS_FITTED | splits : MAY_MERGE;
    }
    fates[cell] = fate;
}

INLINE bool will_branch(global const uint *links, global const uchar *fates, uint cell)
{
    const uint link = links[cell];
    if (is_leaf(link)) return fates[cell] & SPLITS;
    for (int child = 0; child < 8; child++)
        if (!(fates[link + child] & MAY_MERGE)) return true;
    return false;
}

/* One more than there are cells, so that the scan leaves the total behind them. */
kernel void count_branches(uint count, global const uint *links, global const uchar *fates,
                           global ulong *branches)
{
    const uint cell = get_global_id(0);
    if (cell <= count) branches[cell] = cell < count && will_branch(links, fates, cell);
}

INLINE uint new_link(global const uchar *fates, global const ulong *branches, uint block, uint cell)
{
    if (branches[cell + 1] > branches[cell]) return block + 1 + 8 * branches[cell];
    return fates[cell] & IS_FITTED ? SHOAL_FITTED_LEAF : SHOAL_EMPTY_LEAF;
}

/* Each old cell writes its children, and a root writes itself. A cell's source is itself or its parent. */
kernel void regrow(FOREST_PARAMETERS, uint count, global const ushort4 *places, global const uchar *fates,
                   global const ulong *branches, global uint *new_roots, global uint *new_links,
                   global ushort4 *new_places, global uint *sources)
{
    const uint cell = get_global_id(0);
    if (cell >= count) return;
    const forest trees = FOREST;
    const ushort4 place = places[cell];
    const uint block = block_of(&trees, convert_int3(place.xyz)), link = links[cell];
    const uint first = new_link(fates, branches, block, cell);
    if (cell == count - 1) new_roots[block + 1] = block + 1 + 8 * branches[count];
    if (cell == roots[block]) {
        const uint root = new_roots[block] = block + 8 * branches[cell];
        new_links[root] = first;
        new_places[root] = place;
        sources[root] = cell;
    }
    for (int child = 0; !is_leaf(first) && child < 8; child++) {
        const uint inherited = fates[cell] & IS_FITTED ? SHOAL_FITTED_LEAF : SHOAL_EMPTY_LEAF;
        new_links[first + child] = is_leaf(link) ? inherited : new_link(fates, branches, block, link + child);
        new_places[first + child] =
            (ushort4)(place.xyz + convert_ushort3(corner_offset(child) << (place.w - 1)), place.w - 1);
        sources[first + child] = is_leaf(link) ? cell : link + child;
    }
}

/* A child starts from its parent, with little confidence. A merged cell has its children's mean density. */
kernel void inherit_cells(uint count, global const uint *sources, global const uint *new_links,
                          global const ushort4 *new_places, global const uint *links,
                          global const ushort4 *places, global const float *densities,
                          global const ushort *appearances, float most_thickness, global float *new_densities,
                          global ushort *new_appearances)
{
    const size_t cell = get_global_id(0);
    if (cell >= count || !is_leaf(new_links[cell])) return;
    const uint source = sources[cell], link = links[source];
    if (!is_leaf(link)) {
        float total = 0;
        for (int child = 0; child < 8; child++) total += densities[link + child];
        new_densities[cell] = total / 8;
        return;
    }
    global const ushort *appearance = appearances + (size_t)source * APPEARANCE_NUMBERS;
    const bool is_child = new_places[cell].w < places[source].w;
    const float trust = is_child ? 1 / max(expect_colour(appearance).w, 1.0F) : 1;
    new_densities[cell] =
        is_child ? min(densities[source], most_thickness / side_of(places[source].w)) : densities[source];
    for (int i = 0; i < APPEARANCE_NUMBERS; i++)
        new_appearances[cell * APPEARANCE_NUMBERS + i] =
            i % SHOAL_MODE_NUMBERS ? appearance[i] : to_16_bits(trust * (float)appearance[i]);
}

/* Each fitted leaf proposes values for its corners: its source's, or for a seed what inference found. */
kernel void propose_values(shoal_grid grid, uint count, global const uint *sources,
                           global const uint *new_links, global const ushort4 *new_places,
                           global const uint *new_corners, global const uint *links,
                           global const ushort4 *places, global const uint8 *corners,
                           global const float8 *values, global const float *densities,
                           global const ushort *appearances, shoal_reshaping rule, global long4 *sums)
{
    const size_t cell = get_global_id(0);
    if (cell >= count || new_links[cell] != SHOAL_FITTED_LEAF) return;
    const forest trees = make_forest(&grid, 0, 0, 0);
    const uint source = sources[cell];
    const ushort4 place = new_places[cell], from = places[source];
    const bool was_fitted = links[source] == SHOAL_FITTED_LEAF && !rule.replaces;
    float weight = 1;
    sample taken;
    if (was_fitted) {
        taken.corners.all = corners[source];
    } else {
        const float3 colour = expect_colour(appearances + (size_t)source * APPEARANCE_NUMBERS).xyz;
        taken.value =
            (float8)(log(clamp(densities[source], rule.least_density, rule.most_density) *
                         (touches_box(&trees, convert_int3(place.xyz), place.w) ? 1 : rule.margin_share)),
                     colour, 0, 0, 0, 0);
        weight = 1.0F / 16; /* beside what has been fitted */
    }
    for (int corner = 0; corner < 8; corner++) {
        const int3 offset = convert_int3(place.xyz - from.xyz) + (corner_offset(corner) << (int)place.w);
        taken.within = convert_float3(offset) / (1 << from.w);
        if (was_fitted) interpolate(values, &taken);
        taken.value.s7 = 1;
        add_to_sums(sums + new_corners[8 * cell + corner], weight * VALUE_SCALE * taken.value);
    }
}

kernel void average_values(uint count, global long4 *sums, global float8 *values)
{
    const uint vertex = get_global_id(0);
    if (vertex >= count) return;
    float8 value = read_sums(sums[vertex]);
    value /= value.s7;
    value.s7 = 0;
    values[vertex] = value;
    sums[vertex] = 0;
}
