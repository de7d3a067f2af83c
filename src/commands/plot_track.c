#include "commands/plot.h"

#include "io/optics_file.h"

const shoal_plot_kind shoal_track_plots[] = {
    {"optics", "Optics", shoal_plot_optics, SHOAL_BY_RANGE, shoal_optics_fields},
    {"frequency-map", "Frequency map", shoal_plot_frequency_map, SHOAL_BY_LINE | SHOAL_BY_DELTA,
     shoal_tune_fields},
    {"aperture", "Dynamic aperture", shoal_plot_aperture, SHOAL_BY_LINE | SHOAL_BY_DELTA, shoal_ray_fields},
    {"emittance", "Emittance", shoal_plot_emittance, SHOAL_BY_LINE | SHOAL_BY_MONITOR, shoal_moment_fields},
    {"losses", "Loss map", shoal_plot_losses, SHOAL_BY_LINE | SHOAL_BY_RANGE, shoal_loss_fields},
    {"phase-space", "Phase space", shoal_plot_phase_space, SHOAL_BY_LINE | SHOAL_BY_DELTA | SHOAL_BY_MONITOR,
     shoal_particle_fields},
    {"survival", "Survival", shoal_plot_survival, SHOAL_BY_LINE | SHOAL_BY_DELTA, shoal_particle_fields},
    {0}};
