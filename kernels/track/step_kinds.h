/* The steps that a lattice is compiled to. The host and the kernel both include this.
 * Every step drifts first and then acts; its operands follow its name. */
#ifndef SHOAL_STEP_KINDS_H
#define SHOAL_STEP_KINDS_H

typedef enum {
    SHOAL_STEP_DRIFT, /* none */
    /* Flows, whose first operand is their length. */
    SHOAL_STEP_EXACT_DRIFT, /* length */
    /* length, curvature, c0 to c5; table of cosine, sine, sagitta, half chord, kick in px, unused. Straight
     * lines between the table's kicks, and then px += c0 + c1 x + c2 x^2 + c3 y^2, py += (c4 + c5 x) y. */
    SHOAL_STEP_SECTOR,
    SHOAL_STEP_GRADIENT, /* length, curvature h, h - k0, k0 h + k1, -k1, 1 if the path is that of a drift */
    SHOAL_STEP_ARC,      /* length, k0, 1 - cosine, sine, sagitta, half chord, angle */
    SHOAL_STEP_SOLENOID, /* length, half of ks */
    /* Thin maps. */
    SHOAL_STEP_BEND, /* angle, a, b: px += angle delta + a x + b. Drifts in x alone. */
    SHOAL_STEP_LENS, /* a, b: px += a x, py += b y */
    /* The same kick again after each entry of a table. */
    SHOAL_STEP_BENDS,            /* as for a bend; table of drift in x, unused */
    SHOAL_STEP_QUADRUPOLES,      /* a, -a, as for a lens; table of drift in x, drift in y */
    SHOAL_STEP_SEXTUPOLE,        /* a, b: px += a (x^2 - y^2), py += b x y */
    SHOAL_STEP_CURVED_GRADIENT,  /* a: px += a (y^2 / 2 - x^2), py += a x y */
    SHOAL_STEP_MULTIPOLE,        /* table of complex c, highest order first: px - i py -= sum c (x + i y)^n */
    SHOAL_STEP_DIPOLE_FRINGE,    /* k, unused, 2 fint hgap, 1 / (72 fint hgap) */
    SHOAL_STEP_MULTIPOLE_FRINGE, /* none; table of four polynomials: see fringes.cl */
    SHOAL_STEP_BEAM_LENS,        /* kick in px, kick in py; table of a shoal_beam_lens */
    SHOAL_STEP_SHIFT,            /* dx, dy */
    SHOAL_STEP_ROLL,             /* cosine, sine */
    SHOAL_STEP_YAW,              /* cosine, sine */
    SHOAL_STEP_DELAY,            /* what is taken from zeta */
    SHOAL_STEP_CENTRED_BOX,      /* half width, half height */
    SHOAL_STEP_BOX,              /* min x, max x, min y, max y */
    SHOAL_STEP_ELLIPSE,          /* b^2, a^2, a^2 b^2 */
    SHOAL_STEP_CORNERS,          /* min x, max x, min y, max y of the corners' centres, b^2, a^2 */
    SHOAL_STEP_POLYGON,          /* squared radius of a circle inside it; table of x, y, dx/dy, other y */
    /* The rest need zeta. Their first operand is the length since the last of them that settled it. */
    SHOAL_STEP_SETTLE, /* length */
    SHOAL_STEP_CAVITY, /* length, gain in ptau, wave number, phase */
    /* length, unused, wave number, gain in ptau for each unit of kick times length; table of the polynomials
     * that multiply the cosine and the sine of the wave number times zeta */
    SHOAL_STEP_RF_MULTIPOLE,
    SHOAL_STEP_SPACE_CHARGE, /* length; table of a shoal_beam_lens and a shoal_line_density */
    SHOAL_STEP_CROSSING,     /* length, strength; table of a shoal_crossing and its shoal_bunch_slices */
    SHOAL_STEP_ZETA_BOX,     /* length, unused, min zeta, max zeta, min pzeta, max pzeta */
    /* These two leave zeta unsettled. */
    SHOAL_STEP_MONITOR, /* length, its number */
    SHOAL_STEP_VERDICT, /* length, element, state if lost, global limit. Replay only. */
    SHOAL_STEP_KINDS
} shoal_step_kind;

/* How far past a step the kernel may read. */
enum { SHOAL_BLOCK_WORDS = 64 };

/* A particle's state, as in Xtrack. Any positive value means alive. */
enum { SHOAL_ALIVE = 1, SHOAL_LOST_ON_APERTURE = 0, SHOAL_LOST_ON_LIMIT = -1, SHOAL_LOST_ON_ZETA_CUT = -2 };

#endif
