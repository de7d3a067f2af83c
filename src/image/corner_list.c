#include "image/corner_list.h"

#include "core/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

shoal_status shoal_corner_list_open(const char *path, uint64_t count, shoal_corner_list *list,
                                    shoal_error *err)
{
    if (count == 0) unlink(path); /* the ranks of a killed job may still hold it open */
    *list = (shoal_corner_list){shoal_path_format("%s", path), open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666),
                                count};
    if (list->file < 0) return shoal_file_fail_to_write(path, err);
    if (lseek(list->file, 0, SEEK_END) >= (off_t)(count * sizeof(shoal_corner))) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "%s is shorter than its checkpoint says", path);
}

shoal_status shoal_corner_list_append(shoal_corner_list *list, const shoal_corner *corners, uint64_t count,
                                      shoal_error *err)
{
    if (!shoal_file_write_at(list->file, list->count * sizeof *corners, count * sizeof *corners, corners))
        return shoal_file_fail_to_write(list->path.text, err);
    list->count += count;
    return SHOAL_OK;
}

shoal_status shoal_corner_list_sync(const shoal_corner_list *list, shoal_error *err)
{
    return !*list->path.text || fdatasync(list->file) == 0 ? SHOAL_OK
                                                           : shoal_file_fail_to_write(list->path.text, err);
}

static shoal_status read_on(shoal_corner_list *list, shoal_corner *corners, uint64_t *count, shoal_error *err)
{
    *count = shoal_min(SHOAL_CORNERS_AT_ONCE, list->count - list->next);
    if (!shoal_file_read_at(list->file, list->next * sizeof *corners, *count * sizeof *corners, corners))
        return SHOAL_FAIL(err, SHOAL_ESYSTEM, "%s: cannot read it back: %s", list->path.text,
                          strerror(errno));
    list->next += *count;
    return SHOAL_OK;
}

/* Scores are positive, so their bits sort as they do. */
static uint32_t key_of(shoal_corner corner)
{
    uint32_t key;
    memcpy(&key, &corner.score, sizeof key);
    return key;
}

/* Finds the least key that is kept, one half of its bits at a time. */
static shoal_status select_least(shoal_corner_list *list, shoal_corner *corners, uint64_t *tallies,
                                 shoal_error *err)
{
    shoal_status status = SHOAL_OK;
    list->ties = list->kept;
    for (int shift = 16; !status && shift >= 0; shift -= 16) {
        memset(tallies, 0, (UINT16_MAX + 1) * sizeof *tallies);
        uint64_t count;
        for (list->next = 0; !(status = read_on(list, corners, &count, err)) && count;)
            for (uint64_t i = 0; i < count; i++)
                tallies[key_of(corners[i]) >> shift & UINT16_MAX] +=
                    shift || key_of(corners[i]) >> 16 == list->least_key >> 16;
        uint32_t digit = UINT16_MAX;
        for (; digit > 0 && tallies[digit] < list->ties; digit--) list->ties -= tallies[digit];
        list->least_key |= digit << shift;
    }
    return status;
}

shoal_status shoal_corner_list_cap(shoal_corner_list *list, uint64_t most, shoal_error *err)
{
    shoal_status status = SHOAL_OK;
    list->kept = shoal_min(most, list->count);
    if (list->kept < list->count) {
        shoal_corner *corners = malloc(SHOAL_CORNERS_AT_ONCE * sizeof *corners);
        uint64_t *tallies = malloc((UINT16_MAX + 1) * sizeof *tallies);
        status = corners && tallies ? select_least(list, corners, tallies, err)
                                    : SHOAL_NO_MEMORY(err, "the corners");
        free(tallies);
        free(corners);
    }
    list->next = 0;
    return status;
}

shoal_status shoal_corner_list_next(shoal_corner_list *list, shoal_corner *corners, uint64_t *count,
                                    shoal_error *err)
{
    shoal_status status = SHOAL_OK;
    uint64_t read;
    for (*count = 0; *count == 0 && !(status = read_on(list, corners, &read, err)) && read;)
        for (uint64_t i = 0; i < read; i++) {
            const bool wins_tie = key_of(corners[i]) == list->least_key && list->ties > 0;
            list->ties -= wins_tie;
            if (wins_tie || key_of(corners[i]) > list->least_key) corners[(*count)++] = corners[i];
        }
    return status;
}

void shoal_corner_list_close(shoal_corner_list *list)
{
    if (*list->path.text && list->file >= 0) close(list->file);
    *list->path.text = '\0';
}
