#include "sources/cpu/perf_event.h"

#include "base/sys.h"

#include <sys/ioctl.h>

/* The first version of the kernel's struct perf_event_attr; musl has no header for it. */
struct perf_attributes {
    uint32_t type;
    uint32_t size;
    uint64_t config;
    uint64_t sample_period;
    uint64_t sample_type;
    uint64_t read_format;
    uint64_t flags;
    uint32_t wakeup_events;
    uint32_t unused[3];
};

enum {
    TYPE_SOFTWARE = 1,
    TASK_CLOCK = 1,
    FLAG_DISABLED = 1 << 0,
    FLAG_EXCLUDE_KERNEL = 1 << 5, /* needs no privilege, and never cuts a system call short */
    FLAG_EXCLUDE_HYPERVISOR = 1 << 6,
    OPEN_CLOEXEC = 1 << 3,
};

int perf_event_open_clock(int tid, int64_t period_ns)
{
    struct perf_attributes attributes = {
        .type = TYPE_SOFTWARE,
        .size = sizeof attributes,
        .config = TASK_CLOCK,
        .sample_period = (uint64_t)period_ns,
        .flags = FLAG_DISABLED | FLAG_EXCLUDE_KERNEL | FLAG_EXCLUDE_HYPERVISOR,
        .wakeup_events = 1,
    };

    return (int)SYS(SYS_perf_event_open, &attributes, tid, -1, -1, OPEN_CLOEXEC);
}

int perf_event_connect(int fd, int tid, int signal, size_t page_size, void **page)
{
    struct f_owner_ex owner = {F_OWNER_TID, tid};
    long error = SYS(SYS_fcntl, fd, F_SETOWN_EX, &owner);

    if (!error)
        error = SYS(SYS_fcntl, fd, F_SETSIG, signal);
    if (!error)
        error = SYS(SYS_fcntl, fd, F_SETFL, O_ASYNC);
    if (!error)
        error = sys_mmap(page, page_size, PROT_READ, MAP_SHARED, fd);
    if (!error)
        error = SYS(SYS_ioctl, fd, _IO('$', 0), 0);
    return (int)error;
}
