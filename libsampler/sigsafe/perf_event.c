#include "sigsafe/perf_event.h"

#include "sigsafe/descriptors.h"
#include "sigsafe/modules.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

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

/* The mapped page keeps the event alive without its descriptor, until munmap, exec or exit. */
static int connect_event(struct sampled_thread *thread, int fd, int signal)
{
    struct f_owner_ex owner = {F_OWNER_TID, thread->is.tid};
    long error = SYS(SYS_fcntl, fd, F_SETOWN_EX, &owner);

    thread->is.perf_fd = fd;
    if (!error)
        error = SYS(SYS_fcntl, fd, F_SETSIG, signal);
    if (!error)
        error = SYS(SYS_fcntl, fd, F_SETFL, O_ASYNC);
    if (!error)
        error = sys_mmap(&thread->sampling.perf_page, program_layout.page_size, PROT_READ,
                         MAP_SHARED, fd);
    if (!error)
        error = SYS(SYS_ioctl, fd, _IO('$', 0), 0);
    return (int)error;
}

struct opening {
    struct sampled_thread *thread;
    int signal;
    int open_error;
    int connect_error;
};

static void open_event(void *argument)
{
    struct opening *opening = argument;
    struct sampled_thread *thread = opening->thread;
    int fd = perf_event_open_clock(thread->is.tid, thread->sampling.recording->period_ns);

    if (fd < 0) {
        opening->open_error = -fd;
        return;
    }
    opening->connect_error = -connect_event(thread, fd, opening->signal);
    sys_close(fd);
}

void perf_event_start(struct sampled_thread *thread, int signal)
{
    struct recording *recording = thread->sampling.recording;

    thread->sampling.perf = PERF_OFF;
    if (recording->perf_is_refused)
        return;
    /* The host has sandboxed itself since the start, and its filter may kill it for asking. */
    if (!recording->had_seccomp_filter && has_seccomp_filter()) {
        recording_note_rate_limit(recording, LIVE_RATE_PERF_SECCOMP, 0);
        return;
    }

    struct opening opening = {.thread = thread, .signal = signal};
    descriptors_run_apart(open_event, &opening);

    int error = opening.open_error;
    if (error) {
        recording->perf_is_refused = error != EMFILE && error != ENFILE && error != ENOMEM;
        recording_note_rate_limit(recording, LIVE_RATE_PERF_OPEN, error);
    } else if (opening.connect_error) {
        perf_event_stop(thread);
        recording_note_rate_limit(recording, LIVE_RATE_PERF_MAP, opening.connect_error);
    } else {
        thread->sampling.perf = PERF_ON;
    }
}

void perf_event_stop(struct sampled_thread *thread)
{
    if (thread->sampling.perf_page)
        SYS(SYS_munmap, thread->sampling.perf_page, program_layout.page_size);
    thread->sampling.perf_page = NULL;
    thread->sampling.perf = PERF_OFF;
}
