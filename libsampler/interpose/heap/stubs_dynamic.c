/* For a program that has libsampler_heap.a and a shared C library: the allocator's own names, to
 * which every library then binds. They are weak, since the program may define its own operators. */
#include "interpose/heap/stubs.h"

#include <malloc.h>

#define WEAK_STUB(symbol) STUB(".weak", #symbol, symbol)

EACH_ENTRY(WEAK_STUB)

/* In a static program there would be no allocator behind them. These make that an error at link
 * time: it needs libsampler_heap_wrap.a. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
extern char _DYNAMIC[];
__attribute__((used)) static void *const needs_dynamic_program[] = {_DYNAMIC, malloc_usable_size};
