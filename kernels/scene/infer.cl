/* The Bayesian update from one view. Densities of colours are taken relative to the background's, which is
 * mostly the sky: a cell gains only by predicting what the sky does not. */
#include "scene/field.cl"
#include "scene/mixture.cl"
#include "scene/pixels.cl"

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

#define UNIFORM_SHARE 0.3F /* of the background */
#define PRIOR_VIEWS 0.5F   /* the weight of the background in each cell's appearance */
#define RAYS_ACROSS 6.0F   /* about as many as report to a cell, in each direction */
#define TALLY_SCALE 0x1p18F
#define MOST_THICKNESS 8.0F

/* What a view last told a cell: the logarithm of its factor, and what it added to which mode. */
typedef struct {
    short log_factor;
    ushort weight_and_mode;
} message;
#define LOG_FACTOR_SCALE 2048.0F

kernel void start_cells(shoal_grid grid, uint count, global const ushort4 *places, float inside,
                        float outside, global float *densities)
{
    const uint cell = get_global_id(0);
    const forest trees = make_forest(&grid, 0, 0, 0);
    if (cell < count)
        densities[cell] =
            touches_box(&trees, convert_int3(places[cell].xyz), places[cell].w) ? inside : outside;
}

/* Takes back the view's last message, reads the cell's colour, and leaves its density and how well it
 * predicted that colour. */
kernel void observe(shoal_viewpoint from, shoal_pyramid pyramid, global const uchar4 *pixels, uint count,
                    global const uint *links, global const ushort4 *places, global const float *densities,
                    global ushort *appearances, global message *messages, uint view, uint views,
                    int fitted_only, global const float8 *sky, global float2 *evidence,
                    global ushort4 *observations)
{
    const size_t cell = get_global_id(0);
    if (cell >= count || !(fitted_only ? links[cell] == SHOAL_FITTED_LEAF : is_leaf(links[cell]))) return;
    const ushort4 place = places[cell];
    const float footprint =
        from.eye.lens.fx * side_of(place.w) / length(centre_of(place) - AS_FLOAT3(from.eye.centre));
    float2 pixel, found = (float2)(densities[cell], 1);
    float4 seen = 0;
    if (lands_in_picture(&from.eye, centre_of(place), &pixel))
        seen = read_blurred(pyramid, pixels, pixel, footprint);
    const ushort4 observed =
        seen.w > 0.5F ? (ushort4)(convert_ushort3(65535 * seen.xyz + 0.5F), 1) : (ushort4)0;
    if (observed.w && !fitted_only) {
        global ushort *appearance = appearances + cell * APPEARANCE_NUMBERS;
        const float3 colour = convert_float3(observed.xyz) * (1.0F / 65535);
        if (messages) {
            const message last = messages[cell * views + view];
            found.x *= exp(-(float)last.log_factor / LOG_FACTOR_SCALE);
            if (last.weight_and_mode >> 2)
                add_to_mode(appearance, last.weight_and_mode % 4, colour,
                            -(float)(last.weight_and_mode >> 2));
        }

        const float3 behind = look_at_sky(sky, centre_of(place) - AS_FLOAT3(from.eye.centre)).colour;
        const float background =
            mix(gaussian(colour - min(behind, 1.0F), COLOUR_NOISE * COLOUR_NOISE), 1, UNIFORM_SHARE);
        const float2 own = weigh_colour(appearance, colour);
        found.y = (own.x / background + PRIOR_VIEWS) / (own.y + PRIOR_VIEWS);
    }
    evidence[cell] = found;
    observations[cell] = observed;
}

INLINE walk walk_unless_masked(const forest *trees, const shoal_sheet *sheet, uint index,
                               shoal_pyramid pyramid, global const uchar4 *pixels)
{
    float axial;
    const int2 pixel = pixel_of_sheet(sheet, index);
    ray along = ray_through(&sheet->from, pixel, &axial);
    if (read_pixel(pyramid, pixels, pixel.y * pyramid.width + pixel.x).w == 0) along.far = 0;
    return start_walk(trees, along);
}

/* A stretch is its start, the chance that a ray gets through it, and the pixel's density from within it. */
kernel void total(FOREST_PARAMETERS, shoal_sheet sheet, shoal_pyramid pyramid, global const uchar4 *pixels,
                  int fitted_only, global const float2 *evidence, global float4 *stretches)
{
    uint index;
    if (!take_from_sheet(&sheet, &index)) return;
    const forest trees = FOREST;
    walk path = walk_unless_masked(&trees, &sheet, index, pyramid, pixels);
    float start = INFINITY, visibility = 1, explained = 0;
    FOR_EACH_CROSSING(across, trees, path, fitted_only, visibility > LEAST_VISIBILITY)
    {
        const float2 cell = evidence[across.in.cell];
        const float weight = visibility * chance_to_stop(cell.x * (across.far - across.near));
        start = lesser(start, across.near);
        explained += weight * cell.y;
        visibility -= weight;
    }
    stretches[index] = (float4)(start, visibility, explained, 0);
}

