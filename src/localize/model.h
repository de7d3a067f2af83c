/* All the settings that shape a localization. docs/localization.md gives their meaning. */
#ifndef SHOAL_LOCALIZE_MODEL_H
#define SHOAL_LOCALIZE_MODEL_H

#include <stdbool.h>
#include <stdint.h>

/* Those that may be left out begin with NaN then. */
typedef struct {
    uint64_t particles, seed;
    double start[3], spread[2], box[4];

    double gain[2], odometry_delay;
    double run_noise[2], turn_noise[2]; /* of a log of speeds: by time, and by distance or angle */
    double alpha[4];                    /* of a log of poses */

    double mount[3], outliers, max_range;
    double sensor_delay, range_noise[2], bearing_noise, range_calibration[2];
    bool range_is_depth;
    double beams, beam_angles[2], hit_noise, independent_beams;

    double temper, resample_below, recovery;
    bool is_adaptive;
    double kld_error, kld_bins[2], least_particles;
} shoal_localize_model;

#endif
