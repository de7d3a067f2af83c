/* Small arithmetic that every layer needs. */
#ifndef SHOAL_NUMBERS_H
#define SHOAL_NUMBERS_H

#include <stdint.h>

#define SHOAL_LEN(array) (sizeof(array) / sizeof((array)[0]))

typedef struct {
    uint64_t first, count;
} shoal_range;

static inline uint64_t shoal_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t shoal_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t shoal_divide_up(uint64_t total, uint64_t part)
{
    return total / part + (total % part != 0);
}

/* If they share nothing, it is an empty range at one end of the second. */
static inline shoal_range shoal_overlap(shoal_range one, shoal_range within)
{
    const uint64_t limit = within.first + within.count;
    const uint64_t first = shoal_min(shoal_max(one.first, within.first), limit);
    return (shoal_range){first, shoal_max(shoal_min(one.first + one.count, limit), first) - first};
}

#endif
