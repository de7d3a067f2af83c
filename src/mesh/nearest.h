/* Questions about many points and an indexed body. All Collective. Every rank passes the same points, and
 * answers for a share of them. The answers, which the caller frees, are on rank 0 alone. */
#ifndef SHOAL_NEAREST_H
#define SHOAL_NEAREST_H

#include "mesh/body.h"

typedef struct {
    const shoal_vec3 *points;
    size_t count;
} shoal_queries;

shoal_compilation shoal_nearest_compile;
/* With a positive radius, each point is a sphere's centre. */
shoal_status shoal_nearest_contacts(const shoal_body *body, shoal_queries queries, double radius,
                                    shoal_contact **contacts, shoal_error *err);
/* For points on the surface: how many of the cameras see each, up to enough. */
shoal_status shoal_nearest_views(const shoal_body *body, shoal_queries queries, const shoal_camera *cameras,
                                 size_t camera_count, uint32_t enough, uint32_t **views, shoal_error *err);

#endif
