/* Takes a name out of the shared library's exports, so that what is loaded or looked up later binds
 * as it would without us.
 *
 * A wrapper of something that the program lacks can do harm by its mere presence. A C program's
 * plugin would get our operator new in place of its own, and with its own delete inlined. */
#ifndef SAMPLER_INTERPOSE_HEAP_WITHDRAWAL_H
#define SAMPLER_INTERPOSE_HEAP_WITHDRAWAL_H

#include <stddef.h>

/* Those of the names that no loaded module uses. All of them contain `common`. The archives
 * lack this function. */
__attribute__((weak, visibility("hidden"))) void withdraw_unused(const char *const *names,
                                                                 size_t count, const char *common);

#endif
