/* An accelerator line as read from a file, with the format's spellings and defaults resolved.
 * Lengths are in metres, angles in radians and energies in eV. */
#ifndef SHOAL_LINE_H
#define SHOAL_LINE_H

#include "core/numbers.h"
#include "core/vector.h"
#include "kernels/track/bunches.h"

#include <math.h>

enum { SHOAL_HIGHEST_ORDER = 170 }; /* the largest factorial that a double holds */

typedef enum {
    SHOAL_ELEMENT_MARKER,
    SHOAL_ELEMENT_DRIFT,
    SHOAL_ELEMENT_MAGNET,
    SHOAL_ELEMENT_RF,
    SHOAL_ELEMENT_FRAME,
    SHOAL_ELEMENT_APERTURE,
    SHOAL_ELEMENT_POLYGON,
    SHOAL_ELEMENT_ZETA_CUT,
    SHOAL_ELEMENT_BEAM_BEAM,
    SHOAL_ELEMENT_CROSSING,
    SHOAL_ELEMENT_SPACE_CHARGE
} shoal_element_kind;

/* How a particle moves between the kicks of an element's body. */
typedef enum {
    SHOAL_FLOW_NONE, /* the element is thin */
    SHOAL_FLOW_PARAXIAL,
    SHOAL_FLOW_EXACT,
    SHOAL_FLOW_MATRIX,  /* holds k0, k1 and the curvature, paraxially */
    SHOAL_FLOW_ARC,     /* holds k0 and the curvature */
    SHOAL_FLOW_POLAR,   /* holds the curvature */
    SHOAL_FLOW_POLAR_4, /* and k0, to the fourth order */
    SHOAL_FLOW_POLAR_6,
    SHOAL_FLOW_SOLENOID
} shoal_flow;

typedef enum {
    SHOAL_INTEGRATOR_UNIFORM,
    SHOAL_INTEGRATOR_TEAPOT,
    SHOAL_INTEGRATOR_YOSHIDA_4,
    SHOAL_INTEGRATOR_YOSHIDA_6,
    SHOAL_INTEGRATOR_YOSHIDA_8,
    SHOAL_INTEGRATOR_EQUAL_FLOWS
} shoal_integrator;

typedef struct {
    double min, max;
} shoal_bounds;

/* Where an element sits. It is moved about the point that lies anchor metres into it, and then tilted, arc
 * and all. Its ends are span metres apart along that arc. */
typedef struct {
    double shift_x, shift_y, shift_s, yaw, pitch, roll, anchor, tilt;
    double span, curvature;
} shoal_alignment;

typedef enum { SHOAL_EDGE_NONE, SHOAL_EDGE_LINEAR, SHOAL_EDGE_FULL, SHOAL_EDGE_DIPOLE_ONLY } shoal_edge_model;

typedef struct {
    shoal_edge_model model;
    double face_angle, feed_down_angle, fringe_depth; /* the last is fint times hgap */
    double yaw, offset;                               /* of a straight body against the curved orbit */
} shoal_edge;

enum { SHOAL_ENTRY, SHOAL_EXIT, SHOAL_MAIN_ORDERS = 4 };

typedef struct {
    double normal[SHOAL_MAIN_ORDERS], skew[SHOAL_MAIN_ORDERS]; /* for each metre */
    double curvature;
    double kick_angle; /* a multipole's hxl */
    double solenoid, solenoid_x, solenoid_y;
    shoal_edge edges[2];
    double edge_dipole;
    shoal_range fringe_pairs; /* normal and skew strengths for each metre, by order */
} shoal_magnet;

typedef struct {
    double x, y, sigma_x, sigma_y, least_sigma_gap;
} shoal_bunch;

typedef struct {
    shoal_element_kind kind;
    size_t name;        /* in the line's names */
    double s, length;   /* where it starts, and the space that it takes */
    double body_length; /* over which its field acts */
    double weight;      /* the part of its parent's body that a slice is; else 1 */
    bool tests_limit;
    shoal_flow flow;
    shoal_integrator integrator;
    unsigned kicks; /* 0 leaves their number to us */
    shoal_alignment alignment;
    /* In the line's. A magnet's knl and ksl by order; for RF, those and then their phases; a polygon's x and
     * y; or a shoal_crossing and its slices. */
    shoal_range pairs;
    union {
        shoal_magnet magnet;
        struct {
            double voltage, frequency, harmonic, phase;
            bool is_crab; /* its knl is then a voltage */
        } rf;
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
        struct {
            shoal_bunch bunch;
            double charge, beta; /* in a crossing, the charge of one particle */
            double kick_x, kick_y;
        } other_beam;
        struct {
            shoal_bunch bunch;
            double peak_density; /* particles a metre */
            shoal_line_density profile;
        } space_charge;
    };
} shoal_element;

typedef struct {
    double first, second;
} shoal_pair;

/* p0c is 0 if the file names no reference particle. */
typedef struct {
    double p0c, mass0, q0;
} shoal_reference;

static inline double shoal_reference_energy(shoal_reference reference)
{
    return hypot(reference.p0c, reference.mass0);
}

typedef struct {
    shoal_vector elements; /* of shoal_element, in the order of the file's element_names */
    shoal_vector pairs;    /* of shoal_pair */
    shoal_vector names;    /* of char */
    shoal_reference reference;
    double length;
    double global_limit; /* infinite if there is none */
    uint64_t fingerprint;
} shoal_line;

static inline const shoal_element *shoal_line_element(const shoal_line *line, size_t index)
{
    return (const shoal_element *)line->elements.items + index;
}

static inline const char *shoal_line_name(const shoal_line *line, size_t index)
{
    return (const char *)line->names.items + shoal_line_element(line, index)->name;
}

static inline const shoal_pair *shoal_line_pairs(const shoal_line *line, shoal_range pairs)
{
    return line->pairs.items ? (const shoal_pair *)line->pairs.items + pairs.first : NULL;
}

static inline void shoal_line_free(shoal_line *line)
{
    shoal_vector_free(&line->elements);
    shoal_vector_free(&line->pairs);
    shoal_vector_free(&line->names);
}

#endif
