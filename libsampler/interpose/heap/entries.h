/* Every function of an allocator that is wrapped. */
#ifndef SAMPLER_INTERPOSE_HEAP_ENTRIES_H
#define SAMPLER_INTERPOSE_HEAP_ENTRIES_H

#include <features.h>

/* clang-format off */

/* Those that every C library has. A static program has only these wrapped, and the next. */
#define EACH_USUAL_FUNCTION(X) \
    X(malloc) X(free) X(calloc) X(realloc) X(reallocarray) \
    X(posix_memalign) X(aligned_alloc) X(memalign) X(valloc)

#if defined(__GLIBC__)
#define EACH_MAPPING_FUNCTION(X) X(mmap) X(mmap64) X(munmap) X(mremap)
#else
#define EACH_MAPPING_FUNCTION(X) X(mmap) X(munmap) X(mremap)
#endif

#define EACH_RARE_FUNCTION(X) X(pvalloc) X(cfree) X(free_sized) X(free_aligned_sized) X(nallocx)

#define EACH_JEMALLOC_FUNCTION(X) X(mallocx) X(rallocx) X(xallocx) X(sallocx) X(dallocx) X(sdallocx)

/* C++'s operators, whose names have a letter for size_t. */
#define OPERATORS_NEW(X, s) \
    X(_Znw##s) X(_Znw##s##RKSt9nothrow_t) \
    X(_Zna##s) X(_Zna##s##RKSt9nothrow_t) \
    X(_Znw##s##St11align_val_t) X(_Znw##s##St11align_val_tRKSt9nothrow_t) \
    X(_Zna##s##St11align_val_t) X(_Zna##s##St11align_val_tRKSt9nothrow_t)
#define OPERATORS_DELETE(X, s) \
    X(_ZdlPv) X(_ZdlPvRKSt9nothrow_t) X(_ZdlPv##s) X(_ZdlPv##s##St11align_val_t) \
    X(_ZdaPv) X(_ZdaPvRKSt9nothrow_t) X(_ZdaPv##s) X(_ZdaPv##s##St11align_val_t) \
    X(_ZdlPvSt11align_val_t) X(_ZdlPvSt11align_val_tRKSt9nothrow_t) \
    X(_ZdaPvSt11align_val_t) X(_ZdaPvSt11align_val_tRKSt9nothrow_t)

#if __SIZEOF_SIZE_T__ == 8
#define EACH_OF(operators, X) operators(X, m)
#define SIZE_LETTER "m"
#else
#define EACH_OF(operators, X) operators(X, j)
#define SIZE_LETTER "j"
#endif

#define EACH_OPERATOR(X) EACH_OF(OPERATORS_NEW, X) EACH_OF(OPERATORS_DELETE, X)

#define EACH_C_FUNCTION(X) \
    EACH_USUAL_FUNCTION(X) EACH_MAPPING_FUNCTION(X) EACH_RARE_FUNCTION(X) EACH_JEMALLOC_FUNCTION(X)

#define EACH_ENTRY(X) EACH_C_FUNCTION(X) EACH_OPERATOR(X)

/* clang-format on */

#define ENTRY_NUMBER(name) ENTRY_##name,

enum entry_number { EACH_ENTRY(ENTRY_NUMBER) ENTRIES };

#endif
