/* Pictures of a body. Ranks take whole views in turn, and share the rows of those that are left over. */
#ifndef SHOAL_PAINTER_H
#define SHOAL_PAINTER_H

#include "mesh/body.h"
#include "run/gallery.h"

typedef struct {
    shoal_vec3 light, up;   /* a point, and an axis */
    double ambient, ground; /* the second is a height along up */
    uint32_t background;
    int samples; /* along each side of a pixel */
    bool has_ground, has_shadows;
} shoal_lighting;

/* The first per_frame cameras see the film's first_frame, the next as many see the one after it, and so on.
 */
typedef struct {
    const shoal_camera *cameras;
    size_t count, per_frame;
    uint64_t first_frame;
    bool wants_colour, wants_depth;
} shoal_shots;

/* The caller sets the first three members, and zeros the rest. A film of one frame has been posed already. */
typedef struct {
    shoal_body *body;
    shoal_lighting lighting;
    shoal_film film;
    double seconds; /* spent drawing */
    uint64_t rays;  /* from the cameras, by this rank */
    shoal_shots shots;
    shoal_program *program;

    uint64_t frames_posed;                            /* one more than the frame that the body is in, or 0 */
    shoal_buffer *canvases[SHOAL_MOST_EASELS + 1][2]; /* the last takes the rows for another rank */
    uint64_t *counts;
} shoal_painter;

shoal_compilation shoal_painter_compile;
/* Collective. Gives an artist for these shots, in place of any earlier one. Close the painter whatever this
 * returns. */
shoal_status shoal_painter_begin(shoal_painter *painter, shoal_shots shots, size_t most_easels,
                                 shoal_artist *artist, shoal_error *err);
/* Local. */
void shoal_painter_close(shoal_painter *painter);

#endif
