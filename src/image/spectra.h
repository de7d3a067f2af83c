/* Large filters by way of Fourier transforms: the host's side of kernels/image/spectra.cl. */
#ifndef SHOAL_IMAGE_SPECTRA_H
#define SHOAL_IMAGE_SPECTRA_H

#include "image/band.h"

typedef struct {
    const shoal_stage *stage;
    shoal_spectra_plan plan;
    uint64_t items;
    shoal_program *program;
    shoal_buffer *roots, *filters, *scratch;
    shoal_buffer *estimates; /* of one layer of a tile, as floats */
} shoal_spectra;

/* Local. Whether they are faster than direct sums. Tiles and budgets have no say, so they change no bit. */
bool shoal_spectra_suit(const shoal_device *device, const shoal_stage *stage);
/* Local. */
uint64_t shoal_spectra_bytes(const shoal_device *device, const shoal_stage *stage, uint64_t tile_rows);

/* Collective, but leaves it to the caller to agree on the status. Close them whatever this returns. */
shoal_status shoal_spectra_open(shoal_device *device, const shoal_stage *stage, const shoal_picture *from,
                                uint64_t tile_rows, shoal_spectra *spectra, shoal_error *err);
void shoal_spectra_close(shoal_spectra *spectra);
/* Local, and does not wait. */
shoal_status shoal_spectra_estimate(const shoal_spectra *spectra, shoal_band from, shoal_band to, int layer,
                                    shoal_error *err);

#endif
