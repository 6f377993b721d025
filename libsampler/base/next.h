/* The functions that our wrappers pass calls on to: the C library's, or another wrapper's. */
#ifndef SAMPLER_BASE_NEXT_H
#define SAMPLER_BASE_NEXT_H

#include <stdbool.h>

#define EXPORT __attribute__((visibility("default")))

/* Looks `name` up on first use. NULL only in a static program, for what static_libc.c lacks. */
void *next_function(void *_Atomic *cache, const char *name);

/* Declares a function's place in the cache, and has it filled at load: wrappers are also called in
 * signal handlers and after vfork, where dlsym is not safe. */
#define DECLARE_NEXT(name)                                               \
    static void *_Atomic next_##name;                                    \
    __attribute__((constructor(101))) static void find_next_##name(void) \
    {                                                                    \
        next_function(&next_##name, #name);                              \
    }                                                                    \
    static void *_Atomic next_##name

#define NEXT(name) ((__typeof__(&(name)))next_function(&next_##name, #name))

/* Whether this is libsampler.a, which has fewer wrappers. */
bool is_static_library(void);

/* In libsampler.a only: what a static program's C library has under another name. */
__attribute__((weak)) void *static_libc_function(const char *name);

#endif
