/* Reads perf-PID.map: lines of "START SIZE name", with the numbers in hex. */
#ifndef SYMPROF_SYMBOLS_PERF_MAP_H
#define SYMPROF_SYMBOLS_PERF_MAP_H

#include "symbols/jit_code.h"

/* Skips other lines, since names can hold newlines, but fails if there are only such lines. */
bool perf_map_read(struct jit_code *code, const uint8_t *bytes, size_t size, struct error *error);

#endif
