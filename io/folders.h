/* Finding files among folders. All Local. */
#ifndef SHOAL_FOLDERS_H
#define SHOAL_FOLDERS_H

#include "io/files.h"

bool shoal_is_folder(const char *path);
bool shoal_is_file(const char *path);
/* An absolute name stays as it is. */
shoal_path shoal_path_join(const char *folder, const char *name);
shoal_path shoal_path_parent(const char *path);
/* What follows the last slash. */
const char *shoal_path_leaf(const char *path);
/* The dot that begins an extension of a few characters and some letter, or else the end of the name. */
const char *shoal_path_extension(const char *path);

typedef struct {
    size_t count;
    char **paths;
} shoal_names;

/* The paths of the wanted names in a folder, without hidden ones, with numbers in the names in rising order.
 * Empty if the folder cannot be read. The caller frees it. */
shoal_names shoal_folder_list(const char *folder, bool (*is_wanted)(const char *name));
void shoal_names_free(shoal_names *names);
/* Makes it and those above it, where they are missing. */
shoal_status shoal_folder_make(const char *path, shoal_error *err);

#endif
