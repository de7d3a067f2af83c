/* Xsuite's element classes, their fields and their older spellings. */
#ifndef SHOAL_XSUITE_ELEMENT_H
#define SHOAL_XSUITE_ELEMENT_H

#include "io/json_file.h"
#include "io/line.h"

/* Local. Appends the element to line. Refuses by name a class or a field that would be tracked differently.
 */
shoal_status shoal_xsuite_read_element(json_object *object, const char *class_name, bool all_drifts_exact,
                                       shoal_line *line, shoal_error *err);

#endif
