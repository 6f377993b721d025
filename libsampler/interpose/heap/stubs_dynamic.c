/* For a program that has libsampler_heap.a and a shared C library: the allocator's own names, to
 * which every library then binds. They are weak, since the program may define some itself.
 *
 * C++'s operators are left to call malloc. Stubs would keep a static C++ library's own out of the
 * link, and only those can throw. */
#include "interpose/heap/stubs.h"

#include <malloc.h>

#define WEAK_STUB(symbol) STUB(".weak", #symbol, symbol)

EACH_C_FUNCTION(WEAK_STUB)

/* In a static program there would be no allocator behind them. These make that an error at link
 * time: it needs libsampler_heap_fully_static.a. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
extern char _DYNAMIC[];
__attribute__((used)) static void *const needs_dynamic_program[] = {_DYNAMIC, malloc_usable_size};

/* A static PIE has _DYNAMIC too. This inner name then clashes with that of the allocator, which
 * malloc_usable_size has brought in. */
#ifdef __GLIBC__
const char needs_heap_wrap_flags __asm__("__malloc_usable_size") = 0;
#else
const char needs_heap_wrap_flags __asm__("__libc_malloc_impl") = 0;
#endif
