#include "litter.h"

#include "base/arch/arch.h"

#include <stddef.h>

enum { KEPT = 61, NEAR_WORDS = 96, FAR_WORDS = 8192, STEPS_BETWEEN_FAR = 256 };

static uintptr_t addresses[KEPT];
static size_t address_count, steps;

void litter_collect(uintptr_t return_address)
{
    for (size_t i = 0; i < address_count && i < KEPT; i++) {
        if (addresses[i] == return_address)
            return;
    }
    addresses[address_count++ % KEPT] = return_address;
}

void litter_below(uintptr_t sp)
{
    uintptr_t *top = (uintptr_t *)((sp - ARCH_RED_ZONE) & -(2 * sizeof sp));
    size_t count = address_count < KEPT ? address_count : KEPT;
    size_t words = steps++ % STEPS_BETWEEN_FAR ? NEAR_WORDS : FAR_WORDS;

    for (size_t i = 1; count && i <= words; i++) {
        uintptr_t *word = top - i;

        /* By turns, every word is a return address, or every other one links to the next. */
        *word =
            steps / 7 % 2 && i % 2 == 0 ? (uintptr_t)(word + 2) : addresses[(i + steps) % count];
    }
}
