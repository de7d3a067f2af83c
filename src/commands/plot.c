#include "commands/plot.h"

#include <string.h>

static const shoal_plot_settings defaults;

#define AT(member) offsetof(shoal_plot_settings, member)

static const shoal_option options[] = {
    {"kind", "NAME", SHOAL_OPTION_TEXT, AT(kind),
     "survival, phase-space, aperture, frequency-map, losses, optics, emittance; path, health; corners, "
     "histogram, image"},
    {"line", "FILE|INDEX", SHOAL_OPTION_TEXT, AT(line), "only this one of the run's line files"},
    {"delta", "D", SHOAL_OPTION_TEXT, AT(delta), "only this one of a grid's momentum offsets"},
    {"monitor", "NAME", SHOAL_OPTION_TEXT, AT(monitor), "the emittance there, or the turns recorded there"},
    {"range", "FROM:TO", SHOAL_OPTION_TEXT, AT(stretch), "optics or losses in this stretch of s, in metres"},
    {"title", "TEXT", SHOAL_OPTION_TEXT, AT(title), "in place of the kind's own"},
    {0}};

/* The default is the first that goes with the options given and whose column has rows. */
static const shoal_plot_kind *const families[] = {shoal_track_plots, shoal_localize_plots, shoal_image_plots,
                                                  shoal_array_plots};

/* Gives SHOAL_NOT_GIVEN if the run lacks the column. */
static shoal_status count_rows(const shoal_result *source, const shoal_field *field, uint64_t *rows,
                               shoal_error *err)
{
    if (!field) { /* an array may have any name */
        *rows = strcmp(source->record->kind, "array") == 0 ? 1 : SHOAL_NOT_GIVEN;
        return SHOAL_OK;
    }
    shoal_segments history = shoal_segments_of(source->path, source->record);
    const bool is_history = field == shoal_moment_fields;
    shoal_status status = is_history ? shoal_segments_next(&history, err) : SHOAL_OK;
    shoal_store *store = is_history ? history.store : source->store;
    shoal_column column = {.rows = SHOAL_NOT_GIVEN};
    if (!status && store && shoal_store_has(store, field))
        status = shoal_store_find(store, field, &column, err);
    *rows = column.rows;
    shoal_store_close(&history.store);
    return status;
}

/* An option that was given and that means nothing to this kind, or NULL. */
static const char *find_idle_option(const shoal_plot_kind *kind, const shoal_plot_settings *given)
{
    return given->line && !(kind->choices & SHOAL_BY_LINE)         ? "line"
           : given->delta && !(kind->choices & SHOAL_BY_DELTA)     ? "delta"
           : given->monitor && !(kind->choices & SHOAL_BY_MONITOR) ? "monitor"
           : given->stretch && !(kind->choices & SHOAL_BY_RANGE)   ? "range"
                                                                   : NULL;
}

static shoal_status choose_kind(const shoal_result *source, const shoal_plot_settings *given,
                                const shoal_plot_kind **chosen, shoal_error *err)
{
    const char *name = given->kind;
    shoal_error offered = {""};
    *chosen = NULL;
    bool is_settled = false;
    for (size_t i = 0; i < SHOAL_LEN(families); i++)
        for (const shoal_plot_kind *kind = families[i]; kind->name && !is_settled; kind++) {
            uint64_t rows;
            const shoal_status status = count_rows(source, kind->column, &rows, err);
            if (status) return status;
            if (rows == SHOAL_NOT_GIVEN) continue;
            shoal_error_append(&offered, " %s", kind->name);
            if (name && strcasecmp(name, kind->name) != 0) continue;
            const bool suits = !find_idle_option(kind, given);
            if (suits || !*chosen) *chosen = kind;
            is_settled = name || (suits && rows > 0);
        }
    const char *idle = *chosen ? find_idle_option(*chosen, given) : NULL;
    if (idle) return SHOAL_FAIL(err, SHOAL_EINPUT, "--%s does not go with --kind %s", idle, (*chosen)->name);
    if (*chosen) return SHOAL_OK;
    if (!offered.message[0])
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s was made by shoal %s, whose results have no plot",
                          source->path, source->record->kind);
    return SHOAL_FAIL(err, SHOAL_EINPUT, "%s has no plot '%.80s'; --kind takes one of%s", source->path, name,
                      offered.message);
}

static shoal_status draw(const shoal_call *call, const shoal_result *source, json_object *summary,
                         shoal_error *err)
{
    enum { LONGEST_TITLE = 80 };
    const shoal_plot_settings *given = call->settings;
    const shoal_plot_kind *kind;
    shoal_plot_subject subject = {0};
    shoal_figure figure = {.columns = 1};
    shoal_status status = choose_kind(source, given, &kind, err);
    if (status) return status;
    if (!(status = shoal_subject_open(source, given, &subject, err)))
        status = kind->make(&subject, &figure, err);
    if (status) shoal_error_prefix(err, "%s", source->path);
    figure.title = shoal_caption_of_name(given->title ? given->title : kind->title, LONGEST_TITLE);
    if (!status) status = shoal_figure_write(&figure, call->common.run.output, err);
    shoal_summary_text(summary, "kind", kind->name);
    shoal_summary_text(summary, "shows", figure.subtitle.text);
    shoal_figure_free(&figure);
    shoal_subject_close(&subject);
    return status;
}

static shoal_status convert(const shoal_call *call, const shoal_result *source, json_object *summary,
                            shoal_error *err)
{
    return shoal_team_agree(call->team, call->team->rank == 0 ? draw(call, source, summary, err) : SHOAL_OK,
                            err);
}

static shoal_status run(const shoal_call *call, shoal_error *err)
{
    const shoal_status status = shoal_figure_check_path(call->common.run.output, err);
    return status ? status : shoal_result_convert(call, convert, err);
}

const shoal_command shoal_plot_command = {
    .name = "plot",
    .usage = "FILE.h5 -o OUT.png|OUT.svg",
    .summary = "Draw the picture that suits a result, or the one that --kind names.\n"
               "For a run that has not finished, this reads its latest checkpoint.",
    .example = "shoal plot run.h5 --kind survival -o survival.png",
    .operand_count = 1,
    .traits = SHOAL_WRITES,
    .options = options,
    .defaults = &defaults,
    .settings_size = sizeof defaults,
    .run = run,
};
