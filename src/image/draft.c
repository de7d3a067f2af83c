#include "image/draft.h"

#include "io/image_file.h"
#include "mpi/exchange.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static uint64_t plain_offset(const shoal_picture_layout *layout, uint64_t row)
{
    return layout->head_bytes + row * shoal_picture_row_bytes(&layout->shape);
}

static shoal_status create_picture(const shoal_draft *draft, shoal_error *err)
{
    const shoal_picture_layout *layout = &draft->plan->layout;
    const char *path = draft->path.text;
    unlink(path); /* the ranks of a killed job may still hold it open */
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0) return shoal_file_fail_to_write(path, err);
    close(file);
    return layout->is_plain ? shoal_file_reserve(path, plain_offset(layout, draft->plan->rows), err)
                            : SHOAL_OK;
}

static shoal_status open_picture(shoal_draft *draft, uint64_t rows, shoal_error *err)
{
    const shoal_picture_layout *layout = &draft->plan->layout;
    const shoal_piece_note *notes = draft->notes.items;
    draft->end = plain_offset(layout, layout->is_plain ? rows : 0);
    for (size_t i = 0; i < draft->notes.count / sizeof *notes; i++) draft->end += notes[i].size;
    shoal_team_broadcast(draft->team, &draft->end, sizeof draft->end);
    draft->file = open(draft->path.text, O_RDWR | O_CLOEXEC);
    if (draft->file < 0) return shoal_file_fail_to_write(draft->path.text, err);
    if (rows == 0 || lseek(draft->file, 0, SEEK_END) >= (off_t)draft->end) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "%s is shorter than its checkpoint says", draft->path.text);
}

shoal_status shoal_draft_open(const shoal_team *team, const shoal_image_plan *plan, const char *path,
                              uint64_t rows, shoal_draft *draft, shoal_error *err)
{
    *draft = (shoal_draft){draft->notes, team, plan, shoal_path_format("%s", path), .file = -1};
    if (plan->target != SHOAL_TO_PICTURE) {
        const shoal_shape shape = shoal_image_array_shape(&plan->stages[plan->output].shape);
        return shoal_array_file_draft(team, path, &shape, rows > 0, &draft->array, err);
    }
    const shoal_status status =
        shoal_team_agree(team, team->rank == 0 && rows == 0 ? create_picture(draft, err) : SHOAL_OK, err);
    return status ? status : shoal_team_agree(team, open_picture(draft, rows, err), err);
}

/* The disk then works while we do, and the last sync finds little left. */
static void start_writing_out(const shoal_draft *draft, uint64_t offset, uint64_t size)
{
    if (size > 0) sync_file_range(draft->file, (off_t)offset, (off_t)size, SYNC_FILE_RANGE_WRITE);
}

shoal_status shoal_draft_put(shoal_draft *draft, shoal_range rows, const void *samples, shoal_error *err)
{
    const shoal_picture_layout *layout = &draft->plan->layout;
    if (rows.count == 0) return SHOAL_OK;
    if (draft->array) {
        shoal_slab slab = shoal_shape_whole(shoal_array_file_shape(draft->array));
        slab.along[0] = rows;
        return shoal_array_file_write(draft->array, slab, samples, err);
    }
    if (!layout->is_plain) return shoal_pieces_encode(layout, rows, samples, &draft->pieces, err);
    const uint64_t offset = plain_offset(layout, rows.first),
                   size = rows.count * shoal_picture_row_bytes(&layout->shape);
    if (!shoal_file_write_at(draft->file, offset, size, samples))
        return shoal_file_fail_to_write(draft->path.text, err);
    start_writing_out(draft, offset, size);
    return SHOAL_OK;
}

shoal_status shoal_draft_commit(shoal_draft *draft, shoal_error *err)
{
    const shoal_team *team = draft->team;
    shoal_pieces *pieces = &draft->pieces;
    if (draft->array || draft->plan->layout.is_plain) return SHOAL_OK;
    const uint64_t offset = draft->end + shoal_team_place(team, pieces->total_bytes).first;
    draft->end += shoal_team_sum(team, pieces->total_bytes);
    shoal_status status = shoal_pieces_write(pieces, draft->file, offset)
                              ? SHOAL_OK
                              : shoal_file_fail_to_write(draft->path.text, err);
    start_writing_out(draft, offset, pieces->total_bytes);
    if (!(status = shoal_team_agree(team, status, err)))
        status = shoal_team_collect(team, pieces->notes, pieces->count * sizeof *pieces->notes, &draft->notes,
                                    err);
    shoal_pieces_free(pieces);
    return status;
}

shoal_status shoal_draft_sync(const shoal_draft *draft, shoal_error *err)
{
    const shoal_status status = draft->array ? shoal_array_file_sync(draft->array, err)
                                : fdatasync(draft->file) == 0
                                    ? SHOAL_OK
                                    : shoal_file_fail_to_write(draft->path.text, err);
    return shoal_team_agree(draft->team, status, err);
}

shoal_status shoal_draft_seal(const shoal_draft *draft, shoal_error *err)
{
    const shoal_picture_layout *layout = &draft->plan->layout;
    shoal_status status = draft->team->size > 1 ? shoal_draft_sync(draft, err) : SHOAL_OK;
    if (!status && !draft->array && draft->team->rank == 0) {
        const uint64_t end = layout->is_plain ? plain_offset(layout, draft->plan->rows) : draft->end;
        if (ftruncate(draft->file, (off_t)end) != 0 ||
            !shoal_picture_seal(layout, draft->notes.items, draft->file, end))
            status = shoal_file_fail_to_write(draft->path.text, err);
    }
    return shoal_team_agree(draft->team, status, err);
}

void shoal_draft_close(shoal_draft *draft)
{
    if (draft->team && draft->file >= 0) close(draft->file);
    shoal_array_file_close(&draft->array);
    shoal_pieces_free(&draft->pieces);
    shoal_vector_free(&draft->notes);
    draft->team = NULL;
}
