/* Which of a node's devices a rank takes. No OpenCL here, so the rule can be tested on any list. */
#ifndef SHOAL_CHOICE_H
#define SHOAL_CHOICE_H

#include "core/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SHOAL_MOST_DEVICES = 32 };

typedef struct {
    char name[128], platform_name[64];
    int platform;
    bool is_gpu, is_available, has_doubles, can_limit_registers;
    unsigned compute_units;
    unsigned double_lanes; /* the width of the vectors that hot kernels should use */
    uint64_t memory, largest_buffer;
    unsigned char uuid[16]; /* all zeros where the driver gives none */
} shoal_device_traits;

typedef struct {
    enum { SHOAL_WANT_BEST, SHOAL_WANT_GPU, SHOAL_WANT_CPU, SHOAL_WANT_INDEX } kind;
    size_t index;
    bool doubles;
    uint64_t memory; /* this rank's budget in bytes, or 0 for its share of the device */
} shoal_device_wish;

/* Plain data, so that ranks can send it to each other. */
typedef struct {
    size_t count, chosen;
    shoal_device_traits devices[SHOAL_MOST_DEVICES];
} shoal_device_list;

/* Local. Sets list->chosen: the node's ranks take the suitable devices of one platform in turn. */
shoal_status shoal_device_choose(shoal_device_list *list, const shoal_device_wish *wish, int node_rank,
                                 shoal_error *err);
/* Local. Why a device other than the chosen one was not taken. */
const char *shoal_device_why_not(const shoal_device_list *list, const shoal_device_wish *wish, size_t index);

#endif
