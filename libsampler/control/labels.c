/* The labels by which a thread tags its samples. The handler stores them when it next runs. */
#include "base/next.h"
#include "control/library.h"
#include "format/metadata.h"

#include <errno.h>
#include <string.h>

static int refuse(int error)
{
    errno = error;
    return 0;
}

static int check_new_key(const char *key)
{
    static const char *const taken[] = {"",           LABEL_PID,  LABEL_TID,
                                        LABEL_THREAD, LABEL_MODE, LABEL_STATE};

    for (size_t i = 0; i < sizeof taken / sizeof taken[0]; i++) {
        if (strcmp(key, taken[i]) == 0)
            return EINVAL;
    }
    return strlen(key) > PROFILER_MAX_LABEL_KEY ? ENAMETOOLONG : 0;
}

/* The label with this key, or else a free one. */
static struct label *find_label(struct thread *thread, const char *key, bool *is_new)
{
    struct label *unused = NULL, *end = thread->labels + thread->label_count;

    *is_new = false;
    for (struct label *label = thread->labels; label < end; label++) {
        if (strcmp(label->key, key) == 0)
            return label;
        if (!unused && !label->value[0])
            unused = label;
    }
    *is_new = true;
    return unused || thread->label_count == PROFILER_MAX_LABELS ? unused : end;
}

/* Only a signal on this thread, or the watcher while this thread sleeps, reads the labels. */
static void set_changing(struct thread *thread, bool is_changing)
{
    atomic_signal_fence(memory_order_seq_cst);
    atomic_store_explicit(&thread->context_version,
                          atomic_load_explicit(&thread->context_version, memory_order_relaxed) + 1,
                          memory_order_relaxed);
    atomic_store_explicit(&thread->labels_are_changing, is_changing, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
}

EXPORT int ProfilerSetLabel(const char *key, const char *value)
{
    if (library_superseder())
        return library_superseder()->set_label(key, value);

    struct thread *thread = library_thread_self();
    size_t length = value ? strlen(value) : 0;
    bool is_new;

    if (!key || !thread)
        return refuse(key ? ENOMEM : EINVAL);
    if (length > PROFILER_MAX_LABEL_VALUE)
        return refuse(ENAMETOOLONG);

    struct label *label = find_label(thread, key, &is_new);
    int error = is_new ? check_new_key(key) : 0;
    if (error)
        return refuse(error);
    if (is_new && !length)
        return 1;
    if (!label)
        return refuse(ENOSPC);

    set_changing(thread, true);
    if (is_new) {
        memcpy(label->key, key, strlen(key) + 1);
        thread->label_count += label == thread->labels + thread->label_count;
    }
    memcpy(label->value, length ? value : "", length + 1);
    set_changing(thread, false);
    return 1;
}

EXPORT void ProfilerClearLabels(void)
{
    struct thread *thread = current_thread;

    if (library_superseder()) {
        library_superseder()->clear_labels();
    } else if (thread) {
        thread->label_count = 0;
        set_changing(thread, false);
    }
}
