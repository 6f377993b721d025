/* The walker that asks libunwind, which is loaded only when it is chosen. That library takes locks,
 * so this choice can hang a host. It walks the calling thread alone. */
#ifndef SAMPLER_UNWIND_WALK_LIBUNWIND_H
#define SAMPLER_UNWIND_WALK_LIBUNWIND_H

#include "unwind/walk.h"

struct libunwind {
    int (*init_local2)(void *cursor, void *context, int flags);
    int (*step)(void *cursor);
    int (*get_reg)(void *cursor, int number, uintptr_t *value);
    uintptr_t iterate_start; /* dl_iterate_phdr, which takes the lock that libunwind needs */
    uintptr_t iterate_size;
};

/* Not for signal context. Returns NULL, or why the library cannot be used. */
const char *libunwind_load(struct libunwind *libunwind);

enum walk_end walk_by_libunwind(struct walk *walk, const struct libunwind *libunwind,
                                const ucontext_t *context);

/* Keeps the cfi walker's stack where libunwind could deadlock, or misses the root and may have
 * false frames. The walk needs TRACE_CAPACITY frames. */
enum walk_end walk_by_libunwind_or_cfi(struct walk *walk, const struct libunwind *libunwind,
                                       const ucontext_t *context);

#endif
