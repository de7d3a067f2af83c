#include "localize/clusters.h"

#include "geometry/pose.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { SAMPLE = SHOAL_CLUSTER_SAMPLE, TABLE_BITS = 12, TABLE = 1 << TABLE_BITS, NONE = -1 };

/* A bin's key holds its column, row and heading in fields of this many bits, each of which wraps round. */
enum { FIELD_BITS = 20, FINEST_HEADINGS = 16 };

/* The poses in bins. A cluster is a set of bins that touch; a bin that is struck out has no poses. */
typedef struct {
    double side;
    uint64_t headings;
    int count, fullest;
    struct {
        uint64_t key;
        int poses, cluster;
    } bins[SAMPLE];
    int16_t table[TABLE], bin_of[SAMPLE];
    int cluster_poses[SAMPLE];
    bool is_rival[SAMPLE]; /* of each pose */
} grid;

static shoal_pose pose_at(const float *poses, int i)
{
    return (shoal_pose){poses[i], poses[SAMPLE + i], poses[2 * SAMPLE + i]};
}

static uint64_t key_of(const grid *g, uint64_t column, uint64_t row, uint64_t heading)
{
    const uint64_t field = (1 << FIELD_BITS) - 1;
    return (column & field) << 2 * FIELD_BITS | (row & field) << FIELD_BITS | (heading & (g->headings - 1));
}

/* The entry for a key, which is NONE if its bin is empty. */
static int16_t *look_up(grid *g, uint64_t key)
{
    const uint64_t golden_ratio = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t at = key * golden_ratio >> (64 - TABLE_BITS);
    while (g->table[at] != NONE && g->bins[g->table[at]].key != key) at = (at + 1) % TABLE;
    return &g->table[at];
}

/* The nearest whole number, modulo 2^32. */
static uint64_t index_of(double place)
{
    return (uint64_t)(int64_t)(place + 0x1p32 + 0.5);
}

static void fill_bins(grid *g, const float *poses)
{
    const double bins_a_metre = 1 / g->side, bins_a_radian = (double)g->headings / (2 * M_PI);
    memset(g->table, NONE, sizeof g->table);
    g->count = g->fullest = 0;
    for (int i = 0; i < SAMPLE; i++) {
        const shoal_pose at = pose_at(poses, i);
        const uint64_t key = key_of(g, index_of(at.x * bins_a_metre), index_of(at.y * bins_a_metre),
                                    index_of(at.theta * bins_a_radian));
        int16_t *entry = look_up(g, key);
        if (*entry == NONE) {
            *entry = (int16_t)g->count++;
            g->bins[*entry].key = key;
            g->bins[*entry].poses = 0;
        }
        g->bin_of[i] = *entry;
        if (++g->bins[*entry].poses > g->fullest) g->fullest = g->bins[*entry].poses;
    }
}

/* Names the cluster after the bin that it starts from, and returns its number of poses. */
static int flood(grid *g, int first, int *unreached)
{
    int waiting[SAMPLE], count = 0, poses = 0;
    waiting[count++] = g->bins[first].cluster = first;
    --*unreached;
    while (count > 0) {
        const int bin = waiting[--count];
        const uint64_t key = g->bins[bin].key;
        poses += g->bins[bin].poses;
#pragma GCC unroll 27
        for (uint64_t i = 0; i < 27; i++) {
            if (*unreached == 0) break;
            const int next = *look_up(g, key_of(g, (key >> 2 * FIELD_BITS) + i % 3 - 1,
                                                (key >> FIELD_BITS) + i / 3 % 3 - 1, key + i / 9 - 1));
            if (next == NONE || g->bins[next].cluster != NONE || g->bins[next].poses == 0) continue;
            g->bins[next].cluster = first;
            waiting[count++] = next;
            --*unreached;
        }
    }
    return poses;
}

static int cluster_of(const grid *g, int pose)
{
    return g->bins[g->bin_of[pose]].cluster;
}

/* Returns the heaviest cluster. The poses of others that have more than so many become its rivals. */
static int label(grid *g, int least_rival)
{
    int heaviest = 0, unreached = 0;
    for (int bin = 0; bin < g->count; bin++) {
        g->bins[bin].cluster = NONE;
        unreached += g->bins[bin].poses > 0;
    }
    for (int bin = 0; bin < g->count; bin++) {
        g->cluster_poses[bin] =
            g->bins[bin].cluster == NONE && g->bins[bin].poses ? flood(g, bin, &unreached) : 0;
        if (g->cluster_poses[bin] > g->cluster_poses[heaviest]) heaviest = bin;
    }
    for (int i = 0; i < SAMPLE; i++) {
        const int cluster = cluster_of(g, i);
        g->is_rival[i] |= cluster != NONE && cluster != heaviest && g->cluster_poses[cluster] > least_rival;
    }
    return heaviest;
}

