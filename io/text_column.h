/* A column of names, as wide as the longest. */
#ifndef SHOAL_TEXT_COLUMN_H
#define SHOAL_TEXT_COLUMN_H

#include "io/store.h"

/* Collective. Like shoal_store_write, with a text for each of this rank's rows. Cuts a text at 1,023 bytes.
 */
shoal_status shoal_text_column_write(const shoal_team *team, shoal_store *store, shoal_field field,
                                     uint64_t total, shoal_range rows, const char *const *texts,
                                     shoal_error *err);
/* Local. Gives *texts (the caller frees it) found->rows texts, each in found->width bytes that end in a zero.
 */
shoal_status shoal_text_column_read(shoal_store *store, shoal_field field, shoal_column *found, char **texts,
                                    shoal_error *err);

#endif
