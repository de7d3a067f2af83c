/* An accelerator line as read from a file, with the format's spellings and defaults resolved.
 * Lengths are in metres, angles in radians and energies in eV. */
#ifndef SHOAL_LINE_H
#define SHOAL_LINE_H

#include "core/numbers.h"
#include "core/vector.h"

enum { SHOAL_HIGHEST_ORDER = 170 }; /* the largest factorial that a double holds */

typedef enum {
    SHOAL_ELEMENT_MARKER,
    SHOAL_ELEMENT_DRIFT,
    SHOAL_ELEMENT_MULTIPOLE,
    SHOAL_ELEMENT_CAVITY,
    SHOAL_ELEMENT_DIPOLE_EDGE,
    SHOAL_ELEMENT_FRAME,
    SHOAL_ELEMENT_APERTURE,
    SHOAL_ELEMENT_POLYGON,
    SHOAL_ELEMENT_ZETA_CUT
} shoal_element_kind;

typedef enum { SHOAL_INTEGRATOR_UNIFORM, SHOAL_INTEGRATOR_TEAPOT, SHOAL_INTEGRATOR_YOSHIDA } shoal_integrator;

typedef struct {
    double min, max;
} shoal_bounds;

/* Where an element sits. The rotations are about the point that lies anchor metres into it. */
typedef struct {
    double shift_x, shift_y, shift_s, yaw, pitch, roll, anchor;
} shoal_alignment;

typedef struct {
    shoal_element_kind kind;
    double length;     /* that it takes in the line */
    bool drifts_exact; /* rather than paraxial */
    shoal_integrator integrator;
    unsigned kicks; /* that a multipole or a cavity is spread over */
    shoal_alignment alignment;
    shoal_range pairs; /* in the line's: knl and ksl by order, or a polygon's x and y */
    union {
        struct {
            double angle, curvature;
        } multipole;
        struct {
            double voltage, frequency, harmonic, phase;
        } cavity;
        struct {
            double k, face_angle, feed_down_angle, half_gap, fringe_integral;
        } edge;
        struct {
            double shift_x, shift_y, shift_zeta;
            double angles[3];
            char axes[3]; /* 'x', 'y' or 's': about which each angle turns */
        } frame;
        struct {
            shoal_bounds x, y;
            double corner_a, corner_b;          /* semi-axes of the rounded corners */
            double a_squared, b_squared, bound; /* x^2 b^2 + y^2 a^2 <= bound */
            bool has_box, has_ellipse;
        } aperture;
        struct {
            shoal_bounds zeta, pzeta;
        } cut;
    };
} shoal_element;

typedef struct {
    double first, second;
} shoal_pair;

/* p0c is 0 if the file names no reference particle. */
typedef struct {
    double p0c, mass0, q0;
} shoal_reference;

typedef struct {
    shoal_vector elements; /* of shoal_element, in the order of the file's element_names */
    shoal_vector pairs;    /* of shoal_pair */
    shoal_reference reference;
    double global_limit; /* infinite if there is none */
    uint64_t fingerprint;
} shoal_line;

static inline const shoal_pair *shoal_line_pairs(const shoal_line *line, const shoal_element *element)
{
    return (const shoal_pair *)line->pairs.items + element->pairs.first;
}

static inline void shoal_line_free(shoal_line *line)
{
    shoal_vector_free(&line->elements);
    shoal_vector_free(&line->pairs);
}

#endif
