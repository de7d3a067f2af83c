/* The one exchange of partial rays. Every rank summarises its stretch of each ray of a batch. The stretches
 * that met something go to the rank that composes the ray, and a reply comes back for each. */
#ifndef SHOAL_RELAY_H
#define SHOAL_RELAY_H

#include "kernels/scene/arguments.h"
#include "scene/scene.h"

/* With one rank the inbox is the stretches, and the outbox the replies. */
typedef struct {
    shoal_scene *scene;
    uint64_t capacity;
    shoal_buffer *stretches, *replies; /* a row for each ray */
    shoal_buffer *inbox, *outbox;      /* see shoal_share */

    shoal_program *program;
    shoal_buffer *keys, *scratch, *packed;
    size_t row_bytes;
    struct shoal_relay_side {
        shoal_buffer *list; /* of rows: the rays that this rank sent, or the places of those that came */
        uint64_t *rows, count, *counts;
        void *payload;
    } sent, received;
} shoal_relay;

/* Collective. As many rays as are wanted, or fewer where memory is short, but always a row of any picture. */
uint64_t shoal_relay_capacity(const shoal_scene *scene, uint64_t wanted);
/* Collective. For batches of up to capacity rays. Close it whatever this returns. */
shoal_status shoal_relay_open(shoal_scene *scene, uint64_t capacity, shoal_relay *relay, shoal_error *err);
/* Local. Accepts one that is all zeros. */
void shoal_relay_close(shoal_relay *relay);

/* Local. */
shoal_share shoal_relay_share(const shoal_team *team, uint64_t rays);
/* Both Collective. They take the status of the local work before them, so that it needs no agreeing. A row is
 * 4 or 8 floats. */
shoal_status shoal_relay_collect(shoal_relay *relay, shoal_status status, uint64_t rays, size_t row_floats,
                                 shoal_error *err);
shoal_status shoal_relay_reply(shoal_relay *relay, shoal_status status, shoal_error *err);

typedef struct {
    shoal_program *program; /* scene/relay.cl */
    uint64_t count, row_bytes;
    const shoal_buffer *list, *column, *packed;
} shoal_listed_rows;

/* Local. Moves them between the column and the packed buffer, as the kernel's name says. */
shoal_status shoal_rows_move(shoal_listed_rows rows, const char *kernel, shoal_error *err);

/* Local. A camera whose rays start clear of whatever lies just before it, outside the box. */
shoal_viewpoint shoal_viewpoint_make(const shoal_scene *scene, const shoal_camera *camera);
/* Local. Moves a sheet whose viewpoint and stride are set, and the rest zeros, on to the next rows that fit
 * the relay. False after the last. */
bool shoal_sheet_advance(shoal_sheet *sheet, const shoal_relay *relay);
/* Local. The work-items that cover a sheet. */
uint64_t shoal_sheet_items(const shoal_sheet *sheet);

static inline uint64_t shoal_sheet_rays(const shoal_sheet *sheet)
{
    return (uint64_t)sheet->columns * (uint64_t)sheet->rows;
}

#endif
