/* The options that say how to read a line, for the tables of the commands that do. */
#ifndef SHOAL_LINE_OPTIONS_H
#define SHOAL_LINE_OPTIONS_H

#include "commands/options.h"
#include "track/lines.h"

#define SHOAL_LINE_OPTION(name, value_name, type, start, member, help)                                       \
    {                                                                                                        \
        name, value_name, SHOAL_OPTION_##type, (start) + offsetof(shoal_lines_source, member), help          \
    }

/* start is the offset of a shoal_lines_source in the command's settings. */
#define SHOAL_LINE_OPTIONS(start)                                                                            \
    SHOAL_LINE_OPTION("line", "NAME", TEXT, start, line_name, "which line of an Environment file"),          \
        SHOAL_LINE_OPTION("4d", NULL, FLAG, start, is_4d, "cavities change no particle's energy"),           \
        SHOAL_LINE_OPTION("p0c", "EV", POSITIVE, start, reference.p0c,                                       \
                          "the reference momentum, in place of the file's"),                                 \
        SHOAL_LINE_OPTION("mass0", "EV", POSITIVE, start, reference.mass0, "the reference mass, likewise"),  \
        SHOAL_LINE_OPTION("q0", "CHARGE", NONZERO, start, reference.q0, "the reference charge, likewise")

#endif
