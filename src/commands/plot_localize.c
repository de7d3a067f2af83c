#include "commands/plot.h"

const shoal_plot_kind shoal_localize_plots[] = {{0}};
