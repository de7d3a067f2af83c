#include "image/report.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

static_assert((int)SHOAL_CORNERS_AT_ONCE <= (int)SHOAL_ROWS_A_CHUNK, "a chunk holds the corners of one step");

/* Rank 0's way through a table. */
typedef struct {
    shoal_pipeline *pipeline;
    size_t table;
    uint64_t rows, next;
    shoal_census census;
    uint64_t *rebinned, cumulative;
    shoal_corner corners[SHOAL_CORNERS_AT_ONCE];
    shoal_table_chunk chunk;
} walk;

double shoal_image_mean(const shoal_pipeline *p, size_t channel)
{
    const shoal_picture *shape = &p->plan.stages[p->plan.sums].shape;
    return ((const double *)p->tallies[p->plan.sums].total.items)[channel] /
           ((double)shape->width * shape->height);
}

/* Integers were counted level by level, which needs no pass to find their extremes. */
static shoal_status rebin(walk *w, uint64_t channels, shoal_error *err)
{
    const shoal_image_steps *steps = w->pipeline->plan.steps;
    const shoal_census levels = w->census;
    shoal_census *census = &w->census;
    *census = (shoal_census){NULL, (uint64_t)shoal_image_steps_find(steps, SHOAL_STEP_HISTOGRAM)->number,
                             steps->has_range ? steps->low : levels.high, steps->has_range ? steps->high : 0};
    if (!(census->counts = w->rebinned = calloc(channels * census->bins, sizeof *w->rebinned)))
        return SHOAL_NO_MEMORY(err, "a histogram");
    for (uint64_t i = 0; !steps->has_range && i < channels * levels.bins; i++) {
        if (!levels.counts[i]) continue;
        census->low = fmin(census->low, (double)(i % levels.bins));
        census->high = fmax(census->high, (double)(i % levels.bins));
    }
    const float low = (float)census->low, high = (float)census->high, bins = (float)census->bins;
    for (uint64_t i = 0; i < channels * levels.bins; i++) {
        const float level = (float)(i % levels.bins),
                    place = high > low ? (level - low) / (high - low) * bins : 0;
        if (level >= low && level <= high)
            w->rebinned[i / levels.bins * census->bins + (uint64_t)fminf(place, bins - 1)] +=
                levels.counts[i];
    }
    return SHOAL_OK;
}

static shoal_status measure(walk *w, shoal_error *err)
{
    shoal_pipeline *p = w->pipeline;
    const shoal_image_plan *plan = &p->plan;
    shoal_status status = SHOAL_OK;
    if (w->table == SHOAL_HISTOGRAM_TABLE) {
        const shoal_picture *shape = &plan->stages[plan->histogram].shape;
        w->census = shoal_tally_census(plan, p->tallies, plan->histogram);
        if (shape->type != SHOAL_SAMPLE_FLOAT) status = rebin(w, (uint64_t)shape->channels, err);
        w->rows = (uint64_t)shape->channels * w->census.bins;
    } else if (w->table == SHOAL_MEAN_TABLE) {
        w->rows = (uint64_t)plan->stages[plan->sums].shape.channels;
    } else {
        const shoal_picture *shape = &plan->stages[plan->corners].shape;
        const double share = ceil((double)shape->width * shape->height * plan->steps->corner_ratio);
        status =
            shoal_corner_list_cap(&p->corners, shoal_min((uint64_t)share, plan->steps->most_corners), err);
        w->rows = p->corners.kept;
    }
    return status;
}

/* Other ranks get a walk with no rows. End it whatever this returns. */
static shoal_status begin_walk(shoal_pipeline *p, size_t table, walk **out, shoal_error *err)
{
    walk *w = *out = calloc(1, sizeof *w);
    if (!w) return SHOAL_NO_MEMORY(err, "a table");
    w->pipeline = p;
    w->table = table;
    return p->team->rank == 0 ? measure(w, err) : SHOAL_OK;
}

static void end_walk(walk *w)
{
    if (w) free(w->rebinned);
    free(w);
}

static void describe_bin(walk *w, uint64_t row, shoal_cell *cells)
{
    const shoal_census *census = &w->census;

    const uint64_t channel = row / census->bins, bin = row % census->bins;
    const double width = (census->high - census->low) / (double)census->bins;
    w->cumulative = (bin ? w->cumulative : 0) + census->counts[row];
    cells[SHOAL_BIN_CHANNEL].integer = (int64_t)channel;
    cells[SHOAL_BIN_NUMBER].integer = (int64_t)bin;
    cells[SHOAL_BIN_LOW].real = census->low + (double)bin * width;
    cells[SHOAL_BIN_HIGH].real =
        bin + 1 < census->bins ? census->low + (double)(bin + 1) * width : census->high;
    cells[SHOAL_BIN_COUNT].integer = (int64_t)census->counts[row];
    cells[SHOAL_BIN_CUMULATIVE].integer = (int64_t)w->cumulative;
}

