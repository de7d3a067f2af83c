#ifndef TUNE_H
#define TUNE_H
#include <stdlib.h>
static inline float T(const char *name, double usual)
{
    const char *t = getenv(name);
    return (float)(t ? strtod(t, NULL) : usual);
}
#endif
