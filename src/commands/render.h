/* What the parts of shoal render share. */
#ifndef SHOAL_RENDER_COMMAND_H
#define SHOAL_RENDER_COMMAND_H

#include "commands/mesh_input.h"
#include "geometry/orbit.h"
#include "mesh/cubes.h"

typedef struct {
    const char *size, *elevation; /* what comes before up is for an orbit alone */
    double field_of_view, distance;
    const char *up, *light, *ambient, *background, *texture, *cubes, *cube_depth;
    double near, far;
    uint64_t samples, light_size, cube_size;
    bool ground, no_shadows, light_depth;
    shoal_film_options film;
} shoal_mesh_render_options;

typedef struct {
    shoal_dataset_request files;
    uint64_t orbit;
    bool depth;
    shoal_mesh_render_options mesh;
} shoal_render_settings;

/* Both Collective. The views have their names; an orbit's cameras are still to be placed. */
shoal_status shoal_render_scene(const shoal_call *call, shoal_dataset *views, shoal_error *err);
shoal_status shoal_render_mesh(const shoal_call *call, shoal_dataset *views, shoal_error *err);

enum { SHOAL_MOST_ELEVATIONS = 64 };

/* How a mesh is shown. It is not copied, since it points into itself. */
typedef struct {
    shoal_film film;
    shoal_circle circle;
    double elevations[SHOAL_MOST_ELEVATIONS];
    shoal_lighting lighting;
    shoal_camera from_light;
    shoal_cubes cubes;
    shoal_mesh cube_centres;
} shoal_staging;

/* Local. What the options say by themselves. The caller frees the centres whatever this returns. */
shoal_status shoal_staging_parse(const shoal_mesh_render_options *given, shoal_staging *staging,
                                 shoal_error *err);
/* Local. The rest, which follows from the box that the mesh moves in. */
shoal_status shoal_staging_complete(const shoal_mesh_render_options *given, const shoal_box *box,
                                    shoal_staging *staging, shoal_error *err);

#endif
