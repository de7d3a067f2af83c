/* What the readers of Xsuite's element classes share. Each file reads one family. */
#ifndef SHOAL_XSUITE_CLASSES_H
#define SHOAL_XSUITE_CLASSES_H

#include "io/xsuite_element.h"
#include "io/xsuite_fields.h"

#include <math.h>

#define SHOAL_DEGREE (M_PI / 180)

typedef struct {
    shoal_fields fields;
    shoal_element element;
    shoal_vector *pairs;
    shoal_xsuite_config config;
} shoal_reading;

/* A family's table ends with a class that has no name. */
typedef struct {
    const char *name;
    shoal_element_kind kind;
    void (*read)(shoal_reading *r);
} shoal_class;

extern const shoal_class shoal_space_classes[], shoal_aperture_classes[], shoal_magnet_classes[],
    shoal_rf_classes[], shoal_bunch_classes[];

static inline double shoal_reading_number(shoal_reading *r, const char *name)
{
    return shoal_fields_number(&r->fields, name, 0);
}

static inline void shoal_reading_ignore(shoal_reading *r, const char *name)
{
    shoal_fields_take(&r->fields, name);
}

static inline void shoal_reading_add_pair(shoal_reading *r, double first, double second)
{
    const shoal_pair pair = {first, second};
    SHOAL_VECTOR_PUSH(r->pairs, &pair);
    r->element.pairs.count++;
}

/* For a class that always takes space, after which Xtrack tests the global limit. */
static inline void shoal_reading_set_length(shoal_reading *r, double length)
{
    r->element.length = r->element.body_length = r->element.alignment.span = length;
    r->element.tests_limit = true;
}

/* Reads the model, the integrator and the number of kicks. "adaptive" stands for the given defaults. */
void shoal_reading_integration(shoal_reading *r, const char *kicks_name, shoal_flow flow,
                               shoal_integrator integrator);

#endif
