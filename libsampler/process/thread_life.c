#include "process/thread_life.h"

#include "process/altstack.h"
#include "process/layout.h"
#include "process/next.h"
#include "process/signals.h"
#include "process/threads.h"
#include "settings.h"

#include <errno.h>
#include <threads.h>

DECLARE_NEXT(pthread_create);

atomic_bool threads_went_unseen;

static pthread_key_t exit_key;

static void leave_thread(void *record)
{
    struct sampled_thread *thread = record;

    /* Once round again, so that the host's own destructors are sampled too. */
    if (!thread->is.has_deferred_exit) {
        thread->is.has_deferred_exit = true;
        pthread_setspecific(exit_key, thread);
        return;
    }

    signal_bits mask = signals_block();
    altstack_remove(thread);
    current_thread = NULL;
    thread_retire(thread, thread->is.tid);
    signals_restore(mask);
}

static void enter_thread(struct sampled_thread *thread)
{
    signal_bits mask = signals_block();
    int tid = sys_gettid();

    /* A scan of the process may have found this thread first. */
    if (current_thread)
        altstack_remove(current_thread);
    current_thread = thread;
    if (!thread->is.is_helper) {
        altstack_install(thread);
        mask = mask_adopt(mask);
    }
    thread_publish(thread, tid);
    for (struct sampled_thread *twin; (twin = thread_with_tid(tid, thread));)
        thread_retire(twin, tid);
    signals_restore(mask);
    pthread_setspecific(exit_key, thread);
}

struct sampled_thread *thread_self(void)
{
    struct sampled_thread *thread = current_thread;

    if (thread)
        return thread;
    process_init();
    if (!current_thread && signals_are_ours() && (thread = thread_reserve())) {
        thread->is.stack = layout_stack_of(sys_gettid());
        enter_thread(thread);
    }
    return current_thread;
}

static void init_once(void)
{
    struct sampled_thread *thread;

    layout_init();
    signals_install(settings_timer_signal());
    /* Without a key, no thread would ever say that it has ended. */
    if (pthread_key_create(&exit_key, leave_thread) != 0)
        exit_key = (pthread_key_t)-1;
    if ((thread = thread_reserve())) {
        thread->is.stack = layout_stack_of(sys_gettid());
        enter_thread(thread);
    }
}

void process_init(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;

    pthread_once(&once, init_once);
    errno = saved_errno;
}

/* Both C libraries keep a thread's descriptor near the top of its stack. */
static struct stack_extent stack_of_new_thread(uintptr_t frame, size_t size)
{
    const size_t above_descriptor = (size_t)2 * SMALLEST_PAGE;
    uintptr_t high = (uintptr_t)pthread_self();

    if (high < frame || high - frame >= size || size <= above_descriptor)
        return (struct stack_extent){0};
    return (struct stack_extent){high - size + above_descriptor, high, frame};
}

static void *run_thread(void *record)
{
    struct sampled_thread *thread = record;

    thread->is.stack =
        stack_of_new_thread((uintptr_t)__builtin_frame_address(0), thread->is.stack_size);
    enter_thread(thread);
    return thread->is.routine(thread->is.argument);
}

static size_t stack_size_of(const pthread_attr_t *attributes)
{
    pthread_attr_t defaults;
    size_t size = 0;

    if (!attributes) {
        pthread_attr_init(&defaults);
        attributes = &defaults;
    }
    pthread_attr_getstacksize(attributes, &size);
    return size;
}

static int create(pthread_t *handle, const pthread_attr_t *attributes, void *(*routine)(void *),
                  void *argument, bool is_helper)
{
    /* In a child that has not come to our fork handler, the registry is still its parent's. */
    bool is_stale = !signals_are_ours();
    struct sampled_thread *thread = is_stale ? NULL : thread_reserve();

    if (is_stale)
        threads_went_unseen = true;
    if (!thread)
        return NEXT(pthread_create)(handle, attributes, routine, argument);
    thread->is.routine = routine;
    thread->is.argument = argument;
    thread->is.stack_size = stack_size_of(attributes);
    thread->is.is_helper = is_helper;
    if (current_thread) {
        thread->is.blocks_sampling_signal = current_thread->is.blocks_sampling_signal;
        thread->is.blocks_stand_in = current_thread->is.blocks_stand_in;
    }

    int error = NEXT(pthread_create)(handle, attributes, run_thread, thread);
    if (error)
        thread_unreserve(thread);
    return error;
}

int thread_create_helper(pthread_t *handle, void *(*routine)(void *), void *argument)
{
    signal_bits mask = signals_block();
    int error = create(handle, NULL, routine, argument, true);

    signals_restore(mask);
    return error;
}

EXPORT int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                          void *(*routine)(void *), void *argument)
{
    process_init();
    return create(handle, attributes, routine, argument, false);
}

/* thrd_join takes the int from where a pointer would be returned. */
EXPORT int thrd_create(thrd_t *handle, thrd_start_t routine, void *argument)
{
    int error = pthread_create((pthread_t *)handle, NULL,
                               (void *(*)(void *))(void (*)(void))routine, argument);

    if (error)
        return error == ENOMEM ? thrd_nomem : thrd_error;
    return thrd_success;
}
