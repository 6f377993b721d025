/* interpose/ is every wrapper of a libc function. Each is as signal-safe as what it wraps, and only
 * passes the call on while the library sleeps.
 *
 * Programs call one function under several names, and headers rename some to suit the build. So a
 * wrapper is defined under a C name of its own, and given its symbol explicitly. */
#ifndef SAMPLER_INTERPOSE_WRAPPER_H
#define SAMPLER_INTERPOSE_WRAPPER_H

#include "base/next.h"
#include "control/library.h"

#include <errno.h>

/* Begins the definition of the wrapper of `symbol`, in which REAL(symbol) is what it wraps. */
#define WRAPPER(type, symbol, parameters)                        \
    EXPORT type wrapper_of_##symbol parameters __asm__(#symbol); \
    DECLARE_NEXT(symbol);                                        \
    type wrapper_of_##symbol parameters

#define REAL(symbol) ((__typeof__(&wrapper_of_##symbol))next_function(&next_##symbol))

#define LIST(...) __VA_ARGS__

/* Whether glibc has a second form, for a 64-bit time_t, of each function that takes a time. */
#if defined(__GLIBC__) && __SIZEOF_LONG__ == 4 && __GLIBC_MINOR__ >= 34
#define HAS_TIME64_FORMS
#endif

/* Whether the host sees a translation of its signals' state. */
static inline bool signals_are_translated(void)
{
    return library_is_awake() && stand_in_signal();
}

#endif
