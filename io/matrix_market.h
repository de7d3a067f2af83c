/* Matrix Market's coordinate format, gzipped or not. All Local. Messages leave the path to the caller. */
#ifndef SHOAL_MATRIX_MARKET_H
#define SHOAL_MATRIX_MARKET_H

#include "io/sparse_file.h"

shoal_status shoal_matrix_market_open(shoal_sparse_file *file, shoal_error *err);
/* Keeps the file's own rows, whose offsets are zeros so far. A row's entries stay in the file's order. */
shoal_status shoal_matrix_market_load(shoal_sparse_file *file, shoal_error *err);

#endif
