/* The entry points of libunwind, which is loaded only when it is chosen. */
#ifndef SAMPLER_SIGSAFE_WALK_LIBUNWIND_H
#define SAMPLER_SIGSAFE_WALK_LIBUNWIND_H

#include <stdint.h>

struct libunwind {
    int (*init_local2)(void *cursor, void *context, int flags);
    int (*step)(void *cursor);
    int (*get_reg)(void *cursor, int number, uintptr_t *value);
};

extern struct libunwind libunwind;

#endif
