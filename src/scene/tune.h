#ifndef TUNE_H
#define TUNE_H
#include <stdlib.h>
#include <string.h>
__attribute__((weak)) _Thread_local char **tune_words;
static inline const char *tune_env(const char *name)
{
    size_t n = strlen(name);
    for (char **w = tune_words; w && *w; w++)
        if (!strncmp(*w, name, n) && (*w)[n] == '=') return *w + n + 1;
    return getenv(name);
}
static inline float T(const char *name, double usual)
{
    const char *t = tune_env(name);
    return (float)(t ? strtod(t, NULL) : usual);
}
#endif
