/* How far a run's path lies from the truth. Local. */
#ifndef SHOAL_LOCALIZE_SCORE_H
#define SHOAL_LOCALIZE_SCORE_H

#include "io/robot_log.h"
#include "io/segments.h"

typedef struct {
    uint64_t rows;
    double position_rmse, heading_rmse, largest_error;
} shoal_path_score;

/* Whether the truth, a list of poses, reaches to that time. */
bool shoal_truth_covers(const shoal_vector *truth, double time);
/* Over the rows that the truth covers, from a time on. */
shoal_status shoal_path_compare(shoal_segments history, const shoal_vector *truth, double from,
                                shoal_path_score *score, shoal_error *err);

#endif
