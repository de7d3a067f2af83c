#include "mesh/samples.h"

#include <stdlib.h>

/* A corner, and the edges that leave it. */
typedef struct {
    shoal_vec3 corner, one, other;
} span;

static span span_of(const shoal_mesh *mesh, size_t triangle)
{
    const shoal_vec3 *points = mesh->points.items;
    const uint32_t *corners = ((const shoal_triangle *)mesh->triangles.items)[triangle].points;
    return (span){points[corners[0]], shoal_vec3_minus(points[corners[1]], points[corners[0]]),
                  shoal_vec3_minus(points[corners[2]], points[corners[0]])};
}

static double doubled_area(span s)
{
    return shoal_vec3_length(shoal_vec3_cross(s.one, s.other));
}

shoal_status shoal_mesh_sample(const shoal_mesh *mesh, size_t count, shoal_vec3 **samples, shoal_error *err)
{
    /* The powers of this number's inverse spread pairs evenly over a square. */
    const double plastic = 1.324717957244746;
    const size_t triangles = mesh->triangles.count;
    double total = 0, passed = 0;
    if (!(*samples = calloc(count, sizeof **samples))) return SHOAL_NO_MEMORY(err, "points on a surface");
    for (size_t t = 0; t < triangles; t++) total += doubled_area(span_of(mesh, t));
    for (size_t t = 0, i = 0; t < triangles; t++) {
        const span s = span_of(mesh, t);
        passed += total > 0 ? doubled_area(s) / total : 1 / (double)triangles;
        for (; i < count && (t + 1 == triangles || (double)i + 0.5 < passed * (double)count); i++) {
            double u = 0.5 + (double)i / plastic, v = 0.5 + (double)i / (plastic * plastic);
            u -= floor(u);
            v -= floor(v);
            const bool folds = u + v > 1;
            (*samples)[i] = shoal_vec3_step(shoal_vec3_step(s.corner, folds ? 1 - u : u, s.one),
                                            folds ? 1 - v : v, s.other);
        }
    }
    return SHOAL_OK;
}
