/* One element of an Xsuite line, through its replicas and slices. */
#ifndef SHOAL_XSUITE_ELEMENT_H
#define SHOAL_XSUITE_ELEMENT_H

#include "io/json_file.h"
#include "io/line.h"

typedef struct {
    bool all_drifts_exact;
    bool tapers; /* whether what is left of a tapering for radiation would still act */
} shoal_xsuite_config;

typedef struct {
    json_object *by_name;
    shoal_xsuite_config config;
} shoal_xsuite_elements;

/* Local. Appends the element to line. Refuses by name a class or a field that would be tracked otherwise. */
shoal_status shoal_xsuite_read_element(shoal_xsuite_elements elements, const char *name, shoal_line *line,
                                       shoal_error *err);

#endif
