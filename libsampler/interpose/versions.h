/* A program binds a function in the version that was current when it was built. Where glibc has
 * kept an older behaviour, each version needs a wrapper of its own.
 *
 * WRAP_EACH_VERSION(define, symbol) calls define(id, is_old) for each. That macro defines the
 * function wrapper_of_ID, in which REAL(id) is what it wraps. */
#ifndef SAMPLER_INTERPOSE_VERSIONS_H
#define SAMPLER_INTERPOSE_VERSIONS_H

#include "interpose/wrapper.h"

#define WRAP_EACH_VERSION(define, symbol) VERSIONS_OF_##symbol(define, symbol)

#define EXPORT_AS(name, id) \
    __asm__(".globl " name "\n.type " name ", %function\n.set " name ", wrapper_of_" #id)

#define ONE_VERSION(define, symbol) \
    DECLARE_NEXT(symbol);           \
    define(symbol, false) EXPORT_AS(#symbol, symbol)

/* libsampler.map has each version, and hides the names that begin with "versioned_". */
#define EXPORT_VERSION(symbol, at, version, id)      \
    EXPORT_AS("versioned_" #symbol "_" version, id); \
    __asm__(".symver versioned_" #symbol "_" version ", " #symbol at version)

#ifdef SAMPLER_SHARED
#define OLD_AND_NEW_AT(at, define, symbol, old, new)       \
    DECLARE_NEXT_VERSION(old_##symbol, #symbol, old, new); \
    DECLARE_NEXT_VERSION(symbol, #symbol, new, old);       \
    define(old_##symbol, true) define(symbol, false)       \
        EXPORT_VERSION(symbol, "@", old, old_##symbol);    \
    EXPORT_VERSION(symbol, at, new, symbol)
#define OLD_AND_NEW(...) OLD_AND_NEW_AT("@@", __VA_ARGS__)
/* It got a third version, with no change, when libpthread and libdl became part of libc. */
#define OLD_NEW_AND_MOVED(define, symbol, old, new) \
    OLD_AND_NEW_AT("@", define, symbol, old, new);  \
    EXPORT_VERSION(symbol, "@@", "GLIBC_2.34", symbol)
#else
/* What the archive is linked into is new. */
#define OLD_AND_NEW(define, symbol, old, new)        \
    DECLARE_NEXT_VERSION(symbol, #symbol, new, old); \
    define(symbol, false) EXPORT_AS(#symbol, symbol)
#define OLD_NEW_AND_MOVED OLD_AND_NEW
#endif

#if defined(__GLIBC__) && defined(__i386__)
#define VERSIONS_OF_pthread_kill(...) OLD_AND_NEW(__VA_ARGS__, "GLIBC_2.0", "GLIBC_2.34")
#define VERSIONS_OF_posix_spawn(...) OLD_AND_NEW(__VA_ARGS__, "GLIBC_2.2", "GLIBC_2.15")
#define VERSIONS_OF_popen(...) OLD_AND_NEW(__VA_ARGS__, "GLIBC_2.0", "GLIBC_2.1")
#define VERSIONS_OF_pthread_create(...) OLD_NEW_AND_MOVED(__VA_ARGS__, "GLIBC_2.0", "GLIBC_2.1")
#else
#define VERSIONS_OF_popen ONE_VERSION
#define VERSIONS_OF_pthread_create ONE_VERSION
#if defined(__GLIBC__) && defined(__x86_64__)
#define VERSIONS_OF_pthread_kill(...) OLD_AND_NEW(__VA_ARGS__, "GLIBC_2.2.5", "GLIBC_2.34")
#define VERSIONS_OF_posix_spawn(...) OLD_AND_NEW(__VA_ARGS__, "GLIBC_2.2.5", "GLIBC_2.15")
#elif defined(__GLIBC__)
#define VERSIONS_OF_pthread_kill(...) OLD_AND_NEW(__VA_ARGS__, "GLIBC_2.17", "GLIBC_2.34")
#define VERSIONS_OF_posix_spawn ONE_VERSION
#else
#define VERSIONS_OF_pthread_kill ONE_VERSION
#define VERSIONS_OF_posix_spawn ONE_VERSION
#endif
#endif

#define VERSIONS_OF_posix_spawnp VERSIONS_OF_posix_spawn
#define VERSIONS_OF_dlopen VERSIONS_OF_pthread_create

/* Begins the definition of such a function in C. */
#define VERSION_WRAPPER(type, id, parameters) \
    type wrapper_of_##id parameters;          \
    type wrapper_of_##id parameters

#endif
