#include "io/dataset_formats.h"
#include "io/folders.h"
#include "io/words.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

typedef struct {
    shoal_listing *listing;
    double stated_count; /* negative if the file leaves it out */
} reading;

/* The numbers are the last words of the line, so that the name may hold spaces. */
static char *cut_name(char *line, size_t words)
{
    char *end = line;
    for (size_t i = 0; i < words - SHOAL_KRT_NUMBERS; i++) {
        while (isspace((unsigned char)*end)) end++;
        while (*end && !isspace((unsigned char)*end)) end++;
    }
    *end = '\0';
    return end + 1 + strspn(end + 1, " \t");
}

static shoal_status read_line(void *context, char *line, shoal_error *err)
{
    reading *state = context;
    const size_t words = shoal_words_count(line);
    if (words == 1 && state->stated_count < 0 && state->listing->entries.count == 0)
        return shoal_words_numbers(&line, &state->stated_count, 1, err);
    if (words <= SHOAL_KRT_NUMBERS)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "a view of a Middlebury par file is a name and the 21 numbers of K, R and t, "
                          "between spaces, but this line has %zu words",
                          words);
    shoal_entry entry = {.view.name = line};
    double numbers[SHOAL_KRT_NUMBERS];
    char *rest = cut_name(line, words);
    shoal_status status = shoal_words_numbers(&rest, numbers, SHOAL_KRT_NUMBERS, err);
    if (!status) status = shoal_entry_set_krt(&entry, numbers, err);
    return status ? status : shoal_listing_add(state->listing, &entry, err);
}

static shoal_status read_file(const char *path, shoal_listing *listing, shoal_error *err)
{
    reading state = {listing, -1};
    listing->dataset->format = "Middlebury";
    const shoal_status status = shoal_words_read(path, read_line, &state, err);
    if (status) return status;
    if (state.stated_count >= 0 && state.stated_count != (double)listing->entries.count)
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "%s: its first line says %.12g views, but it lists %zu; correct that line, "
                          "or copy the file again",
                          path, state.stated_count, listing->entries.count);
    const shoal_path folder = shoal_path_parent(path);
    const shoal_entry *first = listing->entries.items;
    const bool lies_beside = first && shoal_is_file(shoal_path_join(folder.text, first->view.name).text);
    shoal_listing_choose_images(listing, folder.text, &(const char *){"images"}, !lies_beside);
    return SHOAL_OK;
}

static bool is_par_file(const char *name)
{
    return fnmatch("*par.txt", name, FNM_CASEFOLD) == 0;
}

shoal_status shoal_middlebury_list(const char *path, shoal_listing *listing, shoal_error *err)
{
    if (!shoal_is_folder(path)) return read_file(path, listing, err);
    shoal_names found = shoal_folder_list(path, is_par_file);
    shoal_status status = SHOAL_OK;
    if (found.count == 1) status = read_file(found.paths[0], listing, err);
    if (found.count > 1)
        status = SHOAL_FAIL(err, SHOAL_EINPUT, "there are both %s and %s; name the one to use",
                            found.paths[0], found.paths[1]);
    shoal_names_free(&found);
    return status;
}
