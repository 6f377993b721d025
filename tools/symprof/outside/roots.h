/* Recognises the outermost frames of stacks that unwind data does not mark. The library is told
 * where each thread begins, but from outside only the code can show it. */
#ifndef SYMPROF_OUTSIDE_ROOTS_H
#define SYMPROF_OUTSIDE_ROOTS_H

#include "outside/address_space.h"

/* These take any word. */

/* Whether a thread that returns there exits, as in the code that follows clone. */
bool ends_thread(const struct address_space *space, uint64_t return_address);

/* Whether it is in the first instructions of the loader, or of a static program. */
bool is_entry_code(const struct address_space *space, uint64_t address);

bool is_go_code(const struct address_space *space, uint64_t address);

/* The same as ends_thread, or it is where Go's scheduler has left a goroutine. The frames beyond
 * that are the goroutine's, which may be running elsewhere by now. */
bool ends_go_stack(const struct address_space *space, uint64_t return_address);

/* Whether it is the address that Go makes up for the first function of a goroutine to return to. */
bool ends_goroutine(const struct address_space *space, uint64_t return_address);

#endif
