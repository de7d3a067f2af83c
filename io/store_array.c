#include "io/store_array.h"

#include "core/quantity.h"
#include "io/store_hdf5.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct shoal_store_array {
    hid_t dataset, type; /* the type in memory */
    shoal_shape shape;
    bool is_raw;
};

typedef struct {
    size_t count;
    shoal_path first;
    shoal_error names;
} dataset_list;

static herr_t note_dataset(hid_t file, const char *name, const H5L_info_t *link, void *context)
{
    enum { MOST_NAMED = 20 };
    dataset_list *list = context;
    const hid_t dataset = link->type == H5L_TYPE_HARD ? H5Dopen2(file, name, H5P_DEFAULT) : -1;
    if (dataset < 0) return 0;
    H5Dclose(dataset);
    if (list->count++ == 0) list->first = shoal_path_format("/%s", name);
    shoal_error_append(&list->names, list->count > MOST_NAMED ? " ..." : " /%s", name);
    return list->count > MOST_NAMED;
}

/* Slabs seldom follow the chunks, so a layer of those stays at hand rather than be inflated again and again.
 */
static hid_t open_with_cache(hid_t file, const char *path)
{
    enum { CACHE_SLOTS = 65521, LEAST_BYTES = 4 << 20, MOST_BYTES = 256 << 20 };
    const hid_t plain = H5Dopen2(file, path, H5P_DEFAULT), layout = H5Dget_create_plist(plain);
    const hid_t space = H5Dget_space(plain), type = H5Dget_type(plain),
                access = H5Pcreate(H5P_DATASET_ACCESS);
    hsize_t chunk[H5S_MAX_RANK], lengths[H5S_MAX_RANK];
    const int axes = H5Pget_chunk(layout, H5S_MAX_RANK, chunk);
    double bytes = 2 * (double)H5Tget_size(type);
    H5Sget_simple_extent_dims(space, lengths, NULL);
    for (int axis = 0; axis < axes; axis++) bytes *= (double)(axis == 0 ? chunk : lengths)[axis];
    H5Pset_chunk_cache(access, CACHE_SLOTS, (size_t)fmin(fmax(bytes, LEAST_BYTES), MOST_BYTES), 1);
    H5Tclose(type);
    H5Sclose(space);
    H5Pclose(layout);
    H5Dclose(plain);
    const hid_t dataset = H5Dopen2(file, path, access);
    H5Pclose(access);
    return dataset;
}

static shoal_status open_dataset(hid_t file, const char *path, hid_t *dataset, shoal_error *err)
{
    dataset_list list = {0};
    if (!*path || (*dataset = open_with_cache(file, path)) < 0)
        H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note_dataset, &list);
    if (!*path && list.count == 1) *dataset = open_with_cache(file, list.first.text);
    if (*dataset >= 0) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "%s; it holds%s",
                      *path ? "it has no such dataset" : "name a dataset, as in FILE.h5:/dataset",
                      list.count ? list.names.message : " none");
}

static char find_kind(hid_t type)
{
    const H5T_class_t class = H5Tget_class(type);
    if (class == H5T_INTEGER || class == H5T_ENUM) return H5Tget_sign(type) == H5T_SGN_NONE ? 'u' : 'i';
    if (class == H5T_COMPOUND && H5Tget_nmembers(type) == 2 && H5Tget_member_index(type, "r") >= 0 &&
        H5Tget_member_index(type, "i") >= 0 && H5Tget_member_class(type, 0) == H5T_FLOAT)
        return 'c';
    return class == H5T_FLOAT ? 'f' : '?';
}

static shoal_status describe(shoal_store_array *array, shoal_error *err)
{
    const hid_t space = H5Dget_space(array->dataset), stored = H5Dget_type(array->dataset);
    hsize_t lengths[H5S_MAX_RANK];
    const int axes =
        H5Sget_simple_extent_type(space) == H5S_NULL ? -1 : H5Sget_simple_extent_dims(space, lengths, NULL);
    const char kind = find_kind(stored);
    const size_t bytes = shoal_max(H5Tget_size(stored), kind == 'f' ? sizeof(float) : 1); /* halves widen */
    const bool is_number = shoal_type_find(kind, bytes, &array->shape.type);
    if (is_number) {
        array->type = H5Tget_class(stored) == H5T_ENUM
                          ? H5Tget_native_type(stored, H5T_DIR_ASCEND)
                          : shoal_hdf5_type(&(shoal_field){.type = array->shape.type});
        array->is_raw = H5Tequal(stored, array->type) > 0;
    }
    H5Tclose(stored);
    H5Sclose(space);
    if (!is_number)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "its values are not integers, floats, or complex numbers with parts r and i");
    if (axes < 0 || axes > SHOAL_MOST_AXES)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "it has no shape of at most %d axes", SHOAL_MOST_AXES);
    array->shape.axes = (size_t)axes;
    for (int axis = 0; axis < axes; axis++) array->shape.lengths[axis] = lengths[axis];
    return shoal_shape_check(&array->shape, err);
}

