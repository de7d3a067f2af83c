#include "run/signals.h"

#include <signal.h>
#include <stddef.h>

static sigset_t stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    sigaddset(&signals, SIGUSR2);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    return signals;
}

void shoal_signals_block(void)
{
    sigset_t signals = stop_signals();
    /* A file size limit, or a reader of our progress that has gone, then fails a write and ends nothing. */
    sigaddset(&signals, SIGXFSZ);
    sigaddset(&signals, SIGPIPE);
    sigprocmask(SIG_BLOCK, &signals, NULL);
}

bool shoal_signals_take(void)
{
    const sigset_t signals = stop_signals();
    return sigtimedwait(&signals, NULL, &(struct timespec){0}) > 0;
}
