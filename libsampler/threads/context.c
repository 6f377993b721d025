#include "threads/context.h"

#include "base/text.h"

/* Beyond this, samples carry no tid, or a host that churns threads would fill the store. */
enum { MAX_NAMED_THREADS = 4096 };

void context_set_name(struct stored_context *context, const char name[LIVE_NAME_SIZE])
{
    for (size_t i = 0; i < LIVE_NAME_SIZE - 1; i++) {
        if (context->name[i] != name[i])
            context->offset = 0;
        context->name[i] = name[i];
    }
}

static size_t put_string(char *text, size_t length, const char *string, size_t capacity)
{
    return length + text_copy(text + length, capacity, string).length + 1;
}

void context_store(struct stored_context *context, const struct thread *thread,
                   struct recording *recording)
{
    struct {
        _Alignas(8) uint32_t tid;
        char text[LIVE_NAME_SIZE + sizeof thread->labels + LIVE_ALIGNMENT];
    } key;
    size_t length = put_string(key.text, 0, context->name, sizeof context->name);
    unsigned version = thread->context_version;
    bool is_changing = thread->labels_are_changing;

    if (context->serial != recording->serial) {
        context->serial = recording->serial;
        context->offset = 0;
        context->tid = recording->threads_named++ < MAX_NAMED_THREADS ? (uint32_t)thread->tid : 0;
    }
    /* A sample that falls in the middle of a change keeps the labels from before it. */
    if (is_changing && context->offset)
        return;
    for (size_t i = 0; !is_changing && i < thread->label_count; i++) {
        const struct label *label = &thread->labels[i];

        if (label->value[0]) {
            length = put_string(key.text, length, label->key, sizeof label->key);
            length = put_string(key.text, length, label->value, sizeof label->value);
        }
    }
    key.tid = context->tid;
    __builtin_memset(key.text + length, 0, LIVE_ALIGNMENT);

    struct store_key stored = store_key_of(LIVE_CONTEXT, length, &key, sizeof key.tid + length);
    context->offset = store_intern(&recording->store, &stored);
    context->version = version;
}
