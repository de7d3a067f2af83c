/* What the commands that take a mesh share. */
#ifndef SHOAL_MESH_INPUT_H
#define SHOAL_MESH_INPUT_H

#include "commands/summary.h"
#include "io/partial.h"
#include "mesh/body.h"

typedef struct {
    const char *fraction;
    uint64_t frames;
    bool clock;
} shoal_film_options;

/* For a command's table, where at is the offset of its shoal_film_options. Their frames start as
 * SHOAL_NOT_GIVEN. */
#define SHOAL_FILM_OPTIONS(at)                                                                               \
    {"fraction", "F", SHOAL_OPTION_TEXT, (at) + offsetof(shoal_film_options, fraction),                      \
     "the animation at this fraction, on the scale of its keys"},                                            \
        {"frames", "N", SHOAL_OPTION_COUNT, (at) + offsetof(shoal_film_options, frames),                     \
         "or at so many, evenly from 0 to 1"},                                                               \
    {                                                                                                        \
        "clock", NULL, SHOAL_OPTION_FLAG, (at) + offsetof(shoal_film_options, clock),                        \
            "fractions are the TimeSensor's, and go through any ScalarInterpolator"                          \
    }

/* Local. */
shoal_status shoal_film_parse(const shoal_film_options *given, shoal_film *film, shoal_error *err);

/* Starts as all zeros. */
typedef struct {
    shoal_device *device;
    shoal_mesh mesh;
    shoal_body body;
    double startup_kernel_seconds; /* which the summary leaves out */
} shoal_mesh_input;

/* Collective. Reads the mesh while the device starts, prints its warnings, and puts it on the device. If the
 * film has frames, the points on both the device and the host are those of the first. With a program that is
 * to search it, the body is indexed too. Close it whatever this returns. */
shoal_status shoal_mesh_input_open(const shoal_call *call, shoal_mesh_request request, const shoal_film *film,
                                   shoal_compilation *search, shoal_mesh_input *input, shoal_error *err);
/* Local. For a command whose start-up goes on after that. */
shoal_status shoal_mesh_input_end_startup(shoal_mesh_input *input, shoal_error *err);
/* Local. */
void shoal_mesh_input_close(shoal_mesh_input *input);

/* Collective. Writes the call's output as an HDF5 result of this kind. */
shoal_status shoal_mesh_input_write_store(const shoal_call *call, const shoal_mesh_input *input,
                                          const char *kind, const char *step_name, uint64_t steps,
                                          shoal_contents contents, shoal_error *err);
/* Collective. Adds the output, the counts of the mesh and the longest times of any rank, and prints the
 * summary. */
void shoal_mesh_input_summarise(const shoal_call *call, const shoal_mesh_input *input, double compute_seconds,
                                json_object *summary);

#endif
