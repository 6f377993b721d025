#include "threads/life.h"

#include "base/process.h"
#include "modules/own_modules.h"
#include "threads/altstack.h"
#include "threads/registry.h"

static pthread_key_t exit_key;
static atomic_bool went_unseen;

/* After an asynchronous cancellation, musl 1.2.3 runs destructors on a misaligned stack. */
#if defined(__x86_64__) && !defined(__GLIBC__)
#define REALIGNING __attribute__((force_align_arg_pointer))
#else
#define REALIGNING
#endif

REALIGNING static void leave_thread(void *record)
{
    struct thread *thread = record;

    /* Once round again, so that the host's own destructors are sampled too. */
    if (!thread->has_deferred_exit) {
        thread->has_deferred_exit = true;
        pthread_setspecific(exit_key, thread);
        return;
    }
    /* In a child of _Fork or clone, the record still refers to its parent's timers and stores. */
    if (!process_is_owner())
        return;

    signal_bits mask = signals_block();
    altstack_remove(thread);
    current_thread = NULL;
    thread_retire(thread, thread->tid);
    signals_restore(mask);
}

void thread_life_init(void)
{
    /* Without a key, no thread would ever say that it has ended. */
    if (pthread_key_create(&exit_key, leave_thread) != 0)
        exit_key = (pthread_key_t)-1;
}

static void enter_thread(struct thread *thread)
{
    signal_bits mask = signals_block();
    int tid = sys_gettid();

    /* A scan of the process may have found this thread first. */
    if (current_thread)
        altstack_remove(current_thread);
    current_thread = thread;
    altstack_install(thread);
    mask = thread_mask_adopt(mask);
    thread_publish(thread, tid);
    for (struct thread *twin; (twin = thread_with_tid(tid, thread));)
        thread_retire(twin, tid);
    signals_restore(mask);
    pthread_setspecific(exit_key, thread);
}

struct thread *thread_self(void)
{
    struct thread *thread;

    if (!current_thread && process_is_owner() && (thread = thread_reserve(0))) {
        thread->stack = stack_extent_of(sys_gettid());
        enter_thread(thread);
    }
    return current_thread;
}

/* Both C libraries keep a thread's descriptor near the top of its stack. */
static struct stack_extent stack_of_new_thread(uintptr_t frame, size_t size)
{
    const size_t above_descriptor = (size_t)2 * SMALLEST_PAGE;
    uintptr_t high = (uintptr_t)pthread_self();

    if (high < frame || high - frame >= size || size <= above_descriptor)
        return (struct stack_extent){0};
    return (struct stack_extent){high - size + above_descriptor, high, frame, 0};
}

static void *run_thread(void *record)
{
    struct thread *thread = record;

    thread->stack =
        stack_of_new_thread((uintptr_t)__builtin_frame_address(0), thread->start.stack_size);
    thread->stack.routine = (uintptr_t)thread->start.routine;
    mask_wishes_inherit(thread->start.mask_wishes);
    enter_thread(thread);
    return thread->start.routine(thread->start.argument);
}

int thread_create(__typeof__(&pthread_create) real_create, pthread_t *handle,
                  const pthread_attr_t *attributes, size_t stack_size, void *(*routine)(void *),
                  void *argument)
{
    struct thread *thread = process_is_owner() ? thread_reserve(stack_size) : NULL;

    if (!thread) {
        went_unseen = true;
        return real_create(handle, attributes, routine, argument);
    }
    thread->start = (struct thread_start){routine, argument, stack_size, mask_wishes_of_thread()};

    int error = real_create(handle, attributes, run_thread, thread);
    if (error)
        thread_unreserve(thread);
    return error;
}

bool threads_went_unseen(void)
{
    return atomic_exchange(&went_unseen, false);
}
