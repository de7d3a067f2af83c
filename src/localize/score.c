#include "localize/score.h"

#include "io/localize_tables.h"

bool shoal_truth_covers(const shoal_vector *truth, double time)
{
    const double rounding = 1e-3;
    const shoal_odometry *rows = truth->items;
    return truth->count && time >= rows[0].time - rounding && time <= rows[truth->count - 1].time + rounding;
}

shoal_status shoal_path_compare(shoal_segments history, const shoal_vector *truth, double from,
                                shoal_path_score *score, shoal_error *err)
{
    shoal_row_reader reader = shoal_path_reader(history);
    double squares = 0, heading_squares = 0;
    *score = (shoal_path_score){0};
    while (shoal_row_reader_next(&reader, err)) {
        const double time = reader.at[SHOAL_PATH_TIME];
        if (time < from || !shoal_truth_covers(truth, time)) continue;
        const shoal_pose miss = shoal_pose_between(shoal_pose_list_at(truth, time), shoal_path_pose(&reader));
        squares += miss.x * miss.x + miss.y * miss.y;
        heading_squares += miss.theta * miss.theta;
        score->largest_error = fmax(score->largest_error, hypot(miss.x, miss.y));
        score->rows++;
    }
    score->position_rmse = sqrt(squares / (double)score->rows);
    score->heading_rmse = sqrt(heading_squares / (double)score->rows);
    return shoal_row_reader_close(&reader);
}
