/* The names of the running kernel's functions. */
#ifndef SYMPROF_OUTSIDE_KERNEL_SYMBOLS_H
#define SYMPROF_OUTSIDE_KERNEL_SYMBOLS_H

#include "profile/profile.h"

/* Starts zeroed. */
struct kernel_symbols {
    ARRAY(struct kernel_symbol) all; /* by address */
    ARRAY(char) names;
};

/* Fails, and says what is needed, if the addresses are hidden. */
bool kernel_symbols_read(struct kernel_symbols *symbols, struct error *error);

/* The location of the function at the address. It has no address itself, since a profile is passed
 * around, and where the kernel lies is a secret. Use it with one profile only. */
uint32_t kernel_location(struct kernel_symbols *symbols, struct profile *profile, uint64_t address);

void kernel_symbols_release(struct kernel_symbols *symbols);

#endif