static shoal_status fill_chunk(walk *w, shoal_error *err)
{
    shoal_table_chunk *chunk = &w->chunk;
    shoal_status status = SHOAL_OK;
    chunk->rows = shoal_min(w->rows - w->next, SHOAL_ROWS_A_CHUNK);
    if (chunk->rows && w->table == SHOAL_CORNER_TABLE)
        status = shoal_corner_list_next(&w->pipeline->corners, w->corners, &chunk->rows, err);
    for (uint64_t i = 0; i < chunk->rows; i++, w->next++) {
        shoal_cell cells[SHOAL_MOST_IMAGE_COLUMNS] = {0};
        if (w->census.bins > 0) {
            describe_bin(w, w->next, cells);
        } else if (w->table == SHOAL_MEAN_TABLE) {
            cells[0].integer = (int64_t)w->next;
            cells[1].real = shoal_image_mean(w->pipeline, w->next);
        } else {
            cells[SHOAL_CORNER_X].integer = w->corners[i].x;
            cells[SHOAL_CORNER_Y].integer = w->corners[i].y;
            cells[SHOAL_CORNER_SCORE].real = w->corners[i].score;
        }
        for (size_t column = 0; column < shoal_image_tables[w->table].count; column++)
            chunk->columns[column][i] = cells[column];
    }
    return status;
}

static shoal_status write_csv(shoal_pipeline *p, size_t table, const char *path, shoal_error *err)
{
    FILE *stream = fopen(path, "we");
    if (!stream) return shoal_file_fail_to_write(path, err);
    walk *w;
    shoal_status status = begin_walk(p, table, &w, err);
    shoal_image_csv_header(&shoal_image_tables[table], stream);
    while (!status && !(status = fill_chunk(w, err)) && w->chunk.rows)
        shoal_image_csv_rows(&shoal_image_tables[table], &w->chunk, stream);
    end_walk(w);
    const bool is_whole = !ferror(stream);
    return (fclose(stream) == 0 && is_whole) || status ? status : shoal_file_fail_to_write(path, err);
}

shoal_status shoal_image_report_csv(shoal_pipeline *p, size_t table, const char *path, shoal_error *err)
{
    return shoal_team_agree(p->team, p->team->rank == 0 ? write_csv(p, table, path, err) : SHOAL_OK, err);
}

static shoal_status store_table(shoal_pipeline *p, size_t index, shoal_store *store, shoal_error *err)
{
    const shoal_image_table *table = &shoal_image_tables[index];
    walk *w;
    shoal_status status = shoal_team_agree(p->team, begin_walk(p, index, &w, err), err);
    const uint64_t total = status ? 0 : shoal_team_sum(p->team, w->rows);
    for (size_t i = 0; !status && i < table->count; i++)
        status = shoal_store_add(store, &table->fields[i], total, err);
    while (!status && !(status = shoal_team_agree(p->team, fill_chunk(w, err), err)) &&
           shoal_team_any(p->team, w->chunk.rows))
        for (size_t i = 0; i < table->count; i++)
            shoal_store_write_block(store, &table->fields[i],
                                    (shoal_block){{w->next - w->chunk.rows, w->chunk.rows}, {0, 1}},
                                    w->chunk.columns[i]);
    end_walk(w);
    return status;
}

static shoal_status store_preview(const shoal_pipeline *p, shoal_store *store, shoal_error *err)
{
    const shoal_stage *stages = p->plan.stages, *small = &stages[stages[p->plan.preview].input];
    const shoal_vector *samples = &p->tallies[p->plan.preview].total;
    const shoal_range own = {0, p->team->rank == 0 ? samples->count / shoal_picture_row_bytes(&small->shape)
                                                   : 0};
    shoal_field field = shoal_preview_field;
    field.width = (size_t)small->shape.width * (size_t)small->shape.channels;
    shoal_store_put_count(store, "preview_factor", small->factor);
    shoal_store_put_count(store, "preview_channels", (uint64_t)small->shape.channels);
    shoal_store_put_count(store, "previewed_width", (uint64_t)stages[small->input].shape.width);
    shoal_store_put_count(store, "previewed_height", (uint64_t)stages[small->input].shape.height);
    return shoal_store_write(store, &field, shoal_team_sum(p->team, own.count), own, samples->items, err);
}

shoal_status shoal_image_report_store(shoal_pipeline *p, shoal_store *store, shoal_error *err)
{
    const shoal_image_plan *plan = &p->plan;
    /* The corners would make a checkpoint's cost grow with the run. */
    const bool has_table[SHOAL_IMAGE_TABLES] = {plan->histogram && p->tallies[plan->histogram].total.count,
                                                plan->sums && p->pass > plan->stages[plan->sums].pass,
                                                plan->corners && p->pass == plan->passes};
    shoal_status status = plan->preview ? store_preview(p, store, err) : SHOAL_OK;
    for (size_t table = 0; !status && table < SHOAL_IMAGE_TABLES; table++)
        if (has_table[table]) status = store_table(p, table, store, err);
    return status;
}
