/* An element that is out of place has been moved as a rigid body. These are that move, seen from its ends. */
#include "track/lower.h"

#include <math.h>

enum { X, Y, S, AXES };

/* Takes r to r + turn r + shift. Leaving the identity out keeps a move that is small, or nil, exact. */
typedef struct {
    double turn[AXES][AXES], shift[AXES];
} move;

/* The move that does second, and then first. */
static move compose(move first, move second)
{
    move both;
    for (int i = 0; i < AXES; i++) {
        both.shift[i] = first.shift[i] + second.shift[i];
        for (int k = 0; k < AXES; k++) both.shift[i] += first.turn[i][k] * second.shift[k];
        for (int j = 0; j < AXES; j++) {
            both.turn[i][j] = first.turn[i][j] + second.turn[i][j];
            for (int k = 0; k < AXES; k++) both.turn[i][j] += first.turn[i][k] * second.turn[k][j];
        }
    }
    return both;
}

static move rotation(int from, int towards, double angle)
{
    move turned = {0};
    turned.turn[from][from] = turned.turn[towards][towards] = -2 * sin(angle / 2) * sin(angle / 2);
    turned.turn[towards][from] = sin(angle);
    turned.turn[from][towards] = -sin(angle);
    return turned;
}

static move invert(move m)
{
    move back = {0};
    for (int i = 0; i < AXES; i++)
        for (int j = 0; j < AXES; j++) back.turn[i][j] = m.turn[j][i];
    return compose(back, (move){.shift = {-m.shift[X], -m.shift[Y], -m.shift[S]}});
}

/* A move that is given in a frame, as seen from outside that frame. */
static move seen_outside(move m, move frame)
{
    move outside = {0};
    for (int i = 0; i < AXES; i++) {
        for (int k = 0; k < AXES; k++) {
            const double left = frame.turn[i][k] + (i == k);
            outside.shift[i] += left * m.shift[k];
            for (int j = 0; j < AXES; j++)
                for (int n = 0; n < AXES; n++)
                    outside.turn[i][j] += left * m.turn[k][n] * (frame.turn[j][n] + (j == n));
        }
        for (int j = 0; j < AXES; j++) outside.shift[i] -= outside.turn[i][j] * frame.shift[j];
    }
    return outside;
}

/* The frame that lies so far along the element's tilted arc. */
static move along(shoal_alignment a, double distance)
{
    if (a.curvature == 0) return (move){.shift = {0, 0, distance}};
    move bent = rotation(X, S, a.curvature * distance);
    bent.shift[X] = bent.turn[X][X] / a.curvature;
    bent.shift[S] = bent.turn[S][X] / a.curvature;
    return seen_outside(bent, rotation(X, Y, a.tilt));
}

static move displacement(shoal_alignment a)
{
    const move turned =
        compose(compose(rotation(S, X, a.yaw), rotation(S, Y, a.pitch)), rotation(X, Y, a.roll));
    return compose((move){.shift = {a.shift_x, a.shift_y, a.shift_s}}, turned);
}

static void add_move(move m, shoal_steps *steps)
{
    shoal_lower_shift(m.shift[X], m.shift[Y], steps);
    if (m.shift[S] != 0) { /* the particle goes on to the new plane, but the reference particle stays */
        shoal_steps_add(steps, SHOAL_STEP(EXACT_DRIFT, m.shift[S]));
        shoal_steps_add(steps, SHOAL_STEP(DELAY, m.shift[S]));
    }
    shoal_lower_rotation('y', atan2(m.turn[X][S], 1 + m.turn[S][S]), steps);
    shoal_lower_rotation('x', -atan2(m.turn[Y][S], hypot(m.turn[Y][X], 1 + m.turn[Y][Y])), steps);
    shoal_lower_rotation('s', atan2(m.turn[Y][X], 1 + m.turn[Y][Y]), steps);
}

static bool is_displaced(shoal_alignment a)
{
    return a.shift_x != 0 || a.shift_y != 0 || a.shift_s != 0 || a.yaw != 0 || a.pitch != 0 || a.roll != 0;
}

void shoal_lower_entry(shoal_alignment alignment, shoal_steps *steps)
{
    if (is_displaced(alignment))
        add_move(seen_outside(displacement(alignment), along(alignment, alignment.anchor)), steps);
    shoal_lower_rotation('s', alignment.tilt, steps);
}

void shoal_lower_exit(shoal_alignment alignment, shoal_steps *steps)
{
    shoal_lower_rotation('s', -alignment.tilt, steps);
    if (is_displaced(alignment))
        add_move(seen_outside(invert(displacement(alignment)),
                              along(alignment, alignment.anchor - alignment.span)),
                 steps);
}
