/* For a static program, whose calls the linker's --wrap sends here. */
#include "interpose/heap/stubs.h"

#define WRAP_STUB(symbol) STUB(".globl", "__wrap_" #symbol, symbol)
#define DECLARE_REAL(symbol) extern char __real_##symbol[];
#define REAL_ADDRESS(symbol) __real_##symbol,

EACH_USUAL_FUNCTION(WRAP_STUB)
EACH_MAPPING_FUNCTION(WRAP_STUB)

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
EACH_USUAL_FUNCTION(DECLARE_REAL)

void *const sampler_heap_real_functions[] = {EACH_USUAL_FUNCTION(REAL_ADDRESS)};
