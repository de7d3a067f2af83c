/* Requests to stop: USR1, USR2, TERM and INT. They are blocked and polled rather than handled, because
 * OpenCL compilers replace signal handlers. */
#ifndef SHOAL_SIGNALS_H
#define SHOAL_SIGNALS_H

#include <stdbool.h>

/* Call it first of all, so that every thread inherits the mask. */
void shoal_signals_block(void);
/* Local. Whether a request has come since the last call. */
bool shoal_signals_take(void);

#endif
