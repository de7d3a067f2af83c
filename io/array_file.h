/* Arrays in FILE.npy and FILE.h5:/dataset, a slab at a time. Messages name the file.
 *
 * An output begins as a draft: a .npy file, in the output's partial folder, that every rank writes to for
 * itself, that can be read back, and that a later job can take up. Publishing gives it its name and format.
 */
#ifndef SHOAL_ARRAY_FILE_H
#define SHOAL_ARRAY_FILE_H

#include "core/slab_source.h"
#include "io/files.h"
#include "io/record.h"

typedef struct shoal_array_file shoal_array_file;

typedef struct {
    shoal_path file, dataset; /* the dataset is empty if none was named */
    bool is_npy, is_hdf5;     /* by the name alone, which may be of neither kind */
} shoal_array_name;

/* Local. */
shoal_array_name shoal_array_name_parse(const char *name);
/* Local. The dataset without any "." or spare slash, which HDF5 passes over, so that names can be compared.
 */
shoal_path shoal_array_name_dataset(const shoal_array_name *name);

/* Local. The content decides the format. An HDF5 file with one dataset needs no name for it. */
shoal_status shoal_array_file_open(const char *name, shoal_array_file **out, shoal_error *err);
/* Local. Accepts a NULL handle and leaves one behind. A draft stays on the disk. */
void shoal_array_file_close(shoal_array_file **file);
const shoal_shape *shoal_array_file_shape(const shoal_array_file *file);
/* Local. False if reading calls HDF5, which only one thread of a process may do at a time. */
bool shoal_array_file_is_thread_safe(const shoal_array_file *file);
/* Local. The values come in this host's byte order with the last axis fastest, however they are stored. */
shoal_status shoal_array_file_read(const shoal_array_file *file, shoal_slab slab, void *values,
                                   shoal_error *err);
/* Local. Borrows the file. */
shoal_slab_source shoal_array_file_source(const shoal_array_file *file);
/* Local. Reads real numbers of any type as doubles, which the caller frees. */
shoal_status shoal_array_file_read_doubles(const shoal_array_file *file, shoal_slab slab, double **values,
                                           shoal_error *err);

/* Local. Refuses a name of neither kind, an input, and unless forced an array that exists. The other datasets
 * of an HDF5 file are always kept. Inputs may be NULL, and may be any kind of file. */
shoal_status shoal_array_file_check_output(const char *name, const char *const *inputs, size_t input_count,
                                           bool force, shoal_error *err);

/* Collective. Makes a draft of zeros, and reserves its space. If it resumes, it opens the draft that is there
 * instead, and fails unless that has this shape. */
shoal_status shoal_array_file_draft(const shoal_team *team, const char *path, const shoal_shape *shape,
                                    bool resumes, shoal_array_file **out, shoal_error *err);
/* Local, and safe in threads. No two writes of a job may overlap. */
shoal_status shoal_array_file_write(const shoal_array_file *draft, shoal_slab slab, const void *values,
                                    shoal_error *err);
/* Local. Returns when this rank's writes would survive a power cut: call it before a checkpoint counts them.
 */
shoal_status shoal_array_file_sync(const shoal_array_file *draft, shoal_error *err);
/* Collective. Reverses the axes of a finished draft, by calling it one in Fortran's order. */
shoal_status shoal_array_file_transpose(const shoal_team *team, shoal_array_file *draft, shoal_error *err);
/* Collective. The array appears whole under its name, and the draft is gone unless this fails. A new HDF5
 * file gets the record, and the dataset is /data unless it is named. Hold the partial folder's lock
 * meanwhile. */
shoal_status shoal_array_file_publish(const shoal_team *team, const shoal_array_file *draft, const char *name,
                                      const shoal_record *record, shoal_error *err);

#endif
