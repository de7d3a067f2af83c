#include "run/history.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { CELL = sizeof(shoal_cell), MOST_PENDING_BYTES = 1 << 27, BYTES_A_COPY = 1 << 25 };

shoal_series *shoal_history_add(shoal_history *history, shoal_field field, shoal_range own)
{
    assert(history->count < SHOAL_MOST_SERIES);
    history->series[history->count] = (shoal_series){field, own};
    return &history->series[history->count++];
}

void shoal_series_append(shoal_series *series, const void *values, uint64_t rows)
{
    shoal_vector_append(&series->pending, values, rows * series->own.count, CELL);
    series->pending_rows += rows;
}

void shoal_history_free(shoal_history *history)
{
    for (size_t i = 0; i < history->count; i++) shoal_vector_free(&history->series[i].pending);
}

/* What a file is made of: the given files, and then the pending rows. */
typedef struct {
    shoal_history *history;
    shoal_segments files;
    uint64_t rows[SHOAL_MOST_SERIES];
} joining;

static shoal_status copy_series(const shoal_history *history, const shoal_series *series, shoal_store *from,
                                shoal_range rows, shoal_store *to, shoal_error *err)
{
    const uint64_t row_bytes = shoal_field_row_bytes(&series->field);
    const uint64_t rows_a_copy = shoal_min(rows.count, shoal_divide_up(BYTES_A_COPY, row_bytes));
    void *values = calloc(rows_a_copy * series->own.count + 1, CELL);
    shoal_status status =
        shoal_team_agree(history->team, values ? SHOAL_OK : SHOAL_NO_MEMORY(err, "the history"), err);
    for (uint64_t done = 0; !status && done < rows.count; done += rows_a_copy) {
        shoal_block block = {{done, shoal_min(rows.count - done, rows_a_copy)}, series->own};
        status = shoal_team_agree(history->team,
                                  shoal_store_read_block(from, &series->field, block, values, err), err);
        block.rows.first += rows.first;
        if (!status) shoal_store_write_block(to, &series->field, block, values);
    }
    free(values);
    return status;
}

/* Counts the rows in the files and, given a store, copies them there. */
static shoal_status pass_over_files(joining *j, shoal_store *to, shoal_error *err)
{
    const shoal_history *history = j->history;
    shoal_segments files = j->files;
    shoal_status status;
    memset(j->rows, 0, sizeof j->rows);
    while (!(status = shoal_team_agree(history->team, shoal_segments_next(&files, err), err)) &&
           files.store) {
        for (size_t i = 0; !status && i < history->count; i++) {
            shoal_column found;
            status = shoal_team_agree(
                history->team, shoal_store_find(files.store, &history->series[i].field, &found, err), err);
            if (!status && to)
                status = copy_series(history, &history->series[i], files.store,
                                     (shoal_range){j->rows[i], found.rows}, to, err);
            j->rows[i] += found.rows;
        }
        if (!status) continue;
        shoal_error_prefix(err, "%s", files.path.text);
        break;
    }
    shoal_store_close(&files.store);
    return status;
}

static shoal_status join(void *source, shoal_store *store, shoal_error *err)
{
    joining *j = source;
    shoal_history *history = j->history;
    shoal_status status = pass_over_files(j, NULL, err);
    for (size_t i = 0; !status && i < history->count; i++)
        status = shoal_store_add(store, &history->series[i].field,
                                 j->rows[i] + history->series[i].pending_rows, err);
    if (!status) status = pass_over_files(j, store, err);
    for (size_t i = 0; !status && i < history->count; i++) {
        shoal_series *series = &history->series[i];
        shoal_store_write_block(store, &series->field,
                                (shoal_block){{j->rows[i], series->pending_rows}, series->own},
                                series->pending.items);
        series->pending.count = series->pending_rows = 0;
    }
    return status;
}

static shoal_status write_segment(shoal_history *history, shoal_segments files, uint64_t step,
                                  shoal_error *err)
{
    if (history->count == 0 || step == history->saved_to) return SHOAL_OK;
    joining j = {history, files};
    shoal_record record = *history->record;
    record.step = step;
    const shoal_path path = shoal_partial_segment(history->folder, history->saved_to);
    history->saved_to = step;
    return shoal_partial_write(history->team, history->folder, &record, (shoal_contents){join, &j}, path.text,
                               err);
}

shoal_status shoal_history_save(shoal_history *history, uint64_t step, shoal_error *err)
{
    return write_segment(history, shoal_segments_in_folder(history->folder, 0), step, err);
}

shoal_status shoal_history_reach(shoal_history *history, uint64_t step, shoal_error *err)
{
    if (history->count == 0) return SHOAL_OK;
    uint64_t bytes = 0;
    shoal_status status = SHOAL_OK;
    for (size_t i = 0; i < history->count; i++) {
        bytes += history->series[i].pending.count * CELL;
        if (history->series[i].pending.out_of_memory) status = SHOAL_NO_MEMORY(err, "the history");
    }
    if (!shoal_team_any(history->team, status || bytes > MOST_PENDING_BYTES)) return SHOAL_OK;
    status = shoal_team_agree(history->team, status, err);
    return status ? status : shoal_history_save(history, step, err);
}

shoal_status shoal_history_check(const shoal_history *history, uint64_t step, shoal_error *err)
{
    shoal_segments files = shoal_segments_in_folder(history->folder, history->count ? step : 0);
    shoal_status status;
    while (!(status = shoal_segments_next(&files, err)) && files.store) {
        status = strcmp(files.record.settings, history->record->settings) != 0
                     ? SHOAL_FAIL(err, SHOAL_EINPUT, "it belongs to another job")
                     : shoal_store_verify(files.store, history->team->rank, history->team->size, err);
        if (!status) continue;
        shoal_error_prefix(err, "%s", files.path.text);
        break;
    }
    shoal_store_close(&files.store);
    return shoal_team_agree(history->team, status, err);
}

shoal_status shoal_history_resume(shoal_history *history, const char *path, uint64_t step, shoal_error *err)
{
    history->saved_to = path ? 0 : step;
    if (history->team->rank == 0) shoal_partial_drop_segments(history->folder, history->saved_to);
    return path ? write_segment(history, shoal_segments_in_result(path), step, err) : SHOAL_OK;
}

shoal_status shoal_history_join(shoal_history *history, shoal_store *store, shoal_error *err)
{
    return join(&(joining){history, shoal_segments_in_folder(history->folder, history->saved_to)}, store,
                err);
}
