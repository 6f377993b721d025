/* The handler looks at a thread's name only now and then; this tells it when to look again. */
#include "process/next.h"
#include "sigsafe/thread.h"

#include <pthread.h>

DECLARE_NEXT(pthread_setname_np);

EXPORT int pthread_setname_np(pthread_t handle, const char *name)
{
    int error = NEXT(pthread_setname_np)(handle, name);
    clockid_t clock;

    if (error || pthread_getcpuclockid(handle, &clock) != 0)
        return error;
    /* A thread's clock is the one public way from its handle to its tid. */
    for (unsigned i = 0; i < thread_slots_used; i++) {
        int tid = thread_slots[i].tid;

        if (tid > SLOT_FREE && thread_clock(tid, CPU_CLOCK_EXACT) == clock)
            thread_slots[i].thread->is.context_is_stale = true;
    }
    return 0;
}
