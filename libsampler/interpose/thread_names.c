/* The handler looks at a thread's name only now and then; this tells it when to look again. */
#include "interpose/wrapper.h"
#include "threads/registry.h"

#include <pthread.h>

WRAPPER(int, pthread_setname_np, (pthread_t handle, const char *name))
{
    int error = REAL(pthread_setname_np)(handle, name);
    struct thread_cursor cursor = {0};
    clockid_t clock;

    if (error || !library_is_awake() || pthread_getcpuclockid(handle, &clock) != 0)
        return error;
    /* A thread's clock is the one public way from its handle to its tid. */
    for (struct thread *thread; (thread = threads_next(&cursor));) {
        if (thread_clock(cursor.tid, CPU_CLOCK_EXACT) == clock)
            thread->context_version++;
    }
    return 0;
}
