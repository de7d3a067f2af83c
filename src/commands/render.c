#include "commands/render.h"

#include <string.h>

static const shoal_render_settings defaults = {.orbit = SHOAL_NOT_GIVEN,
                                               .mesh = {.samples = SHOAL_NOT_GIVEN,
                                                        .light_size = SHOAL_NOT_GIVEN,
                                                        .cube_size = SHOAL_NOT_GIVEN,
                                                        .film.frames = SHOAL_NOT_GIVEN}};

#define AT(member) offsetof(shoal_render_settings, member)

static const shoal_option options[] = {
    {"views", "DATASET", SHOAL_OPTION_TEXT, AT(files.path), "draw what each of its cameras sees"},
    {"orbit", "N", SHOAL_OPTION_COUNT, AT(orbit), "or draw this many views round the scene or mesh"},
    {"depth", NULL, SHOAL_OPTION_FLAG, AT(depth), "also write depth: for a scene, the median and its spread"},
    {"change", NULL, SHOAL_OPTION_FLAG, AT(files.needs_photographs),
     "also write where each photograph differs from the scene"},
    {"images", "DIR", SHOAL_OPTION_TEXT, AT(files.images),
     "the photographs, if they are not with the cameras"},
    {"masks", "DIR", SHOAL_OPTION_TEXT, AT(files.masks),
     "pictures that are black where a change is to be ignored"},
    {"size", "WxH", SHOAL_OPTION_TEXT, AT(mesh.size), "mesh: the orbit's pictures (default 1280x960)"},
    {"fov", "DEGREES", SHOAL_OPTION_POSITIVE, AT(mesh.field_of_view), "mesh: across them (default 45)"},
    {"elevation", "DEGREES[,...]", SHOAL_OPTION_TEXT, AT(mesh.elevation),
     "mesh: of the orbit's cameras, in turn (default 20)"},
    {"distance", "D", SHOAL_OPTION_POSITIVE, AT(mesh.distance),
     "mesh: from its middle to them (default: so that it fits)"},
    {"up", "x|y|z", SHOAL_OPTION_TEXT, AT(mesh.up),
     "mesh: its vertical axis, perhaps with a minus (default y)"},
    {"light", "X,Y,Z", SHOAL_OPTION_TEXT, AT(mesh.light),
     "mesh: where the light is (default: above, to the left)"},
    {"ambient", "A", SHOAL_OPTION_TEXT, AT(mesh.ambient),
     "mesh: the brightness of shade, from 0 to 1 (default 0.35)"},
    {"no-shadows", NULL, SHOAL_OPTION_FLAG, AT(mesh.no_shadows), "mesh: let the light pass through it"},
    {"ground", NULL, SHOAL_OPTION_FLAG, AT(mesh.ground), "mesh: stand it on a plane"},
    {"background", "R,G,B", SHOAL_OPTION_TEXT, AT(mesh.background), "mesh: from 0 to 255 (default black)"},
    {"texture", "PICTURE", SHOAL_OPTION_TEXT, AT(mesh.texture),
     "mesh: use this wherever it has texture coordinates"},
    {"samples", "N", SHOAL_OPTION_COUNT, AT(mesh.samples),
     "mesh: average N by N rays for a pixel's colour (default 1)"},
    {"light-depth", NULL, SHOAL_OPTION_FLAG, AT(mesh.light_depth),
     "mesh: also write the light's depth map and camera"},
    {"light-size", "N", SHOAL_OPTION_COUNT, AT(mesh.light_size), "mesh: its side (default 1024)"},
    {"cube", "X,Y,Z[:...]|FILE", SHOAL_OPTION_TEXT, AT(mesh.cubes),
     "mesh: write cube maps of colour and depth about these points"},
    {"cube-size", "N", SHOAL_OPTION_COUNT, AT(mesh.cube_size), "mesh: the side of a face (default 512)"},
    {"cube-depth", "float|16|24", SHOAL_OPTION_TEXT, AT(mesh.cube_depth),
     "mesh: lengths (default), or OpenGL's window depth in so many bits"},
    {"near", "D", SHOAL_OPTION_POSITIVE, AT(mesh.near),
     "mesh: the near plane of window depth (default: a thousandth of far)"},
    {"far", "D", SHOAL_OPTION_POSITIVE, AT(mesh.far), "mesh: its far plane (default: just beyond the mesh)"},
    SHOAL_FILM_OPTIONS(AT(mesh.film)),
    {0}};

