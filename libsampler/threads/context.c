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

struct context_key {
    _Alignas(8) uint32_t tid;
    char text[LIVE_NAME_SIZE + sizeof(struct label) * PROFILER_MAX_LABELS + WAIT_LABELS_SIZE +
              LIVE_ALIGNMENT];
};

static uint32_t intern_key(struct context_key *key, size_t length, struct recording *recording)
{
    __builtin_memset(key->text + length, 0, LIVE_ALIGNMENT);

    struct store_key stored = store_key_of(LIVE_CONTEXT, length, key, sizeof key->tid + length);
    return store_intern(&recording->store, &stored);
}

void context_store(struct stored_context *context, const struct thread *thread,
                   struct recording *recording)
{
    struct context_key key;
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
    context->offset = intern_key(&key, length, recording);
    context->version = version;
}

static const char *after(const char *string)
{
    return string + text_length(string) + 1;
}

static bool has_key(const struct live_context *context, const char *wanted)
{
    for (const char *key = after(context->text); key < context->text + context->record.length;
         key = after(after(key))) {
        if (text_equals(key, wanted))
            return true;
    }
    return false;
}

RARE_PATH uint32_t context_store_with(uint32_t offset, const struct wait_labels *labels,
                                      struct recording *recording)
{
    const struct live_context *context = (void *)((char *)recording->store.header + offset);
    size_t length = context->record.length;
    struct context_key key;

    key.tid = context->tid;
    __builtin_memcpy(key.text, context->text, length);
    for (const char *label = labels->text, *end; label < labels->text + labels->length;
         label = end) {
        end = after(after(label));
        if (!has_key(context, label)) {
            __builtin_memcpy(key.text + length, label, (size_t)(end - label));
            length += (size_t)(end - label);
        }
    }
    return intern_key(&key, length, recording);
}

uint32_t context_store_copy(const struct live_context *context, struct recording *recording)
{
    struct context_key key;

    key.tid = 0;
    __builtin_memcpy(key.text, context->text, context->record.length);
    return intern_key(&key, context->record.length, recording);
}
