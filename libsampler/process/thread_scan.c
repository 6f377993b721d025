#include "process/thread_scan.h"

#include "format/text.h"
#include "process/layout.h"
#include "process/threads.h"

#include <dirent.h>
#include <errno.h>

static void forget_ended(void)
{
    int pid = sys_getpid();

    for (unsigned i = 0; i < thread_slots_used; i++) {
        int tid = thread_slots[i].tid;
        struct sampled_thread *thread = thread_slots[i].thread;

        if (tid > SLOT_FREE && thread->is.is_foreign && SYS(SYS_tgkill, pid, tid, 0) == -ESRCH)
            thread_retire(thread, tid);
    }
}

static void adopt(int tid)
{
    struct sampled_thread *thread = thread_reserve();

    if (!thread)
        return;
    thread->is.is_foreign = true;
    thread->is.stack = layout_stack_of(tid);
    thread_publish(thread, tid);
    /* It has registered itself meanwhile. */
    if (thread_with_tid(tid, thread))
        thread_retire(thread, tid);
}

void threads_scan(void)
{
    int fd = sys_open("/proc/self/task", O_RDONLY | O_DIRECTORY), pid = sys_getpid();
    _Alignas(struct dirent) char entries[1024];
    long size;

    forget_ended();
    if (fd < 0)
        return;
    while ((size = SYS(SYS_getdents64, fd, entries, sizeof entries)) > 0) {
        for (long at = 0; at < size;) {
            const struct dirent *entry = (const struct dirent *)(entries + at);
            const char *name = entry->d_name;
            int tid = (int)text_take_number(&name, 10);

            /* /proc may belong to another pid namespace, and list other numbers. */
            if (tid > 0 && !thread_with_tid(tid, NULL) && SYS(SYS_tgkill, pid, tid, 0) == 0)
                adopt(tid);
            at += entry->d_reclen;
        }
    }
    sys_close(fd);
}
