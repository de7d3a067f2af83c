#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void shoal_error_set(shoal_error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
}

void shoal_error_append(shoal_error *err, const char *format, ...)
{
    const size_t used = strlen(err->message);
    va_list args;
    va_start(args, format);
    vsnprintf(err->message + used, sizeof err->message - used, format, args);
    va_end(args);
}

void shoal_error_prefix(shoal_error *err, const char *format, ...)
{
    const shoal_error cause = *err;
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    shoal_error_append(err, ": %s", cause.message);
}
