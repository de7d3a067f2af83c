/* Each work-item takes STRETCH values in a row. Past the end its stretch is empty. */
#ifndef SHOAL_STRETCH_CL
#define SHOAL_STRETCH_CL

static inline ulong stretch_begin(void)
{
    return get_global_id(0) * (ulong)STRETCH;
}

static inline ulong stretch_end(ulong count)
{
    return min(count, stretch_begin() + STRETCH);
}

#endif
