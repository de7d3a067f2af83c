/* Reads a line from the JSON that Xsuite writes. */
#ifndef SHOAL_XSUITE_LINE_H
#define SHOAL_XSUITE_LINE_H

#include "core/error.h"
#include "io/line.h"

/* Local. line_name picks one line of an Environment, and may be NULL. Free the line whether or not this
 * succeeds. Messages leave the path to the caller. */
shoal_status shoal_xsuite_read_line(const char *path, const char *line_name, shoal_line *line,
                                    shoal_error *err);

#endif
