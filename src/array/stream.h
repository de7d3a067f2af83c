/* Takes arrays through a device a tile at a time: while one is worked on, the next is read and the last
 * is written. */
#ifndef SHOAL_ARRAY_STREAM_H
#define SHOAL_ARRAY_STREAM_H

#include "device/buffer.h"
#include "io/array_file.h"

/* Where an operation works, and where its result goes. */
typedef struct {
    shoal_device *device;
    bool is_quiet;
    shoal_path draft_path;
    shoal_array_file *draft; /* the operation makes it, and its caller closes it */
    double compute_seconds;  /* this rank's, transfers included */
} shoal_array_run;

/* Collective. */
shoal_status shoal_array_run_draft(shoal_array_run *run, const shoal_shape *shape, shoal_error *err);

/* Collective. The bytes that suit the buffers of a stream on every rank: part of the budget, or much less. */
uint64_t shoal_stream_room(const shoal_device *device);
/* Collective. The most that a steady feed should hold beside those. */
uint64_t shoal_stream_steady_room(const shoal_device *device);
/* Collective. The values of a tile, if each takes so many bytes in all buffers and every rank is to get some.
 */
uint64_t shoal_stream_tile_values(const shoal_device *device, double bytes_a_value, uint64_t values);

enum { SHOAL_MOST_FEEDS = 5 };

typedef struct {
    const shoal_slab_source *source; /* NULL if it is not used */
    uint64_t most_values;
    bool is_steady; /* its slab seldom changes, so it has one buffer where the others have two */
} shoal_feed;

typedef struct {
    uint64_t index;
    shoal_slab feeds[SHOAL_MOST_FEEDS], output;
    bool is_unfinished; /* nothing is written, and the next step finds the results as this one left them */
} shoal_stream_step;

typedef struct {
    uint64_t steps; /* this rank's */
    shoal_feed feeds[SHOAL_MOST_FEEDS];
    uint64_t most_results; /* 0 if it writes none */
    void *work;
    /* Both Local. A step comes with its index alone. Kernels may read up to 64 bytes past a feed's values. */
    void (*plan)(const void *work, shoal_stream_step *step);
    shoal_status (*compute)(void *work, const shoal_stream_step *step, shoal_buffer *const *feeds,
                            shoal_buffer *results, shoal_error *err);
} shoal_stream;

/* Local. */
shoal_status shoal_stream_run(shoal_array_run *run, const shoal_stream *stream, shoal_error *err);

/* A rank's share of the tiles of an array, for a stream whose work begins with this. */
typedef struct {
    shoal_tiling tiling;
    shoal_range own;
} shoal_tile_share;

shoal_tile_share shoal_tile_share_of(const shoal_team *team, shoal_tiling tiling);
/* A plan in which the output and the first feed are the next of those tiles. */
void shoal_tile_share_plan(const void *share, shoal_stream_step *step);

#endif
