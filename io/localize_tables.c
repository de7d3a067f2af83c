#include "io/localize_tables.h"

const shoal_field shoal_path_fields[] = {
    {"path", "time", SHOAL_FLOAT64, "s", "of a scan, or of a row of odometry"},
    {"path", "x", SHOAL_FLOAT64, "m", "mean of the heaviest cluster"},
    {"path", "y", SHOAL_FLOAT64, "m", "mean of the heaviest cluster"},
    {"path", "theta", SHOAL_FLOAT64, "rad", "its heading, anticlockwise from x"},
    {"path", "var_x", SHOAL_FLOAT64, "m2", "its covariance"},
    {"path", "cov_x_y", SHOAL_FLOAT64, "m2", "its covariance"},
    {"path", "cov_x_theta", SHOAL_FLOAT64, "m rad", "its covariance"},
    {"path", "var_y", SHOAL_FLOAT64, "m2", "its covariance"},
    {"path", "cov_y_theta", SHOAL_FLOAT64, "m rad", "its covariance"},
    {"path", "var_theta", SHOAL_FLOAT64, "rad2", "its covariance"},
    {"path", "effective_size", SHOAL_FLOAT64, "1", "of the population, before any resampling"},
    {"path", "particles", SHOAL_INT64, "1", "in the population"},
    {"path", "cluster_weight", SHOAL_FLOAT64, "1", "the heaviest cluster's share of the weight"},
    {"path", "tempering", SHOAL_FLOAT64, "1", "the power to which the last likelihood was raised"}};

const shoal_field shoal_cloud_fields[] = {{"cloud", "x", SHOAL_FLOAT64, "m", "of particles drawn by weight"},
                                          {"cloud", "y", SHOAL_FLOAT64, "m", "of particles drawn by weight"},
                                          {"cloud", "theta", SHOAL_FLOAT64, "rad", "their headings"}};

const shoal_field shoal_beacon_fields[] = {{"beacons", "x", SHOAL_FLOAT64, "m", "of each beacon"},
                                           {"beacons", "y", SHOAL_FLOAT64, "m", "of each beacon"}};

const shoal_field shoal_truth_fields[] = {{"truth", "time", SHOAL_FLOAT64, "s", "of each true pose"},
                                          {"truth", "x", SHOAL_FLOAT64, "m", "as given"},
                                          {"truth", "y", SHOAL_FLOAT64, "m", "as given"},
                                          {"truth", "theta", SHOAL_FLOAT64, "rad", "from -pi to pi"}};

const shoal_field shoal_map_cells_field = {"map", "cells", SHOAL_UINT8, "",
                                           "0 free, 1 occupied, 2 unknown; rows from the origin"};
const shoal_field shoal_map_frame_field = {"map", "frame", SHOAL_FLOAT64, "m, m, rad, m",
                                           "the origin's x, y and yaw, and a cell's side"};

shoal_row_reader shoal_path_reader(shoal_segments history)
{
    const shoal_field *fields = shoal_path_fields;
    return (shoal_row_reader){{fields[0], fields[1], fields[2], fields[3]}, .history = history};
}

shoal_pose shoal_path_pose(const shoal_row_reader *reader)
{
    return (shoal_pose){reader->at[SHOAL_PATH_X], reader->at[SHOAL_PATH_Y], reader->at[SHOAL_PATH_THETA]};
}
