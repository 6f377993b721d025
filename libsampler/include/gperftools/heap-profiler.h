/* libsampler's heap profiler, with the functions of gperftools'. Link with -lsampler_heap.
 *
 * Every function may be called from any thread, but not from a signal handler. */
#ifndef SAMPLER_GPERFTOOLS_HEAP_PROFILER_H
#define SAMPLER_GPERFTOOLS_HEAP_PROFILER_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Starts recording into PREFIX.heap.prof, with numbered dumps named PREFIX.0001.heap and so on.
 * Blocks that were allocated earlier are not counted. Does nothing if a heap profile is running. */
void HeapProfilerStart(const char *prefix);

/* 1 or 0, however the profile was started. */
int IsHeapProfilerRunning(void);

/* Writes PREFIX.heap.prof, but no numbered dump, and stops. */
void HeapProfilerStop(void);

/* Writes the next numbered dump. `reason` is kept in it. Does nothing if no profile is running. */
void HeapProfilerDump(const char *reason);

/* What a dump would hold, as a string that the caller must free. It is empty if no profile is
 * running, and NULL without memory. */
char *GetHeapProfile(void);

#ifdef __cplusplus
}
#endif

#endif
