#include "io/record.h"

#include "core/quantity.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char format_name[] = "shoal";

typedef struct {
    const char *name;
    size_t offset, size;
} attribute;

#define ATTRIBUTE(member)                                                                                    \
    {                                                                                                        \
#member, offsetof(shoal_record, member), sizeof((shoal_record *)0)->member                           \
    }

static const attribute texts[] = {ATTRIBUTE(kind),    ATTRIBUTE(settings), ATTRIBUTE(step_name),
                                  ATTRIBUTE(command), ATTRIBUTE(device),   ATTRIBUTE(shoal_version)};
static const attribute counts[] = {ATTRIBUTE(format_version), ATTRIBUTE(step), ATTRIBUTE(steps),
                                   ATTRIBUTE(ranks)};

void shoal_record_write(shoal_store *store, const shoal_record *record)
{
    const char *bytes = (const char *)record;
    shoal_store_put_text(store, "format", format_name);
    for (size_t i = 0; i < SHOAL_LEN(texts); i++)
        shoal_store_put_text(store, texts[i].name, bytes + texts[i].offset);
    for (size_t i = 0; i < SHOAL_LEN(counts); i++)
        shoal_store_put_count(store, counts[i].name, *(const uint64_t *)(bytes + counts[i].offset));
}

shoal_status shoal_record_open(const char *path, shoal_store **store, shoal_record *record, shoal_error *err)
{
    char *bytes = (char *)record, format[16];
    *record = (shoal_record){0};
    const shoal_status status = shoal_store_open(path, store, err);
    if (status) return status;
    if (!shoal_store_get_text(*store, "format", format, sizeof format) || strcmp(format, format_name) != 0)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "it was not written by shoal, or is damaged");

    bool is_whole = true;
    for (size_t i = 0; i < SHOAL_LEN(counts); i++)
        is_whole &= shoal_store_get_count(*store, counts[i].name, (uint64_t *)(bytes + counts[i].offset));
    for (size_t i = 0; i < SHOAL_LEN(texts); i++)
        is_whole &= shoal_store_get_text(*store, texts[i].name, bytes + texts[i].offset, texts[i].size);
    if (record->format_version > SHOAL_FORMAT_VERSION)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "it has format version %" PRIu64 ", which needs a newer shoal",
                          record->format_version);
    return is_whole ? SHOAL_OK
                    : SHOAL_FAIL(err, SHOAL_EINPUT, "it is damaged: some of its attributes are missing");
}

bool shoal_settings_number(const char *settings, const char *name, double *value)
{
    char key[64];
    const int length = snprintf(key, sizeof key, "\n%s=", name);
    const char *line = strstr(settings, key);
    return line && shoal_take_real(&(const char *){line + length}, value);
}
