/* Rounds of weighted kicks whose errors cancel (Yoshida, Phys. Lett. A 150, 262). */
#ifndef SHOAL_YOSHIDA_H
#define SHOAL_YOSHIDA_H

#include "io/line.h"

/* The weights add up to 1. */
typedef struct {
    int kicks;
    double weights[15];
} shoal_round;

/* For an integrator that is not one of Yoshida's, it is a single kick. */
shoal_round shoal_yoshida_round(shoal_integrator integrator);

#endif
