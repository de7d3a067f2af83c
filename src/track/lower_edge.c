/* The ends of a magnet. */
#include "track/lower.h"

#include <math.h>

/* Below this, Xtrack takes an angle, a dipole or a fringe's depth to be absent. */
static const double negligible = 1e-9;

static void add_linear_edge(const shoal_edge *edge, double k, shoal_steps *steps)
{
    const double angle = edge->face_angle + edge->feed_down_angle;
    const double lag = 2 * k * edge->fringe_depth * (1 + sin(angle) * sin(angle)) / cos(angle);
    shoal_steps_add(steps, SHOAL_STEP(LENS, k * tan(edge->face_angle), -k * tan(angle - lag)));
}

/* The four polynomials of kernels/track/fringes.cl. */
static void add_multipole_fringe(const shoal_pair *strengths, size_t count, double sign, shoal_steps *steps)
{
    while (count > 0 && strengths[count - 1].first == 0 && strengths[count - 1].second == 0) count--;
    if (count == 0) return;
    shoal_step step = {.kind = SHOAL_STEP_MULTIPOLE_FRINGE};
    for (int polynomial = 0; polynomial < 4; polynomial++) {
        for (size_t order = count; order-- > 0;) {
            const double n = (double)order;
            const double scale = -sign / (4 * (n + 2)) / tgamma(n + 1) *
                                 (polynomial % 2 ? (n + 3) / (n + 1) : 1) * (polynomial >= 2 ? n + 1 : 1);
            const shoal_pair term = {scale * strengths[order].first, scale * strengths[order].second};
            shoal_steps_extend_table(steps, &step, &term, sizeof term);
        }
    }
    shoal_steps_add(steps, step);
}

/* In their order on the way in. */
typedef enum {
    ONTO_BODY,
    ONTO_AXIS,
    LINEAR,
    ONTO_FACE,
    DIPOLE,
    MULTIPOLES,
    GRADIENT_WEDGE,
    WEDGE,
    STAGES
} stage;

static void add_stage(const shoal_lowering *l, const shoal_magnet *magnet, const shoal_edge *edge, stage now,
                      double sign)
{
    const bool is_full = edge->model == SHOAL_EDGE_FULL,
               is_hard = is_full || edge->model == SHOAL_EDGE_DIPOLE_ONLY;
    const double face = is_hard && fabs(edge->face_angle) > negligible ? edge->face_angle : 0;
    const double k = magnet->edge_dipole, depth = edge->fringe_depth;
    if (now == ONTO_BODY) shoal_lower_rotation('y', -edge->yaw, l->steps);
    if (now == ONTO_AXIS) shoal_lower_shift(-sign * edge->offset, 0, l->steps);
    if (now == LINEAR && edge->model == SHOAL_EDGE_LINEAR) add_linear_edge(edge, k, l->steps);
    if (now == ONTO_FACE) shoal_lower_rotation('y', -face, l->steps);
    if (now == DIPOLE && is_hard && fabs(k) >= negligible)
        shoal_steps_add(l->steps, SHOAL_STEP(DIPOLE_FRINGE, sign * k, 0, 2 * depth,
                                             depth > negligible ? 1 / (72 * depth) : 0));
    if (now == MULTIPOLES && is_full)
        add_multipole_fringe(shoal_line_pairs(l->line, magnet->fringe_pairs), magnet->fringe_pairs.count,
                             sign, l->steps);
    if (now == GRADIENT_WEDGE && is_full)
        shoal_steps_add(l->steps, SHOAL_STEP(CURVED_GRADIENT, -face * magnet->normal[1]));
    if (now != WEDGE || face == 0) return;
    if (fabs(magnet->normal[0]) < negligible)
        shoal_lower_rotation('y', face, l->steps);
    else
        shoal_steps_add(l->steps, shoal_lower_arc(0, magnet->normal[0], -face));
}

void shoal_lower_edge(const shoal_lowering *l, const shoal_magnet *magnet, size_t side)
{
    const bool is_entry = side == SHOAL_ENTRY;
    for (int i = 0; i < STAGES; i++)
        add_stage(l, magnet, &magnet->edges[side], (stage)(is_entry ? i : STAGES - 1 - i), is_entry ? 1 : -1);
}
