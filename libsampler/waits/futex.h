/* Recognises the C library's locks by their structure, and reads who holds them. A holder is given
 * only where the C library itself waits, on memory in which every field is as such a lock has it.
 */
#ifndef SAMPLER_WAITS_FUTEX_H
#define SAMPLER_WAITS_FUTEX_H

#include "waits/wait.h"

/* For a thread that is in the futex system call. */
struct wait futex_wait_of(const struct waiter *waiter);

static inline bool futex_shows_holder(struct futex futex)
{
    return futex.type >= FUTEX_OF_MUTEX;
}

/* The tid that holds it now, or 0. */
int futex_holder(struct futex futex, struct memory_source *memory);

/* Where the lock begins that the word is a part of. */
uintptr_t futex_object(struct futex futex);

/* Whether the thread holds it while others wait. `word_is` compares a word of its memory. */
bool futex_is_held_by(struct futex futex, int tid, bool (*word_is)(uintptr_t word, uint32_t value));

#endif
