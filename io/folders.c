#include "io/folders.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool shoal_is_folder(const char *path)
{
    struct stat found;
    return stat(path, &found) == 0 && S_ISDIR(found.st_mode);
}

bool shoal_is_file(const char *path)
{
    struct stat found;
    return stat(path, &found) == 0 && S_ISREG(found.st_mode);
}

shoal_path shoal_path_join(const char *folder, const char *name)
{
    const size_t length = strlen(folder);
    if (name[0] == '/' || length == 0) return shoal_path_format("%s", name);
    return shoal_path_format("%s%s%s", folder, folder[length - 1] == '/' || !*name ? "" : "/", name);
}

shoal_path shoal_path_parent(const char *path)
{
    shoal_path copy = shoal_path_format("%s", path);
    return shoal_path_format("%s", dirname(copy.text));
}

const char *shoal_path_leaf(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *shoal_path_extension(const char *path)
{
    const char *leaf = shoal_path_leaf(path), *dot = strrchr(leaf, '.');
    return dot && dot > leaf && isalpha((unsigned char)dot[1]) && strlen(dot) <= 5 ? dot
                                                                                   : leaf + strlen(leaf);
}

shoal_names shoal_folder_list(const char *folder, bool (*is_wanted)(const char *name))
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, versionsort);
    shoal_names names = {.paths = count > 0 ? calloc((size_t)count, sizeof *names.paths) : NULL};
    bool is_whole = names.paths;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (is_whole && name[0] != '.' && is_wanted(name))
            is_whole = (names.paths[names.count++] = strdup(shoal_path_join(folder, name).text));
        free(entries[i]);
    }
    free(entries);
    if (!is_whole) shoal_names_free(&names);
    return names;
}

void shoal_names_free(shoal_names *names)
{
    for (size_t i = 0; i < names->count; i++) free(names->paths[i]);
    free(names->paths);
    *names = (shoal_names){0};
}

shoal_status shoal_folder_make(const char *path, shoal_error *err)
{
    shoal_path part = shoal_path_format("%s", path);
    for (char *slash = part.text; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(part.text, ACCESSPERMS);
        *slash = '/';
    }
    const int cause = mkdir(path, ACCESSPERMS) == 0 ? 0 : errno;
    if (shoal_is_folder(path)) return SHOAL_OK;
    if (cause == EEXIST)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "%s is not a folder; give -o another name", path);
    return SHOAL_FAIL(err, SHOAL_ESYSTEM, "%s: cannot make this folder: %s", path, strerror(cause));
}