/* Strikes out all but a cluster's dense bins: a thin ridge must not join two peaks, or drag one along. */
static void keep_cores(grid *g, int cluster)
{
    const int contrast = 8;
    int fullest = 0;
    for (int bin = 0; bin < g->count; bin++)
        if (g->bins[bin].cluster == cluster && g->bins[bin].poses > fullest) fullest = g->bins[bin].poses;
    for (int bin = 0; bin < g->count; bin++)
        if (g->bins[bin].cluster != cluster || g->bins[bin].poses * contrast < fullest)
            g->bins[bin].poses = 0;
}

static shoal_pose mean_of(const grid *g, const float *poses, int cluster)
{
    double x = 0, y = 0, cosine = 0, sine = 0;
    for (int i = 0; i < SAMPLE; i++) {
        if (cluster_of(g, i) != cluster) continue;
        const shoal_pose at = pose_at(poses, i);
        x += at.x;
        y += at.y;
        cosine += cosf((float)at.theta);
        sine += sinf((float)at.theta);
    }
    return (shoal_pose){x / g->cluster_poses[cluster], y / g->cluster_poses[cluster], atan2(sine, cosine)};
}

/* In the order of a gate's form. */
static void multiply_offsets(shoal_pose at, shoal_pose centre, double *products)
{
    const double offsets[3] = {at.x - centre.x, at.y - centre.y, shoal_wrap_angle(at.theta - centre.theta)};
    for (int i = 0; i < 3; i++)
        for (int j = i; j < 3; j++) *products++ = offsets[i] * offsets[j];
}

/* The form of the squared Mahalanobis distance. */
static void invert(const double *covariance, double *form)
{
    const double xx = covariance[0], xy = covariance[1], xt = covariance[2], yy = covariance[3],
                 yt = covariance[4], tt = covariance[5];
    const double cofactors[6] = {yy * tt - yt * yt, 2 * (xt * yt - xy * tt), 2 * (xy * yt - xt * yy),
                                 xx * tt - xt * xt, 2 * (xy * xt - xx * yt), xx * yy - xy * xy};
    const double determinant = xx * cofactors[0] + (xy * cofactors[1] + xt * cofactors[2]) / 2;
    for (int k = 0; k < 6; k++) form[k] = cofactors[k] / determinant;
}

static shoal_gate surround(const grid *g, const float *poses, int cluster)
{
    const double widest = 6 * 6, narrowest = 2.5 * 2.5, blur = g->side / 6,
                 heading_blur = 2 * M_PI / (double)g->headings / 6;

    const shoal_pose centre = mean_of(g, poses, cluster);
    double covariance[6] = {blur * blur, 0, 0, blur * blur, 0, heading_blur * heading_blur}, products[6],
           form[6];
    for (int i = 0; i < SAMPLE; i++) {
        if (cluster_of(g, i) != cluster) continue;
        multiply_offsets(pose_at(poses, i), centre, products);
        for (int k = 0; k < 6; k++) covariance[k] += products[k] / g->cluster_poses[cluster];
    }
    invert(covariance, form);
    double reach = widest;
    for (int i = 0; i < SAMPLE; i++) {
        if (!g->is_rival[i]) continue;
        double distance = 0;
        multiply_offsets(pose_at(poses, i), centre, products);
        for (int k = 0; k < 6; k++) distance += form[k] * products[k];
        reach = fmax(narrowest, fmin(reach, 0.8 * distance));
    }
    shoal_gate gate = {{(float)centre.x, (float)centre.y, (float)centre.theta}};
    for (int k = 0; k < 6; k++) gate.form[k] = (float)(form[k] / reach);
    return gate;
}

shoal_gate shoal_clusters_find_heaviest(const float *poses)
{
    grid g = {.side = 0.25, .headings = FINEST_HEADINGS};
    /* One wide cloud would fall to pieces in bins that are too small for the sample. */
    for (fill_bins(&g, poses); g.count > SAMPLE / 4 && g.fullest < SAMPLE / 20; fill_bins(&g, poses)) {
        g.side *= 2;
        g.headings = FINEST_HEADINGS / 2;
    }
    keep_cores(&g, label(&g, SAMPLE / 100));
    return surround(&g, poses, label(&g, SAMPLE / 20));
}
