/* Who was running: a thread's id, name and labels, as one store knows them. */
#ifndef SAMPLER_THREADS_CONTEXT_H
#define SAMPLER_THREADS_CONTEXT_H

#include "store/recording.h"
#include "threads/thread.h"
#include "waits/labels.h"

/* Starts zeroed. */
struct stored_context {
    unsigned serial; /* of the store */
    unsigned version;
    uint32_t offset;
    uint32_t tid; /* 0 if the store has named too many threads */
    char name[LIVE_NAME_SIZE];
};

static inline bool context_is_current(const struct stored_context *context,
                                      const struct thread *thread,
                                      const struct recording *recording)
{
    return context->offset && context->serial == recording->serial &&
           context->version == atomic_load_explicit(&thread->context_version, memory_order_relaxed);
}

/* Takes the thread's name, as just read from the kernel. */
void context_set_name(struct stored_context *context, const char name[LIVE_NAME_SIZE]);

/* Inside the recording, for a claimed thread: makes `offset` current, or 0 if there is no room. */
void context_store(struct stored_context *context, const struct thread *thread,
                   struct recording *recording);

/* Inside the recording: the context at `offset` with more labels, apart from any whose key it has
 * already. Returns its offset, or 0. */
uint32_t context_store_with(uint32_t offset, const struct wait_labels *labels,
                            struct recording *recording);

/* Inside the recording: stores a context of another process's store, without its tid. Returns
 * the offset. */
uint32_t context_store_copy(const struct live_context *context, struct recording *recording);

#endif
