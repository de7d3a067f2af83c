#include "io/store_hdf5.h"

size_t shoal_field_row_bytes(const shoal_field *field)
{
    return shoal_type(field->type)->bytes * shoal_max(1, field->width);
}

hid_t shoal_hdf5_type(const shoal_field *field)
{
    const hid_t types[] = {[SHOAL_FLOAT64] = H5T_NATIVE_DOUBLE,
                           [SHOAL_INT64] = H5T_NATIVE_INT64,
                           [SHOAL_FLOAT32] = H5T_NATIVE_FLOAT,
                           [SHOAL_UINT32] = H5T_NATIVE_UINT32,
                           [SHOAL_UINT16] = H5T_NATIVE_UINT16,
                           [SHOAL_UINT8] = H5T_NATIVE_UINT8,
                           [SHOAL_UINT64] = H5T_NATIVE_UINT64,
                           [SHOAL_INT32] = H5T_NATIVE_INT32,
                           [SHOAL_INT16] = H5T_NATIVE_INT16,
                           [SHOAL_INT8] = H5T_NATIVE_INT8,
                           [SHOAL_TEXT] = H5T_C_S1};
    const shoal_type_traits *traits = shoal_type(field->type);
    if (traits->kind == 'c') { /* as h5py has it */
        const hid_t pair = H5Tcreate(H5T_COMPOUND, traits->bytes);
        H5Tinsert(pair, "r", 0, types[traits->part]);
        H5Tinsert(pair, "i", traits->bytes / 2, types[traits->part]);
        return pair;
    }
    const hid_t type = H5Tcopy(types[field->type]);
    if (field->type == SHOAL_TEXT) {
        H5Tset_size(type, field->width);
        H5Tset_cset(type, H5T_CSET_UTF8);
    }
    return type;
}

static bool has_second_axis(const shoal_field *field)
{
    return field->width > 0 && field->type != SHOAL_TEXT;
}

uint64_t shoal_field_breadth(const shoal_field *field)
{
    return has_second_axis(field) ? field->width : 1;
}

shoal_shape shoal_hdf5_column_shape(const shoal_field *field, uint64_t rows)
{
    return (shoal_shape){field->type, has_second_axis(field) ? 2 : 1, {rows, field->width}};
}

hid_t shoal_hdf5_space(const shoal_shape *shape)
{
    hsize_t lengths[SHOAL_MOST_AXES];
    for (size_t axis = 0; axis < shape->axes; axis++) lengths[axis] = shape->lengths[axis];
    return H5Screate_simple((int)shape->axes, lengths, NULL);
}

static shoal_selection select_slab(hid_t dataset, hid_t type, const shoal_shape *shape,
                                   const shoal_slab *slab)
{
    const shoal_shape part = slab ? shoal_slab_shape(shape, *slab) : *shape;
    const shoal_selection selection = {type, H5Dget_space(dataset), shoal_hdf5_space(&part)};
    if (!slab || shoal_shape_values(&part) == 0) {
        H5Sselect_none(selection.in_file);
        H5Sselect_none(selection.in_memory);
    } else if (part.axes > 0) {
        hsize_t first[SHOAL_MOST_AXES], count[SHOAL_MOST_AXES];
        for (size_t axis = 0; axis < part.axes; axis++) {
            first[axis] = slab->along[axis].first;
            count[axis] = slab->along[axis].count;
        }
        H5Sselect_hyperslab(selection.in_file, H5S_SELECT_SET, first, NULL, count, NULL);
    }
    return selection;
}

shoal_selection shoal_hdf5_select_slab(hid_t dataset, const shoal_shape *shape, const shoal_slab *slab)
{
    return select_slab(dataset, shoal_hdf5_type(&(shoal_field){.type = shape->type}), shape, slab);
}

shoal_selection shoal_hdf5_select(hid_t dataset, const shoal_field *field, shoal_block block)
{
    const shoal_shape shape = shoal_hdf5_column_shape(field, 0);
    return select_slab(dataset, shoal_hdf5_type(field), &shape,
                       block.across.count ? &(shoal_slab){{block.rows, block.across}} : NULL);
}

void shoal_hdf5_unselect(shoal_selection selection)
{
    H5Tclose(selection.type);
    H5Sclose(selection.in_file);
    H5Sclose(selection.in_memory);
}
