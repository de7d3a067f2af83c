/* Writes what a pipeline has measured. */
#ifndef SHOAL_IMAGE_REPORT_H
#define SHOAL_IMAGE_REPORT_H

#include "image/pipeline.h"
#include "io/image_tables.h"

/* Local, for rank 0 of a finished pipeline. */
double shoal_image_mean(const shoal_pipeline *p, size_t channel);
/* Collective. Writes a table of a finished pipeline as CSV, over whatever is at path. */
shoal_status shoal_image_report_csv(shoal_pipeline *p, size_t table, const char *path, shoal_error *err);
/* Collective. Writes the tables and the preview of a settled pipeline, as far as it has them. */
shoal_status shoal_image_report_store(shoal_pipeline *p, shoal_store *store, shoal_error *err);

#endif
