/* HEAPPROFILE takes a prefix, and the profile is PREFIX.heap.prof. */
#ifndef SYMPROF_INPUT_HEAP_PREFIX_H
#define SYMPROF_INPUT_HEAP_PREFIX_H

/* That profile's name, or NULL if there is none with this prefix. */
const char *find_heap_profile(const char *prefix);

/* The same, but `name` if it is a profile itself or no such prefix. */
const char *resolve_heap_prefix(const char *name);

#endif
