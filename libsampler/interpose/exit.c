/* The calls that end a process without its exit handlers. */
#include "interpose/leaving.h"
#include "interpose/wrapper.h"

#define WRAP_EXIT(symbol)               \
    WRAPPER(void, symbol, (int status)) \
    {                                   \
        before_exit();                  \
        REAL(symbol)(status);           \
    }

WRAP_EXIT(_exit)
WRAP_EXIT(_Exit)

/* Only the child returns from it, unless it fails. */
WRAPPER(int, daemon, (int keeps_folder, int keeps_descriptors))
{
    before_daemon();

    int result = REAL(daemon)(keeps_folder, keeps_descriptors);
    after_staying();
    return result;
}