/* Tells each stretch the visibility and density that come before it, and the density of the whole ray. */
kernel void normalise(shoal_share share, global const float4 *inbox, global float4 *outbox)
{
    const uint own = get_global_id(0);
    if (own >= share.count) return;
    float visibility = 1, explained = 0;
    FOR_EACH_STRETCH(rank, inbox, share, own)
    {
        const float4 stretch = inbox[rank * share.count + own];
        outbox[rank * share.count + own].xy = (float2)(visibility, explained);
        explained += visibility * stretch.z;
        visibility *= stretch.y;
    }
    for (uint rank = 0; rank < share.ranks; rank++)
        outbox[rank * share.count + own].z = explained + visibility;
}

/* Tallies, over the rays that reach a cell, their lengths in it, alone and times visibility and Bayes'
 * factor. Without replies there is one stretch, and the factor means nothing. */
kernel void weigh(FOREST_PARAMETERS, shoal_sheet sheet, shoal_pyramid pyramid, global const uchar4 *pixels,
                  int fitted_only, global const float2 *evidence, global const float4 *stretches,
                  global const float4 *replies, global ulong *tallies)
{
    uint index;
    if (!take_from_sheet(&sheet, &index) || (replies && stretches[index].x == INFINITY)) return;
    const forest trees = FOREST;
    const float4 reply = replies ? replies[index] : (float4)(1, 0, 1, 0);
    /* A cell that is large in the picture hears only the rays of a lattice that is coarse to match. */
    const int2 spot = spot_on_sheet(&sheet, index) + 1;
    const float spacing = (float)((spot.x | spot.y) & -(spot.x | spot.y));
    const float reach = RAYS_ACROSS * spacing * (float)sheet.stride / sheet.from.eye.lens.fx;
    walk path = walk_unless_masked(&trees, &sheet, index, pyramid, pixels);
    float visibility = reply.x, explained = reply.y;
    FOR_EACH_CROSSING(across, trees, path, fitted_only, visibility > LEAST_VISIBILITY)
    {
        const float2 cell = evidence[across.in.cell];
        const float span = across.far - across.near, side = side_of(across.in.shift);
        if (side <= reach * across.far) {
            const float share = TALLY_SCALE * span / side,
                        factor = (explained + visibility * cell.y) / reply.z;
            global ulong *tally = tallies + 2 * (size_t)across.in.cell;
            atom_add(tally, upsample((uint)(share * visibility + 0.5F), (uint)(share + 0.5F)));
            if (!fitted_only) atom_add(tally + 1, (ulong)(uint)(share * lesser(factor, 1e3F) + 0.5F));
        }
        const float weight = visibility * chance_to_stop(cell.x * span);
        explained += weight * cell.y;
        visibility -= weight;
    }
}

/* Scales the density by the mean factor, and learns the colour as far as the cell was visible. */
kernel void update(uint count, global const uint *links, global const ushort4 *places,
                   global float *densities, global ushort *appearances, global message *messages, uint view,
                   uint views, int fitted_only, float least_density, global const float2 *evidence,
                   global const ushort4 *observations, global ulong2 *tallies)
{
    const size_t cell = get_global_id(0);
    if (cell >= count) return;
    const ulong2 tally = tallies[cell];
    if (!(tally.x | tally.y) && (!messages || !is_leaf(links[cell]))) return;
    if (tally.x | tally.y) tallies[cell] = 0;
    const ushort4 observed = observations[cell];
    const float lengths = (float)(uint)tally.x;
    if (!observed.w || (lengths == 0 && !messages)) return;

    global ushort *appearance = appearances + cell * APPEARANCE_NUMBERS;
    const float3 colour = convert_float3(observed.xyz) * (1.0F / 65535);
    const float weight = rint(SHOAL_WHOLE_VIEW * (float)(tally.x >> 32) / max(lengths, 1.0F));
    const int chosen = choose_mode(appearance, colour, weight);
    if (weight > 0) add_to_mode(appearance, chosen, colour, weight);
    if (fitted_only) return;

    const float before = evidence[cell].x, most = MOST_THICKNESS / side_of(places[cell].w);
    float after = lengths > 0 ? clamp(before * (float)tally.y / lengths, least_density, most) : before;
    if (messages) {
        const message sent = {convert_short_sat_rte(LOG_FACTOR_SCALE * log(after / before)),
                              4 * (int)weight + chosen};
        messages[cell * views + view] = sent;
        after = before * exp((float)sent.log_factor / LOG_FACTOR_SCALE);
    }
    densities[cell] = after;
}

/* After a fit, cells take its density, so that their appearance can be learnt from where they really show. */
kernel void adopt_fit(uint count, global const uint *links, global const uint *corners,
                      global const float8 *values, float prior, int forgets, global float *densities,
                      global ushort *appearances)
{
    const size_t cell = get_global_id(0);
    if (cell >= count) return;
    float log_density = 0;
    const bool is_fitted = links[cell] == SHOAL_FITTED_LEAF;
    for (int corner = 0; is_fitted && corner < 8; corner++)
        log_density += values[corners[8 * cell + corner]].s0 / 8;
    densities[cell] = is_fitted ? exp(log_density) : min(densities[cell], prior);
    for (int i = 0; forgets && i < APPEARANCE_NUMBERS; i++) appearances[cell * APPEARANCE_NUMBERS + i] = 0;
}
