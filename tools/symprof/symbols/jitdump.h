/* Reads jit-PID.dump, perf's binary log of generated code, in either byte order. */
#ifndef SYMPROF_SYMBOLS_JITDUMP_H
#define SYMPROF_SYMBOLS_JITDUMP_H

#include "symbols/jit_code.h"

/* Leaves out code made after `end_ns` on CLOCK_MONOTONIC, which may reuse the addresses of code
 * that was sampled. A cut last record is no error, since the process may have been killed. */
bool jitdump_read(struct jit_code *code, const uint8_t *bytes, size_t size, uint64_t end_ns,
                  struct error *error);

/* The source line of an address in a block that was read from the dump at `bytes`, or 0. */
uint32_t jitdump_find_line(const uint8_t *bytes, const struct jit_block *block, uint64_t address,
                           struct jit_text *file);

#endif
