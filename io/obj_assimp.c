#include "core/tasks.h"
#include "io/obj_screen.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/scene.h>
#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#define GEOMETRY "geometry.obj"

/* Each share reads all the vertices again, so more would gain little. */
enum { MOST_SHARES = 4, HEAP_STEP = 1 << 24 };

typedef struct {
    const struct aiScene *(*import)(const char *, unsigned, struct aiFileIO *);
    void (*release)(const struct aiScene *);
    const char *(*last_error)(void);
    enum aiReturn (*get_text)(const struct aiMaterial *, const char *, unsigned, unsigned, struct aiString *);
    enum aiReturn (*get_numbers)(const struct aiMaterial *, const char *, unsigned, unsigned, float *,
                                 unsigned *);
} assimp;

static shoal_status load(assimp *library, shoal_error *err)
{
    void *handle = dlopen(SHOAL_ASSIMP, RTLD_LAZY);
    if (handle && (*(void **)&library->import = dlsym(handle, "aiImportFileEx")) &&
        (*(void **)&library->release = dlsym(handle, "aiReleaseImport")) &&
        (*(void **)&library->last_error = dlsym(handle, "aiGetErrorString")) &&
        (*(void **)&library->get_text = dlsym(handle, "aiGetMaterialString")) &&
        (*(void **)&library->get_numbers = dlsym(handle, "aiGetMaterialFloatArray")))
        return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_ESYSTEM, "OBJ needs assimp; install it, or put it on LD_LIBRARY_PATH: %s",
                      dlerror());
}

/* Some of the faces, which one thread imports. */
typedef struct {
    const assimp *library;
    const shoal_obj_text *text;
    shoal_range faces;
    const struct aiScene *scene;
} share;

/* assimp sees a share's text and the materials as its only two files. */
typedef struct {
    struct aiFile calls;
    const char *parts[2];
    size_t sizes[2], place;
} memory_file;

static size_t read_file(struct aiFile *calls, char *to, size_t size, size_t count)
{
    memory_file *file = (memory_file *)calls;
    const shoal_range wanted = {file->place, size * count};
    for (size_t i = 0, start = 0; i < 2; start += file->sizes[i++]) {
        const shoal_range got = shoal_overlap(wanted, (shoal_range){start, file->sizes[i]});
        if (got.count > 0) to = mempcpy(to, file->parts[i] + (got.first - start), got.count);
        file->place += got.count;
    }
    return (file->place - wanted.first) / size;
}

static size_t tell_file(struct aiFile *calls)
{
    return ((memory_file *)calls)->place;
}

static size_t measure_file(struct aiFile *calls)
{
    return ((memory_file *)calls)->sizes[0] + ((memory_file *)calls)->sizes[1];
}

static enum aiReturn seek_file(struct aiFile *calls, size_t offset, enum aiOrigin origin)
{
    ((memory_file *)calls)->place = offset + (origin == aiOrigin_SET   ? 0
                                              : origin == aiOrigin_CUR ? tell_file(calls)
                                                                       : measure_file(calls));
    return aiReturn_SUCCESS;
}

static struct aiFile *open_file(struct aiFileIO *files, const char *name, const char *mode)
{
    const share *own = (const share *)files->UserData;
    const bool is_geometry = strstr(name, GEOMETRY);
    const shoal_vector *start = is_geometry ? &own->text->vertices : &own->text->materials;
    memory_file *file = malloc(sizeof *file);
    (void)mode;
    if (!file) return NULL;
    *file = (memory_file){
        {.ReadProc = read_file, .TellProc = tell_file, .FileSizeProc = measure_file, .SeekProc = seek_file},
        {start->items, (const char *)own->text->faces.items + own->faces.first},
        {start->count, is_geometry ? own->faces.count : 0}};
    return &file->calls;
}

static void close_file(struct aiFileIO *files, struct aiFile *calls)
{
    (void)files;
    free(calls);
}

static uint32_t colour_of(const assimp *library, const struct aiMaterial *material, const char *key)
{
    float colour[3] = {0};
    library->get_numbers(material, key, 0, 0, colour, &(unsigned){3});
    return shoal_colour_pack(colour[0], colour[1], colour[2]);
}

