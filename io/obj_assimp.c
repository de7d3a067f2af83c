#include "io/obj_screen.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/scene.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define GEOMETRY "geometry.obj"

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

/* assimp sees the screened text as its only two files. */
typedef struct {
    struct aiFile calls;
    FILE *stream;
    size_t size;
} memory_file;

static size_t read_file(struct aiFile *file, char *to, size_t size, size_t count)
{
    return fread(to, size, count, ((memory_file *)file)->stream);
}

static size_t tell_file(struct aiFile *file)
{
    return (size_t)ftell(((memory_file *)file)->stream);
}

static size_t measure_file(struct aiFile *file)
{
    return ((memory_file *)file)->size;
}

static enum aiReturn seek_file(struct aiFile *file, size_t offset, enum aiOrigin origin)
{
    const int whence = origin == aiOrigin_SET ? SEEK_SET : origin == aiOrigin_CUR ? SEEK_CUR : SEEK_END;
    return fseek(((memory_file *)file)->stream, (long)offset, whence) == 0 ? aiReturn_SUCCESS
                                                                           : aiReturn_FAILURE;
}

static struct aiFile *open_file(struct aiFileIO *files, const char *name, const char *mode)
{
    const shoal_obj_text *text = (const shoal_obj_text *)files->UserData;
    const shoal_vector *bytes = strstr(name, GEOMETRY) ? &text->geometry : &text->materials;
    memory_file *file = malloc(sizeof *file);
    if (!file) return NULL;
    *file = (memory_file){
        {.ReadProc = read_file, .TellProc = tell_file, .FileSizeProc = measure_file, .SeekProc = seek_file},
        fmemopen(bytes->items, bytes->count, mode),
        bytes->count};
    if (file->stream) return &file->calls;
    free(file);
    return NULL;
}

static void close_file(struct aiFileIO *files, struct aiFile *file)
{
    (void)files;
    fclose(((memory_file *)file)->stream);
    free(file);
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
                                              tag.z < 0 ? colour : (uint32_t)tag.z,
                                              {normal.x, normal.y, normal.z},
                                              {uv.x, uv.y}};
        }
        status = shoal_mesh_add_face(builder, err);
    }
    return status;
}

static shoal_status import(shoal_obj_text *text, shoal_mesh_builder *builder, shoal_error *err)
{
    assimp library;
    shoal_status status = load(&library, err);
    if (status) return status;
    const struct aiScene *scene =
        library.import(GEOMETRY, 0, &(struct aiFileIO){open_file, close_file, (char *)text});
    if (!scene) return SHOAL_FAIL(err, SHOAL_EINPUT, "assimp cannot read it: %s", library.last_error());
    for (unsigned i = 0; !status && i < scene->mNumMeshes; i++) {
        const struct aiMesh *part = scene->mMeshes[i];
        const uint32_t colour = use_material(&library, scene->mMaterials[part->mMaterialIndex],
                                             text->texture_folder.text, builder);
        status = add_faces(part, colour, builder, err);
    }
    library.release(scene);
    return status;
}

shoal_status shoal_obj_read(shoal_mesh_builder *builder, shoal_error *err)
{
    shoal_obj_text text = {0};
    shoal_status status = shoal_obj_screen(builder, &text, err);
    if (!status && text.faces > 0) status = import(&text, builder, err);
    shoal_vector_free(&text.geometry);
    shoal_vector_free(&text.materials);
    return status;
}
