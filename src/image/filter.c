#include "image/filter.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

uint64_t shoal_filter_count_weights(const shoal_filter *filter)
{
    return filter->layers *
           (filter->is_separable ? filter->rows + filter->columns : filter->rows * filter->columns);
}

static shoal_status allocate(shoal_filter *filter, shoal_error *err)
{
    filter->weights = calloc(shoal_filter_count_weights(filter), sizeof *filter->weights);
    return filter->weights ? SHOAL_OK : SHOAL_NO_MEMORY(err, "a filter");
}

/* The least weight that is an ordinary float. Dividing by it leaves whole numbers whole, as in 1 4 6 4 1. */
static uint64_t find_pivot(const double *weights, uint64_t count)
{
    double largest = 0;
    for (uint64_t i = 0; i < count; i++) largest = fmax(largest, fabs(weights[i]));
    uint64_t pivot = 0;
    double least = INFINITY;
    for (uint64_t i = 0; i < count; i++)
        if (fabs(weights[i]) > largest * FLT_EPSILON && fabs(weights[i]) < least)
            least = fabs(weights[pivot = i]);
    return pivot;
}

/* Whether a column times a row gives every weight, as nearly as weights that were saved as floats can. */
static bool separate(const double *weights, uint64_t rows, uint64_t columns, float *column, float *row)
{
    const uint64_t pivot = find_pivot(weights, rows * columns), x = pivot % columns, y = pivot / columns;
    for (uint64_t i = 0; i < rows * columns; i++) {
        const double down = weights[i - i % columns + x],
                     along = weights[pivot] != 0 ? weights[y * columns + i % columns] / weights[pivot] : 0;
        if (fabs(down * along - weights[i]) > 3 * FLT_EPSILON * fabs(weights[i]) + FLT_TRUE_MIN) return false;
        column[rows - 1 - i / columns] = (float)down;
        row[columns - 1 - i % columns] = (float)along;
    }
    return true;
}

static bool keeps_range(const shoal_filter_bank *bank)
{
    const uint64_t area = bank->rows * bank->columns;
    double sum = 0;
    for (uint64_t i = 0; i < bank->layers * area; i++) {
        sum = (i % area ? sum : 0) + bank->weights[i];
        if (bank->weights[i] < 0 || sum > 1.001) return false;
    }
    return true;
}

shoal_status shoal_filter_from_bank(const shoal_filter_bank *bank, bool may_separate, shoal_filter *filter,
                                    shoal_error *err)
{
    const uint64_t rows = bank->rows, columns = bank->columns, area = rows * columns;
    *filter = (shoal_filter){bank->layers, rows, columns, .keeps_range = keeps_range(bank)};
    const shoal_status status = allocate(filter, err);
    if (status) return status;
    filter->is_separable = may_separate && area > 2 * (rows + columns); /* else two passes gain nothing */
    for (uint64_t layer = 0; filter->is_separable && layer < bank->layers; layer++) {
        float *column = filter->weights + layer * (rows + columns);
        filter->is_separable = separate(bank->weights + layer * area, rows, columns, column, column + rows);
    }
    for (uint64_t i = 0; !filter->is_separable && i < bank->layers * area; i++) {
        const uint64_t x = columns - 1 - i % columns, y = rows - 1 - i % area / columns;
        filter->weights[i - i % area + x * rows + y] = (float)bank->weights[i];
    }
    return SHOAL_OK;
}

shoal_status shoal_filter_gaussian(double sigma, shoal_filter *filter, shoal_error *err)
{
    const long radius = lround(4 * sigma), side = 2 * radius + 1;
    *filter = (shoal_filter){1, (uint64_t)side, (uint64_t)side, true, true};
    const shoal_status status = allocate(filter, err);
    double sum = 0;
    for (long i = -radius; i <= radius; i++) sum += exp(-0.5 * pow((double)i / sigma, 2));
    for (long i = 0; !status && i < 2 * side; i++)
        filter->weights[i] = (float)(exp(-0.5 * pow((double)(i % side - radius) / sigma, 2)) / sum);
    return status;
}
