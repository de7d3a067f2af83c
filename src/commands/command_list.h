#ifndef SHOAL_COMMAND_LIST_H
#define SHOAL_COMMAND_LIST_H

#include "commands/command.h"

/* In the order of the help, and ended by NULL. */
extern const shoal_command *const shoal_commands[];
extern const char shoal_exit_codes[];

#endif
