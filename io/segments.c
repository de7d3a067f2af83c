#include "io/segments.h"

#include "io/folders.h"

shoal_segments shoal_segments_in_folder(const char *folder, uint64_t step)
{
    return (shoal_segments){.folder = shoal_path_format("%s", folder), .end = step};
}

shoal_segments shoal_segments_in_result(const char *path)
{
    return (shoal_segments){.path = shoal_path_format("%s", path)};
}

shoal_segments shoal_segments_of(const char *opened, const shoal_record *record)
{
    const shoal_path folder = shoal_path_parent(opened);
    const bool is_state =
        record->step < record->steps && shoal_file_exists(shoal_partial_segment(folder.text, 0).text);
    return is_state ? shoal_segments_in_folder(folder.text, record->step) : shoal_segments_in_result(opened);
}

shoal_status shoal_segments_next(shoal_segments *segments, shoal_error *err)
{
    const bool is_chain = segments->folder.text[0];
    shoal_store_close(&segments->store);
    if (is_chain ? segments->step >= segments->end : segments->has_started) return SHOAL_OK;
    segments->has_started = true;
    if (is_chain) segments->path = shoal_partial_segment(segments->folder.text, segments->step);
    shoal_status status = shoal_record_open(segments->path.text, &segments->store, &segments->record, err);
    if (!status && is_chain &&
        (segments->record.step <= segments->step || segments->record.step > segments->end))
        status = SHOAL_FAIL(err, SHOAL_EINPUT, "it does not fit the history before it");
    segments->step = segments->record.step;
    if (!status) return SHOAL_OK;
    shoal_store_close(&segments->store);
    shoal_error_prefix(err, "%s", segments->path.text);
    return status;
}