/* The first that was given among the options for these members, or NULL. */
static const char *find_given(const shoal_render_settings *given, size_t first, size_t end)
{
    for (const shoal_option *option = options; option->name; option++) {
        const size_t size = option->type == SHOAL_OPTION_FLAG ? sizeof(bool) : sizeof(uint64_t),
                     at = option->offset;
        if (at >= first && at < end &&
            memcmp((const char *)given + at, (const char *)&defaults + at, size) != 0)
            return option->name;
    }
    return NULL;
}

static shoal_status check_options(const shoal_render_settings *given, bool is_mesh, shoal_error *err)
{
    const bool orbits = given->orbit != SHOAL_NOT_GIVEN, has_views = given->files.path != NULL;
    const char *of_mesh = find_given(given, AT(mesh), sizeof *given),
               *of_orbit = find_given(given, AT(mesh), AT(mesh.up));
    if (!is_mesh && of_mesh)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "--%s is for a mesh, whose name ends in .obj, .ply, .x3d, .x3dv or .wrl", of_mesh);
    if (orbits == has_views && (orbits || !is_mesh))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "give either --views DATASET or --orbit N");
    if (orbits && (given->orbit == 0 || given->orbit > SHOAL_MOST_VIEWS))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--orbit takes 1 to %d", SHOAL_MOST_VIEWS);
    if (is_mesh && (given->files.needs_photographs || given->files.masks))
        return SHOAL_FAIL(err, SHOAL_EINPUT, "--change and --masks are for a scene, not a mesh");
    if (!has_views && (given->files.needs_photographs || given->files.images || given->files.masks))
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "an orbit has no photographs; --change, --images and --masks go with --views");
    if (of_orbit && has_views) return SHOAL_FAIL(err, SHOAL_EINPUT, "--%s goes with --orbit", of_orbit);
    return SHOAL_OK;
}

static shoal_status list_views(const shoal_render_settings *given, shoal_dataset *views, shoal_error *err)
{
    if (given->files.path) return shoal_dataset_read(&given->files, views, err);
    /* Cube maps come alone, unless an option speaks of a picture. */
    const bool wants_one = !given->mesh.cubes || given->depth || find_given(given, AT(mesh), AT(mesh.up));
    const size_t count = given->orbit != SHOAL_NOT_GIVEN ? given->orbit : wants_one;
    shoal_status status = count > 0 ? shoal_dataset_make(count, views, err) : SHOAL_OK;
    for (size_t i = 0; !status && i < count; i++)
        status = shoal_view_set_stem(&views->views[i], shoal_numbered_stem("orbit", i, count).text, err);
    return status;
}

static shoal_status run(const shoal_call *call, shoal_error *err)
{
    const bool is_mesh = shoal_is_mesh_name(call->operands[0]) && !shoal_store_is_hdf5(call->operands[0]);
    shoal_dataset views = {0};
    shoal_status status = check_options(call->settings, is_mesh, err);
    if (!status) status = list_views(call->settings, &views, err);
    if (!(status = shoal_team_agree(call->team, status, err)))
        status = (is_mesh ? shoal_render_mesh : shoal_render_scene)(call, &views, err);
    shoal_dataset_free(&views);
    return status;
}

const shoal_command shoal_render_command = {
    .name = "render",
    .usage = "SCENE.h5|MESH -o DIR (--views DATASET | --orbit N) [--depth] [--change]",
    .summary = "Draw pictures and depth maps of a scene or a mesh.\n"
               "A mesh is OBJ, PLY, X3D or VRML, and its pictures make a data set that reconstruct reads.",
    .example = "shoal render scene.h5 --orbit 60 --depth -o pictures",
    .operand_count = 1,
    .traits = SHOAL_WRITES | SHOAL_USES_DEVICE,
    .options = options,
    .defaults = &defaults,
    .settings_size = sizeof defaults,
    .run = run,
};