/* Sets the face's glow and texture, and returns its colour. */
static uint32_t use_material(const assimp *library, const struct aiMaterial *material, const char *folder,
                             shoal_mesh_builder *builder)
{
    struct aiString name;
    float mode = aiTextureMapMode_Wrap;
    library->get_numbers(material, _AI_MATKEY_MAPPINGMODE_U_BASE, aiTextureType_DIFFUSE, 0, &mode,
                         &(unsigned){1});
    builder->face.glow = colour_of(library, material, "$clr.emissive");
    builder->face.texture =
        library->get_text(material, _AI_MATKEY_TEXTURE_BASE, aiTextureType_DIFFUSE, 0, &name) ==
                aiReturn_SUCCESS
            ? shoal_mesh_add_texture(builder, folder, name.data, mode == aiTextureMapMode_Clamp ? 3 : 0)
            : 0;
    float shininess = 0;
    library->get_numbers(material, "$mat.shininess", 0, 0, &shininess, &(unsigned){1});
    const uint32_t diffuse = shininess > 0 ? colour_of(library, material, "$clr.diffuse") : SHOAL_PLAIN_GREY;
    return diffuse ? diffuse : colour_of(library, material, "$clr.specular"); /* a mirror would be black */
}

static shoal_status add_faces(const struct aiMesh *part, uint32_t colour, shoal_mesh_builder *builder,
                              shoal_error *err)
{
    const struct aiVector3D none = {0}, *uvs = part->mTextureCoords[0];
    shoal_face *face = &builder->face;
    shoal_status status = SHOAL_OK;
    face->has_uvs = uvs != NULL;
    for (unsigned f = 0; !status && f < part->mNumFaces; f++) {
        face->count = part->mFaces[f].mNumIndices;
        for (size_t i = 0; i < face->count; i++) {
            const unsigned at = part->mFaces[f].mIndices[i];
            const struct aiVector3D tag = part->mVertices[at],
                                    normal = part->mNormals ? part->mNormals[at] : none,
                                    uv = uvs ? uvs[at] : none;
            face->corners[i] = (shoal_corner){(uint32_t)tag.x * SHOAL_OBJ_INDEX_BASE + (uint32_t)tag.y,
                                              tag.z > 0 ? (uint32_t)tag.z - 1 : colour,
                                              {normal.x, normal.y, normal.z},
                                              {uv.x, uv.y}};
        }
        status = shoal_mesh_add_face(builder, err);
    }
    return status;
}

static shoal_status import_share(void *context, size_t index, shoal_error *err)
{
    share *own = (share *)context + index;
    own->scene = own->library->import(GEOMETRY, 0, &(struct aiFileIO){open_file, close_file, (char *)own});
    return own->scene
               ? SHOAL_OK
               : SHOAL_FAIL(err, SHOAL_EINPUT, "assimp cannot read it: %s", own->library->last_error());
}

static shoal_status release_share(void *context, size_t index, shoal_error *err)
{
    const share *own = (const share *)context + index;
    (void)err;
    if (own->scene) own->library->release(own->scene);
    return SHOAL_OK;
}

static shoal_status import(const shoal_obj_text *text, shoal_mesh_builder *builder, shoal_error *err)
{
    const size_t *starts = text->pieces.items, pieces = text->pieces.count,
                 count = shoal_min(pieces, MOST_SHARES);
    share shares[MOST_SHARES];
    assimp library;
    shoal_status status = load(&library, err);
    if (status) return status;
    for (size_t i = 0; i < count; i++) {
        const size_t first = starts[i * pieces / count],
                     end = i + 1 < count ? starts[(i + 1) * pieces / count] : text->faces.count;
        shares[i] = (share){&library, text, {first, end - first}};
    }
    /* assimp makes millions of small allocations, for which a thread's heap would grow by a system call a
     * page. */
    mallopt(M_TOP_PAD, HEAP_STEP);
    status = shoal_tasks_run(import_share, shares, count, err);
    for (size_t i = 0; i < count; i++) {
        const struct aiScene *scene = shares[i].scene;
        for (unsigned m = 0; !status && m < scene->mNumMeshes; m++) {
            const struct aiMesh *part = scene->mMeshes[m];
            status = add_faces(part,
                               use_material(&library, scene->mMaterials[part->mMaterialIndex],
                                            text->texture_folder.text, builder),
                               builder, err);
        }
    }
    shoal_error unused;
    shoal_tasks_run(release_share, shares, count, &unused);
    return status;
}

shoal_status shoal_obj_read(shoal_mesh_builder *builder, shoal_error *err)
{
    shoal_obj_text text = {0};
    shoal_status status = shoal_obj_screen(builder, &text, err);
    if (!status && text.pieces.count > 0) status = import(&text, builder, err);
    shoal_vector_free(&text.vertices);
    shoal_vector_free(&text.faces);
    shoal_vector_free(&text.materials);
    shoal_vector_free(&text.pieces);
    return status;
}
