#include "io/store_hdf5.h"

size_t shoal_field_row_bytes(const shoal_field *field)
{
    static const size_t value_bytes[] = {
        [SHOAL_FLOAT64] = 8, [SHOAL_INT64] = 8, [SHOAL_FLOAT32] = 4, [SHOAL_UINT32] = 4,
        [SHOAL_UINT16] = 2,  [SHOAL_UINT8] = 1, [SHOAL_TEXT] = 1};
    return value_bytes[field->type] * shoal_max(1, field->width);
}

hid_t shoal_hdf5_type(const shoal_field *field)
{
    const hid_t types[] = {[SHOAL_FLOAT64] = H5T_NATIVE_DOUBLE,
                           [SHOAL_INT64] = H5T_NATIVE_INT64,
                           [SHOAL_FLOAT32] = H5T_NATIVE_FLOAT,
                           [SHOAL_UINT32] = H5T_NATIVE_UINT32,
                           [SHOAL_UINT16] = H5T_NATIVE_UINT16,
                           [SHOAL_UINT8] = H5T_NATIVE_UINT8,
                           [SHOAL_TEXT] = H5T_C_S1};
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

hid_t shoal_hdf5_space(const shoal_field *field, uint64_t rows, uint64_t across)
{
    return H5Screate_simple(has_second_axis(field) ? 2 : 1, (hsize_t[]){rows, across}, NULL);
}

shoal_selection shoal_hdf5_select(hid_t dataset, const shoal_field *field, shoal_block block)
{
    const bool is_empty = block.rows.count == 0 || block.across.count == 0;
    const shoal_selection selection = {
        shoal_hdf5_type(field), H5Dget_space(dataset),
        shoal_hdf5_space(field, is_empty ? 0 : block.rows.count, block.across.count)};
    if (!is_empty)
        H5Sselect_hyperslab(selection.in_file, H5S_SELECT_SET,
                            (hsize_t[]){block.rows.first, block.across.first}, NULL,
                            (hsize_t[]){block.rows.count, block.across.count}, NULL);
    else
        H5Sselect_none(selection.in_file);
    return selection;
}

void shoal_hdf5_unselect(shoal_selection selection)
{
    H5Tclose(selection.type);
    H5Sclose(selection.in_file);
    H5Sclose(selection.in_memory);
}
