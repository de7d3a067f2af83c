/* Colour and depth of a body, as a camera sees it. A work-item takes a patch of LANES pixels. */
/* Checked with: -DLANES=16 */
#include "geometry/finish.h"
#include "mesh/rays.cl"

enum {
    PATCH_WIDTH = LANES < 4 ? LANES : 4,
    PATCH_HEIGHT = LANES / PATCH_WIDTH,
    GROUND = -2,
    GROUND_COLOUR = 0x999999
};

INLINE float3 unpack(uint colour)
{
    return (float3)((float)(colour & 255), (float)(colour >> 8 & 255), (float)(colour >> 16 & 255));
}

INLINE uint2 find_texels(float at, uint size, bool clamps, float *weight)
{
    const float place = fma(clamps ? clamp(at, 0.0F, 1.0F) : at - floor(at), (float)size, 0.5F);
    const uint next = min((uint)place, size);
    *weight = place - (float)next;
    return (uint2)(next > 0 ? next - 1 : clamps ? 0 : size - 1, next < size ? next : clamps ? size - 1 : 0);
}

INLINE float3 look_up(shoal_texture texture, global const uint *texels, float2 uv)
{
    float right, lower;
    const uint2 columns = find_texels(uv.x, texture.width, texture.clamps & 1, &right);
    const uint2 rows = texture.first_texel +
                       texture.width * find_texels(1 - uv.y, texture.height, texture.clamps & 2, &lower);
    return (1 - lower) * ((1 - right) * unpack(texels[rows.x + columns.x]) +
                          right * unpack(texels[rows.x + columns.y])) +
           lower * ((1 - right) * unpack(texels[rows.y + columns.x]) +
                    right * unpack(texels[rows.y + columns.y]));
}

typedef struct {
    global const tree_node *nodes;
    global const facet *facets;
    global const shoal_finish *finishes;
    global const shoal_texture *textures;
    global const uint *texels;
} body;

typedef struct {
    vectors flat, smooth, colour, glow;
} surfaces;

INLINE void apply_finish(body b, global const shoal_finish *finish, float u, float v, int lane,
                         surfaces *seen)
{
    const float w = 1 - u - v;
    set_lane(&seen->smooth, lane,
             w * vload3(0, finish->normals[0]) + u * vload3(0, finish->normals[1]) +
                 v * vload3(0, finish->normals[2]));
    set_lane(&seen->glow, lane, unpack(finish->glow));
    const bool is_even = finish->colours[0] == finish->colours[1] && finish->colours[0] == finish->colours[2];
    float3 colour = unpack(finish->colours[0]);
    if (!is_even) colour = w * colour + u * unpack(finish->colours[1]) + v * unpack(finish->colours[2]);
    if (finish->texture)
        colour *= 1.0F / 255 *
                  look_up(b.textures[finish->texture - 1], b.texels,
                          w * vload2(0, finish->uvs[0]) + u * vload2(0, finish->uvs[1]) +
                              v * vload2(0, finish->uvs[2]));
    set_lane(&seen->colour, lane, colour);
}

/* Both sides of a triangle look alike. */
INLINE surfaces find_surfaces(body b, hits found, float3 up, vectors direction)
{
    const floats grey =
        found.facet == GROUND ? (floats)(GROUND_COLOUR & 255) : (floats)(SHOAL_PLAIN_GREY & 255);
    surfaces seen = {spread(up), spread(0), {grey, grey, grey}, spread(0)};
    FOR_LANES
    {
        if (LANE(int, found.facet, lane) < 0) continue;
        const facet f = b.facets[LANE(int, found.facet, lane)];
        /* Enlarged, lest the square of a tiny normal underflow. */
        const float3 one = (f.b.xyz - f.a.xyz) * 0x1p12F, other = (f.c.xyz - f.a.xyz) * 0x1p12F;
        set_lane(&seen.flat, lane, CROSS(one, other));
        if (b.finishes)
            apply_finish(b, b.finishes + triangle_of(f.a.w), LANE(float, found.u, lane),
                         LANE(float, found.v, lane), lane, &seen);
    }
    seen.flat = unit(scaled(seen.flat, along(seen.flat, direction) > 0 ? (floats)-1 : (floats)1));
    if (!b.finishes) return (surfaces){seen.flat, seen.flat, seen.colour, seen.glow};
    const floats agreement = along(seen.smooth, seen.flat);
    seen.smooth = unit(stepped(scaled(seen.smooth, agreement < 0 ? (floats)-1 : (floats)1),
                               agreement == 0 ? (floats)1 : (floats)0, seen.flat));
    return seen;
}

