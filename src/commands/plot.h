/* The pictures of shoal plot, and what those of a tracking run share. All Local. */
#ifndef SHOAL_PLOT_H
#define SHOAL_PLOT_H

#include "commands/result.h"
#include "io/row_reader.h"
#include "io/track_tables.h"
#include "plot/bins.h"

typedef struct {
    const char *kind, *title, *line, *delta, *monitor, *stretch;
} shoal_plot_settings;

/* A run, and the part of it that is drawn. Its particles are ordered by line, delta, angle and radius. */
typedef struct {
    const shoal_result *source;
    const shoal_plot_settings *settings;
    shoal_segments history;
    uint64_t particles, line_count, delta_count;
    uint64_t angles, radii; /* 0 without a grid */
    uint64_t fan_size;      /* particles of one line and one delta */
    double *delta_values;
    char *files;
    size_t file_bytes;
    shoal_range lines, deltas; /* chosen */
} shoal_plot_subject;

/* Close it whatever this returns. */
shoal_status shoal_subject_open(const shoal_result *source, const shoal_plot_settings *settings,
                                shoal_plot_subject *subject, shoal_error *err);
void shoal_subject_close(shoal_plot_subject *subject);
/* Of the chosen lines. */
shoal_range shoal_subject_rows(const shoal_plot_subject *subject);
/* Which of the chosen fans a particle is in, counted from 0, or SHOAL_NOT_GIVEN. */
uint64_t shoal_subject_fan(const shoal_plot_subject *subject, uint64_t particle);
/* Names and colours a curve for each chosen line and each of so many deltas. */
void shoal_subject_name_curves(const shoal_plot_subject *subject, uint64_t deltas, shoal_layer *layers);
/* A subtitle: what was chosen, how far the run got, and then the detail. */
shoal_caption shoal_subject_describe(const shoal_plot_subject *subject, const char *detail);
/* The row of /monitors that --monitor names, or else the first one, among those of a history table. */
shoal_status shoal_subject_choose_monitor(const shoal_plot_subject *subject, const shoal_field *keys,
                                          double *monitor, shoal_caption *name, shoal_error *err);

/* The empty cells of one fan of the grid, by angle and radius, and a panel's axes to suit them. */
shoal_status shoal_plot_lay_out_grid(const shoal_plot_subject *subject, shoal_bins *bins, shoal_panel *panel,
                                     shoal_error *err);

/* As many places along a curve as a picture can tell apart. */
enum { SHOAL_CURVE_PLACES = 1400 };

/* Fills an empty figure, which the caller frees. It may narrow the subject's choice. */
typedef shoal_status shoal_plot_maker(shoal_plot_subject *subject, shoal_figure *figure, shoal_error *err);
shoal_plot_maker shoal_plot_survival, shoal_plot_phase_space, shoal_plot_aperture, shoal_plot_frequency_map,
    shoal_plot_losses, shoal_plot_optics, shoal_plot_emittance;

/* The options that mean something to a kind of picture. */
enum { SHOAL_BY_LINE = 1, SHOAL_BY_DELTA = 2, SHOAL_BY_MONITOR = 4, SHOAL_BY_RANGE = 8 };

typedef struct {
    const char *name, *title;
    shoal_plot_maker *make;
    unsigned choices;
    const shoal_field *column; /* a run that has it has this kind of picture */
} shoal_plot_kind;

/* Each ends with a kind that has no name. */
extern const shoal_plot_kind shoal_track_plots[], shoal_localize_plots[], shoal_image_plots[],
    shoal_array_plots[];

#endif
