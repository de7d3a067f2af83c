#include "commands/export.h"
#include "io/files.h"
#include "io/image_tables.h"

#include <stdlib.h>
#include <string.h>

/* The default is the last that it has. */
static shoal_status choose_table(const shoal_result *source, const char *name,
                                 const shoal_image_table **chosen, shoal_error *err)
{
    shoal_error offered = {""};
    *chosen = NULL;
    for (const shoal_image_table *table = shoal_image_tables; table < shoal_image_tables + SHOAL_IMAGE_TABLES;
         table++) {
        if (!shoal_store_has(source->store, table->fields)) continue;
        shoal_error_append(&offered, " %s", table->fields->group);
        if (!name || strcasecmp(name, table->fields->group) == 0) *chosen = table;
    }
    if (*chosen) return SHOAL_OK;
    if (*offered.message)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s has no table '%.80s'; --table takes one of%s", source->path,
                          name, offered.message);
    return SHOAL_FAIL(err, SHOAL_EINPUT, "%s has no table; for its pixels, run shoal image on FILE.h5:/image",
                      source->path);
}

static shoal_status write_table(const shoal_call *call, const shoal_result *source, json_object *summary,
                                shoal_error *err)
{
    const shoal_image_table *table;
    shoal_output output;
    shoal_status status =
        choose_table(source, ((const shoal_export_settings *)call->settings)->table, &table, err);
    if (status || (status = shoal_output_open(call->common.run.output, &output, err))) return status;
    shoal_table_chunk *chunk = malloc(sizeof *chunk);
    uint64_t rows = 0;
    shoal_image_csv_header(table, output.stream);
    if (!chunk) status = SHOAL_NO_MEMORY(err, "a table");
    for (;
         !status && !(status = shoal_image_table_read(table, source->store, rows, chunk, err)) && chunk->rows;
         rows += chunk->rows)
        shoal_image_csv_rows(table, chunk, output.stream);
    if (status) shoal_error_prefix(err, "%s", source->path);
    free(chunk);
    shoal_summary_text(summary, "table", table->fields->group);
    shoal_summary_count(summary, "rows", rows);
    return shoal_output_close(&output, status, err);
}

static shoal_status write_on_first_rank(const shoal_call *call, const shoal_result *source,
                                        json_object *summary, shoal_error *err)
{
    return shoal_team_agree(call->team,
                            call->team->rank == 0 ? write_table(call, source, summary, err) : SHOAL_OK, err);
}

const shoal_exporter shoal_image_exporter = {"image", {".csv"}, write_on_first_rank};