/* From 0 to 255. Shadow rays start at the light, so that they too share an origin. */
INLINE vectors shade(body b, const shoal_shot *shot, vectors direction, hits found)
{
    const vectors background = spread(unpack(shot->background));
    const flags is_hit = found.facet != -1;
    if (!any_ray(is_hit)) return background;
    const float3 origin = vload3(0, shot->eye.centre), light = vload3(0, shot->light),
                 up = vload3(0, shot->up);
    const surfaces seen = find_surfaces(b, found, up, direction);
    const floats distance = is_hit ? found.distance : (floats)0;
    const vectors point =
        stepped(stepped(spread(origin), distance, direction), clearance(origin, light, distance), seen.flat);
    const vectors to_light = unit(stepped(spread(light), (floats)-1, point));
    floats direct = max(along(seen.smooth, to_light), (floats)0);
    if (shot->has_shadows) {
        const flags faces_light = is_hit && direct > 0 && along(seen.flat, to_light) > 0;
        direct = faces_light && !is_hidden(b.nodes, b.facets, light, point, faces_light) ? direct : (floats)0;
        if (shot->has_ground && (DOT(light, up) < shot->ground) != (DOT(origin, up) < shot->ground))
            direct = 0;
    }
    const vectors lit = stepped(seen.glow, FUSE(1 - shot->ambient, direct, shot->ambient), seen.colour);
    return (vectors){is_hit ? min(lit.x, (floats)255) : background.x,
                     is_hit ? min(lit.y, (floats)255) : background.y,
                     is_hit ? min(lit.z, (floats)255) : background.z};
}

/* In the camera's frame; zero where the lens has no ray. */
INLINE vectors aim(const shoal_shot *shot, floats x, floats y)
{
    const shoal_lens *lens = &shot->eye.lens;
    const floats down = (y - lens->cy) * (float)shot->inverse_focal[1];
    vectors own = {(x - lens->cx - lens->skew * down) * (float)shot->inverse_focal[0], down, (floats)1};
    if (!lens->is_distorted) return unit(own);
    FOR_LANES
    {
        float ray[3];
        const bool exists = shoal_lens_ray(lens, LANE(float, x, lane), LANE(float, y, lane), ray);
        set_lane(&own, lane, exists ? vload3(0, ray) : 0);
    }
    return own;
}

/* Floats choose the surface. Doubles then meet its plane, which keeps every digit at grazing angles and close
 * up. */
INLINE float measure(const shoal_shot *shot, float unit_length, int facet_index, float distance, float3 own,
                     float2 pixel, global const facet *facets, global const uint4 *triangles,
                     global const double *points)
{
    const shoal_lens *lens = &shot->eye.lens;
    const double down = ((double)pixel.y - lens->cy) * shot->inverse_focal[1];
    const double3 ray =
        lens->is_distorted
            ? convert_double3(own)
            : (double3)(((double)pixel.x - lens->cx - lens->skew * down) * shot->inverse_focal[0], down, 1);
    const double3 direction = ray.x * vload3(0, shot->rotation) + ray.y * vload3(1, shot->rotation) +
                              ray.z * vload3(2, shot->rotation);
    double3 normal = convert_double3(vload3(0, shot->up));
    double offset = shot->ground_offset;
    if (facet_index != GROUND) {
        const uint4 corners = triangles[triangle_of(facets[facet_index].a.w)];
        const double3 a = vload3(corners.x, points), b = vload3(corners.y, points) - a,
                      c = vload3(corners.z, points) - a;
        normal = CROSS(b, c);
        offset = DOT(normal, a - vload3(0, shot->centre));
    }
    const float exact = (float)(ray.z * offset / DOT(normal, direction)),
                rough = distance * own.z * unit_length;
    /* A triangle that is seen edge on has no plane to speak of. */
    return fabs(exact - rough) <= 1e-4F * (fabs(rough) + unit_length) ? exact : rough;
}

