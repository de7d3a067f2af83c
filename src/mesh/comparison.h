/* How far points lie from a surface, and how well one surface matches another. */
#ifndef SHOAL_COMPARISON_H
#define SHOAL_COMPARISON_H

#include "io/dataset.h"
#include "mesh/nearest.h"

typedef struct {
    double mean, median, at_90, at_95, largest;
    uint64_t count, below; /* the second: those under the limit */
} shoal_distances;

/* Local. Of at least one contact. */
shoal_status shoal_distances_tally(const shoal_contact *contacts, size_t count, double limit,
                                   shoal_distances *tally, shoal_error *err);

typedef struct {
    size_t samples; /* of each surface */
    double within;
    const shoal_dataset *views; /* if it has any, only what least_views of them see of the truth counts */
    uint32_t least_views;
    /* The results, on rank 0. */
    shoal_distances to_truth, from_truth;
} shoal_comparison;

/* Collective. A result without triangles is given one for each point, and its points are its samples. */
shoal_status shoal_compare(shoal_mesh *result, const shoal_body *truth, shoal_comparison *comparison,
                           shoal_error *err);

#endif
