#include "io/text_column.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_TEXT = 1023 };

shoal_status shoal_text_column_write(const shoal_team *team, shoal_store *store, shoal_field field,
                                     uint64_t total, shoal_range rows, const char *const *texts,
                                     shoal_error *err)
{
    size_t own = 0;
    for (uint64_t i = 0; i < rows.count; i++) own = shoal_max(own, strnlen(texts[i], LONGEST_TEXT));
    double longest = (double)own;
    shoal_team_max(team, &longest, 1);
    field.width = (size_t)longest + 1;
    char *padded = calloc(rows.count + 1, field.width);
    shoal_status status =
        shoal_team_agree(team, padded ? SHOAL_OK : SHOAL_NO_MEMORY(err, "a column of names"), err);
    for (uint64_t i = 0; !status && i < rows.count; i++)
        memcpy(padded + i * field.width, texts[i], strnlen(texts[i], LONGEST_TEXT));
    if (!status) status = shoal_store_write(store, &field, total, rows, padded, err);
    free(padded);
    return status;
}

shoal_status shoal_text_column_read(shoal_store *store, shoal_field field, shoal_column *found, char **texts,
                                    shoal_error *err)
{
    *texts = NULL;
    shoal_status status = shoal_store_find(store, &field, found, err);
    if (status) return status;
    field.width = found->width;
    if (!(*texts = calloc(found->rows + 1, shoal_field_row_bytes(&field))))
        return SHOAL_NO_MEMORY(err, "a column of names");
    status = shoal_store_read(store, &field, (shoal_range){0, found->rows}, *texts, err);
    for (uint64_t row = 1; !status && row <= found->rows; row++) (*texts)[row * found->width - 1] = '\0';
    return status;
}
