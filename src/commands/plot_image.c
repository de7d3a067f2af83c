#include "commands/plot.h"

const shoal_plot_kind shoal_image_plots[] = {{0}};
