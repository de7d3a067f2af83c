#include "track/yoshida.h"

#include <math.h>

/* A round is symmetric, and its middle kick makes up the rest. */
static shoal_round mirror(const double *outer, int count)
{
    shoal_round round = {2 * count + 1};
    double sum = 0;
    for (int i = 0; i < count; i++) sum += round.weights[i] = round.weights[2 * count - i] = outer[i];
    round.weights[count] = 1 - 2 * sum;
    return round;
}

shoal_round shoal_yoshida_round(shoal_integrator integrator)
{
    const double fourth[] = {1 / (2 - cbrt(2))};
    static const double sixth[] = {0.784513610477560, 0.235573213359357, -1.17767998417887};
    static const double eighth[] = {0.914844246229740,  0.253693336566229, -1.44485223686048,
                                    -0.158240635368243, 1.93813913762276,  -1.96061023297549,
                                    0.102799849391985};
    switch (integrator) {
    case SHOAL_INTEGRATOR_YOSHIDA_4: return mirror(fourth, SHOAL_LEN(fourth));
    case SHOAL_INTEGRATOR_YOSHIDA_6: return mirror(sixth, SHOAL_LEN(sixth));
    case SHOAL_INTEGRATOR_YOSHIDA_8: return mirror(eighth, SHOAL_LEN(eighth));
    default: return mirror(NULL, 0);
    }
}