static shoal_status check_storage(shoal_store *store, shoal_store_array *array, shoal_error *err)
{
    /* A few bytes can describe any number of fill values. Deflating gains a factor of 1032 at most. */
    const double always_plausible = 0x1p32, best_compression = 4096,
                 claimed = (double)shoal_shape_bytes(&array->shape);
    const hid_t layout = H5Dget_create_plist(array->dataset), file = H5Iget_file_id(array->dataset);
    const bool is_elsewhere = H5Pget_layout(layout) == H5D_VIRTUAL || H5Pget_external_count(layout) > 0;
    const bool has_filters = H5Pall_filters_avail(layout) != 0;
    hsize_t present = 0;
    H5O_info_t own, root;
    H5Fget_filesize(file, &present);
    /* A link may have led to another file. */
    array->is_raw &= H5Pget_layout(layout) == H5D_CONTIGUOUS && !is_elsewhere &&
                     H5Dget_storage_size(array->dataset) > 0 &&
                     H5Oget_info2(array->dataset, &own, H5O_INFO_BASIC) >= 0 &&
                     H5Oget_info2(store->file, &root, H5O_INFO_BASIC) >= 0 && own.fileno == root.fileno;
    H5Fclose(file);
    H5Pclose(layout);
    if (!has_filters)
        return SHOAL_FAIL(
            err, SHOAL_EINPUT,
            "it is compressed by a filter that this HDF5 lacks; save it with gzip, or set HDF5_PLUGIN_PATH");
    if (is_elsewhere || claimed <= always_plausible || claimed <= best_compression * (double)present)
        return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "it claims the shape %s, or %s, in a file of %s; its values were never written",
                      shoal_label_shape(&array->shape).text, shoal_label_size(claimed).text,
                      shoal_label_size((double)present).text);
}

shoal_status shoal_store_array_open(shoal_store *store, const char *path, shoal_shape *shape,
                                    shoal_store_array **out, shoal_error *err)
{
    shoal_store_array *array = *out = malloc(sizeof *array);
    if (!array) return SHOAL_NO_MEMORY(err, "a dataset");
    *array = (shoal_store_array){H5I_INVALID_HID, H5I_INVALID_HID};
    shoal_status status = open_dataset(store->file, path, &array->dataset, err);
    if (!status) status = describe(array, err);
    *shape = array->shape;
    return status ? status : check_storage(store, array, err);
}

void shoal_store_array_close(shoal_store_array **array)
{
    if (!*array) return;
    H5Tclose((*array)->type);
    H5Dclose((*array)->dataset);
    free(*array);
    *array = NULL;
}

bool shoal_store_array_is_raw(const shoal_store_array *array, uint64_t *offset)
{
    *offset = H5Dget_offset(array->dataset);
    return array->is_raw && *offset != HADDR_UNDEF;
}

shoal_status shoal_store_array_read(const shoal_store_array *array, shoal_slab slab, void *values,
                                    shoal_error *err)
{
    const shoal_selection selection = shoal_hdf5_select_slab(array->dataset, &array->shape, &slab);
    const herr_t result =
        H5Dread(array->dataset, array->type, selection.in_memory, selection.in_file, H5P_DEFAULT, values);
    shoal_hdf5_unselect(selection);
    return result >= 0
               ? SHOAL_OK
               : SHOAL_FAIL(err, SHOAL_EINPUT, "it is damaged: it cannot be read or fails its checksum");
}

shoal_status shoal_store_array_check_place(shoal_store *store, const char *path, bool *exists,
                                           shoal_error *err)
{
    *exists = false;
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        const shoal_path prefix = shoal_path_format("%.*s", (int)(end - path), path);
        H5L_info_t link;
        if (H5Lget_info(store->file, prefix.text, &link, H5P_DEFAULT) < 0) return SHOAL_OK;
        const hid_t object =
            link.type == H5L_TYPE_HARD ? H5Oopen(store->file, prefix.text, H5P_DEFAULT) : H5I_INVALID_HID;
        const bool suits = H5Iget_type(object) == (*end ? H5I_GROUP : H5I_DATASET);
        H5Oclose(object);
        if (!suits)
            return SHOAL_FAIL(err, SHOAL_EINPUT, "its %s is not a plain %s", prefix.text,
                              *end ? "group" : "dataset");
    }
    *exists = true;
    return SHOAL_OK;
}

bool shoal_store_get_text_of(shoal_store *store, const char *path, const char *name, char *text, size_t size)
{
    const hid_t attribute = H5Aopen_by_name(store->file, path, name, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t type = H5Aget_type(attribute), space = H5Aget_space(attribute);
    const bool is_text = H5Tget_class(type) == H5T_STRING && H5Sget_simple_extent_npoints(space) == 1;
    char *fixed = is_text && !H5Tis_variable_str(type) ? calloc(H5Tget_size(type) + 1, 1) : NULL,
         *variable = NULL;
    const bool found = is_text && (fixed ? H5Aread(attribute, type, fixed) >= 0
                                         : H5Tis_variable_str(type) &&
                                               H5Aread(attribute, type, (void *)&variable) >= 0 && variable);
    snprintf(text, size, "%s", !found ? "" : fixed ? fixed : variable);
    free(fixed);
    H5free_memory(variable);
    H5Sclose(space);
    H5Tclose(type);
    H5Aclose(attribute);
    return found;
}

bool shoal_store_get_pair_of(shoal_store *store, const char *path, const char *name, int64_t pair[2])
{
    const hid_t attribute = H5Aopen_by_name(store->file, path, name, H5P_DEFAULT, H5P_DEFAULT),
                space = H5Aget_space(attribute);
    const bool found =
        H5Sget_simple_extent_npoints(space) == 2 && H5Aread(attribute, H5T_NATIVE_INT64, pair) >= 0;
    H5Sclose(space);
    H5Aclose(attribute);
    return found;
}
