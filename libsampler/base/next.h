/* The functions that our wrappers pass calls on to: the C library's, or another wrapper's. */
#ifndef SAMPLER_BASE_NEXT_H
#define SAMPLER_BASE_NEXT_H

#include <stdbool.h>
#include <stddef.h>

#define EXPORT __attribute__((visibility("default")))

struct next {
    const char *name;
    /* For a function that has two behaviours in glibc: the version wanted, and the other. */
    const char *version;
    const char *other_version;
    void *_Atomic function; /* NULL until it has been looked up */
};

/* Looks it up on first use. NULL if the C library lacks it; in a static program, if static_libc.c
 * does. */
void *next_function(struct next *next);

/* Declares a struct next, and has it filled at load: wrappers are also called in signal handlers
 * and after vfork, where dlsym is not safe. */
#define DECLARE_NEXT(name) DECLARE_NEXT_VERSION(name, #name, NULL, NULL)
#define DECLARE_NEXT_VERSION(id, name, version, other_version)         \
    static struct next next_##id;                                      \
    __attribute__((constructor(101))) static void find_next_##id(void) \
    {                                                                  \
        next_function(&next_##id);                                     \
    }                                                                  \
    static struct next next_##id = {name, version, other_version, NULL}

#define NEXT(name) ((__typeof__(&(name)))next_function(&next_##name))

/* An allocator may call a wrapper before our constructors have run, and dlsym may allocate. */
#define HAS_FOUND_NEXT(name) (next_##name.function != NULL)

/* After a dlsym that failed. In place of dlerror, which takes glibc's lock on the locale: we may be
 * inside the malloc of one who holds that. */
void forget_lookup_error(void);

/* Whether this is libsampler.a, which has fewer wrappers. */
bool is_static_library(void);

/* In libsampler.a only: what a static program's C library has under another name. */
__attribute__((weak)) void *static_libc_function(const char *name);

#endif
