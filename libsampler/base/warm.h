/* Between two samples the host pushes the handler's code and data out of every cache, and a chain
 * of misses is nearly all that a sample costs. So the code is kept together, and whatever will be
 * needed is asked for early, when the misses can overlap. */
#ifndef SAMPLER_BASE_WARM_H
#define SAMPLER_BASE_WARM_H

#include <stddef.h>

/* The code that every sample runs, and the code that a miss in the rule cache adds. */
#define SAMPLE_PATH __attribute__((section("sampler_sample_path")))
#define MISS_PATH __attribute__((section("sampler_miss_path")))

/* Small data that every sample reads. It lies next to the GOT, whose page is needed anyway. */
#define SAMPLE_DATA __attribute__((section(".data")))

/* Kept out of both, and out of the way of their branches. */
#define RARE_PATH __attribute__((cold, noinline))

/* For declarations of data, which the handler can then reach without a load from the GOT. */
#define HIDDEN __attribute__((visibility("hidden")))

#define ALWAYS_INLINE __attribute__((always_inline)) inline

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
HIDDEN extern const char __start_sampler_sample_path[], __stop_sampler_sample_path[],
    __start_sampler_miss_path[], __stop_sampler_miss_path[];
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

enum { CACHE_LINE = 64 };

/* Any address will do: a prefetch never faults. */
static ALWAYS_INLINE void warm(const void *start, size_t size)
{
    for (size_t offset = 0; offset < size; offset += CACHE_LINE)
        __builtin_prefetch((const char *)start + offset);
}

#define WARM_CODE(section) warm(__start_##section, (size_t)(__stop_##section - __start_##section))

#endif
