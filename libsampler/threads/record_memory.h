/* Memory for the threads' records and spare stacks. It is cut from a few large mappings, since the
 * kernel's limit on mappings is also the host's limit on threads. */
#ifndef SAMPLER_THREADS_RECORD_MEMORY_H
#define SAMPLER_THREADS_RECORD_MEMORY_H

#include "threads/thread.h"

/* For a thread whose own stack has that size, or 0 if that is not known. */
uint32_t alternate_stack_size_for(size_t stack_size);

/* Returns a zeroed record with `alternate_stack_size` set, or NULL. */
struct thread *map_thread_record(uint32_t alternate_stack_size);

#endif