/* Either map may be null. Each has the shot's rows alone. */
kernel void paint(BODY, shoal_shot shot, global const shoal_finish *restrict finishes,
                  global const shoal_texture *restrict textures, global const uint *restrict texels,
                  global uint *restrict colour, global float *restrict depth)
{
    enum { ACROSS = SHOAL_TILE_WIDTH / PATCH_WIDTH, PATCHES = SHOAL_TILE_WIDTH * SHOAL_TILE_HEIGHT / LANES };
    const int width = shot.eye.lens.width, tiles_across = (width + SHOAL_TILE_WIDTH - 1) / SHOAL_TILE_WIDTH;
    const int tile = (int)(get_global_id(0) / PATCHES), patch = (int)(get_global_id(0) % PATCHES);
    const int left = tile % tiles_across * SHOAL_TILE_WIDTH + patch % ACROSS * PATCH_WIDTH,
              top = tile / tiles_across * SHOAL_TILE_HEIGHT + patch / ACROSS * PATCH_HEIGHT;
    if (left >= width || top >= shot.rows) return;
    ints lanes;
    FOR_LANES LANE(int, lanes, lane) = lane;
    const floats x = to_floats(left + lanes % PATCH_WIDTH),
                 y = to_floats(shot.first_row + top + lanes / PATCH_WIDTH);
    const float3 origin = vload3(0, shot.eye.centre), up = vload3(0, shot.up);
    const float *r = shot.eye.rotation;

    /* Depth is that of the pixel's centre, which an even number of samples leaves out. */
    const int side = colour ? shot.samples : 1, samples = side * side,
              central = side % 2 ? samples / 2 : samples;
    vectors sum = spread(0);
    floats depths = NAN;
    for (int s = 0; s < samples || (depth && s == central); s++) {
        const float2 offset =
            s == central ? 0.5F : (convert_float2((int2)(s % side, s / side)) + 0.5F) / (float)side;
        const vectors own = aim(&shot, x + offset.x, y + offset.y);
        const vectors direction = {along(own, spread((float3)(r[0], r[3], r[6]))),
                                   along(own, spread((float3)(r[1], r[4], r[7]))),
                                   along(own, spread((float3)(r[2], r[5], r[8])))};
        const floats to_ground = (shot.ground - DOT(origin, up)) / along(direction, spread(up));
        const flags meets_ground = (shot.has_ground ? to_ground : (floats)0) > 0 && to_ground < 1e15F;
        hits found = cast(nodes, facets, origin, direction,
                          meets_ground          ? to_ground
                          : along(own, own) > 0 ? (floats)FLT_MAX
                                                : (floats)-1,
                          false);
        found.facet = meets_ground && found.facet < 0 ? (ints)GROUND : found.facet;
        if (depth && s == central && any_ray(found.facet != -1)) {
            FOR_LANES
            {
                if (LANE(int, found.facet, lane) == -1) continue;
                LANE(float, depths, lane) =
                    measure(&shot, (float)frame.unit, LANE(int, found.facet, lane),
                            LANE(float, found.distance, lane), lane_of(&own, lane),
                            (float2)(LANE(const float, x, lane), LANE(const float, y, lane)) + 0.5F, facets,
                            triangles, points);
            }
        }
        if (colour && s < samples)
            sum = stepped(sum, (floats)(1.0F / (float)samples),
                          shade((body){nodes, facets, finishes, textures, texels}, &shot, direction, found));
    }
    const ints packed = to_ints(sum.x + 0.5F) | to_ints(sum.y + 0.5F) << 8 | to_ints(sum.z + 0.5F) << 16;
    FOR_LANES
    {
        const int column = left + lane % PATCH_WIDTH, row = top + lane / PATCH_WIDTH;
        if (column >= width || row >= shot.rows) continue;
        if (colour) colour[row * width + column] = LANE(const uint, packed, lane);
        if (depth) depth[row * width + column] = LANE(float, depths, lane);
    }
}
