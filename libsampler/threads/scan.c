#include "threads/scan.h"

#include "base/proc.h"
#include "modules/own_modules.h"
#include "threads/registry.h"
#include "threads/watcher.h"

#include <errno.h>

static bool exists(int tid)
{
    return SYS(SYS_tgkill, sys_getpid(), tid, 0) != -ESRCH;
}

static void forget_ended(void)
{
    struct thread_cursor cursor = {0};

    for (struct thread *thread; (thread = threads_next(&cursor));) {
        if (thread->is_foreign && !exists(cursor.tid))
            thread_retire(thread, cursor.tid);
    }
}

static bool adopt_if_new(int tid, void *count)
{
    struct thread *thread = NULL;

    ++*(unsigned *)count;
    /* /proc may belong to another pid namespace, and list other numbers. */
    if (!watcher_has_tid(tid) && !thread_with_tid(tid, NULL) && exists(tid))
        thread = thread_reserve(0);
    if (thread) {
        thread->is_foreign = true;
        thread->predates_signal = sampling_signal() == HARMLESS_SIGNAL;
        thread->stack = stack_extent_of(tid);
        thread_publish(thread, tid);
        /* It has registered itself meanwhile. */
        if (thread_with_tid(tid, thread))
            thread_retire(thread, tid);
    }
    return false;
}

unsigned threads_scan(void)
{
    unsigned count = 0;

    forget_ended();
    proc_list_numbers("/proc/self/task", adopt_if_new, &count);
    return count;
}
