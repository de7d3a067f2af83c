#include "commands/command_list.h"

const shoal_command *const shoal_commands[] = {&shoal_track_command,       &shoal_twiss_command,
                                               &shoal_reconstruct_command, &shoal_render_command,
                                               &shoal_localize_command,    &shoal_image_command,
                                               &shoal_array_command,       &shoal_animate_command,
                                               &shoal_distance_command,    &shoal_info_command,
                                               &shoal_export_command,      &shoal_plot_command,
                                               &shoal_devices_command,     NULL};

const char shoal_exit_codes[] = "  0   done\n"
                                "  1   a device or a write failed\n"
                                "  2   bad usage or input, or a refused overwrite\n"
                                "  75  stopped at a checkpoint, so run it again";
