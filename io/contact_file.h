/* The table that shoal distance writes. */
#ifndef SHOAL_CONTACT_FILE_H
#define SHOAL_CONTACT_FILE_H

#include "geometry/vec3.h"
#include "io/store.h"
#include "kernels/mesh/layout.h"

/* The contacts are on rank 0. A radius of 0 leaves out the columns about spheres. */
typedef struct {
    const shoal_team *team;
    const shoal_vec3 *points;
    const shoal_contact *contacts;
    size_t count;
    double radius;
} shoal_contact_table;

/* Both Collective. The second takes a shoal_contact_table. */
shoal_status shoal_contacts_write_csv(const shoal_contact_table *table, const char *path, shoal_error *err);
shoal_status shoal_contacts_write_store(void *source, shoal_store *store, shoal_error *err);

#endif
