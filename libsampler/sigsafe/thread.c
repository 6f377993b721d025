#include "sigsafe/thread.h"

#include "format/text.h"

/* Beyond this, samples carry no tid, or a host that churns threads would fill the store. */
enum { MAX_NAMED_THREADS = 4096 };

struct thread_slot thread_slots[MAX_THREADS];
atomic_uint thread_slots_used;
__thread struct sampled_thread *current_thread SIGNAL_SAFE_TLS;

static size_t put_string(char *text, size_t length, const char *string, size_t capacity)
{
    struct text copy = text_in(text + length, capacity);

    text_add(&copy, string);
    return length + copy.length + 1;
}

static uint32_t store_context(const struct sampled_thread *thread)
{
    const struct thread_sampling *sampling = &thread->sampling;
    struct {
        _Alignas(8) uint32_t tid;
        char text[LIVE_NAME_SIZE + sizeof thread->labels + LIVE_ALIGNMENT];
    } key;
    size_t length = put_string(key.text, 0, sampling->name, sizeof sampling->name);

    key.tid = (uint32_t)sampling->stored_tid;
    for (size_t i = 0; i < thread->is.label_count; i++) {
        const struct label *label = &thread->labels[i];

        if (label->value[0]) {
            length = put_string(key.text, length, label->key, sizeof label->key);
            length = put_string(key.text, length, label->value, sizeof label->value);
        }
    }
    __builtin_memset(key.text + length, 0, LIVE_ALIGNMENT);

    struct store_key context = store_key_of(LIVE_CONTEXT, length, &key, sizeof key.tid + length);
    return store_intern(&sampling->recording->store, &context);
}

void thread_update_context(struct sampled_thread *thread, const char name[LIVE_NAME_SIZE])
{
    struct thread_sampling *sampling = &thread->sampling;
    bool is_renamed = false;

    if (!sampling->name[0] && !sampling->context &&
        sampling->recording->threads_named++ < MAX_NAMED_THREADS)
        sampling->stored_tid = thread->is.tid;
    for (size_t i = 0; i < LIVE_NAME_SIZE - 1; i++) {
        is_renamed |= sampling->name[i] != name[i];
        sampling->name[i] = name[i];
    }
    if (is_renamed || !sampling->context)
        thread->is.context_is_stale = true;

    /* A sample that falls in the middle of a change keeps the labels from before it. */
    if (!thread->is.labels_are_changing && atomic_exchange(&thread->is.context_is_stale, false))
        sampling->context = store_context(thread);
}
