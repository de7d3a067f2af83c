/* How a function says that it failed, and why. */
#ifndef SHOAL_ERROR_H
#define SHOAL_ERROR_H

/* The values are the program's exit codes. */
typedef enum {
    SHOAL_OK = 0,
    SHOAL_ESYSTEM = 1, /* a device, an allocation or a write failed */
    SHOAL_EINPUT = 2,  /* bad usage, bad input or a refused overwrite */
    SHOAL_STOPPED = 75 /* stopped at a checkpoint: run it again */
} shoal_status;

/* Names the file, the place in it, the cause and the remedy. Long enough for a compiler's log. */
typedef struct {
    char message[8192];
} shoal_error;

__attribute__((format(printf, 2, 3))) void shoal_error_set(shoal_error *err, const char *format, ...);
__attribute__((format(printf, 2, 3))) void shoal_error_append(shoal_error *err, const char *format, ...);
/* Puts "CONTEXT: " before the message. */
__attribute__((format(printf, 2, 3))) void shoal_error_prefix(shoal_error *err, const char *format, ...);

/* Fills err and yields status. A macro, so that static analysis sees which status it yields. */
#define SHOAL_FAIL(err, status, ...) (shoal_error_set(err, __VA_ARGS__), (shoal_status)(status))
#define SHOAL_NO_MEMORY(err, what) SHOAL_FAIL(err, SHOAL_ESYSTEM, "out of host memory for %s", what)

#endif
