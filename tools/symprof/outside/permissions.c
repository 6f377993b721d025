#include "outside/permissions.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "outside/rings.h"
#include "util/text.h"

#define PARANOID "perf_event_paranoid"

enum { PARANOID_FOR_USER_CODE = 2, PARANOID_FOR_KERNEL = 1 };

/* Tries an event on symprof itself, and returns 0 or the error. */
static int try_event(uint32_t type, uint32_t config, bool in_kernel)
{
    struct perf_event_attr attributes = {.type = type,
                                         .config = config,
                                         .sample_period = 1000000,
                                         .disabled = 1,
                                         .exclude_kernel = !in_kernel,
                                         .exclude_hv = 1};
    int fd = open_perf_event(&attributes, 0, -1);

    return fd < 0 ? errno : close(fd);
}

static int try_clock(bool in_kernel)
{
    return try_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, in_kernel);
}

/* A filter may kill the caller, so a child goes first. */
static bool is_fatal_to_try(void)
{
    sighandler_t handler = signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    int status = 0;

    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        _exit(try_clock(false));
    }
    if (child > 0)
        waitpid(child, &status, 0);
    signal(SIGCHLD, handler);
    return WIFSIGNALED(status);
}

bool may_use_perf(struct error *error)
{
    bool has_filter = read_task_status(getpid()).seccomp > 0;
    int cause = has_filter && is_fatal_to_try() ? EPERM : try_clock(false);
    long paranoid = read_kernel_setting(PARANOID, PARANOID_FOR_USER_CODE);

    if (!cause)
        return true;
    if (cause == EACCES && paranoid > PARANOID_FOR_USER_CODE)
        return fail(error,
                    "perf events are refused, since kernel." PARANOID " is %ld. Run symprof as "
                    "root, or allow them with: sudo sysctl kernel." PARANOID "=2",
                    paranoid);
    if (has_filter)
        return fail(error,
                    "a seccomp filter, such as a container's, refuses perf_event_open. Run symprof "
                    "outside the container, or allow that call, as docker run --cap-add=PERFMON "
                    "does");
    if (cause == EACCES || cause == EPERM)
        return fail(error, "perf events are refused, probably by SELinux or AppArmor. Run symprof "
                           "as root, or allow perf_event in the policy");
    return fail(error, "this kernel offers no perf events (%s), as under gVisor or an emulator",
                strerror(cause));
}

bool may_sample_kernel(struct error *error)
{
    long paranoid = read_kernel_setting(PARANOID, PARANOID_FOR_KERNEL);

    if (try_clock(true) == 0)
        return true;
    if (paranoid <= PARANOID_FOR_KERNEL)
        return fail(error, "a security policy forbids samples in the kernel");
    return fail(error,
                "samples in the kernel need root, CAP_PERFMON, or kernel." PARANOID
                " at 1 (it is %ld; sudo sysctl kernel." PARANOID "=1)",
                paranoid);
}

bool may_count(const struct counted_event *event, struct error *error)
{
    if (event->is_in_kernel && !may_sample_kernel(error))
        return fail(error, "%s happen in the kernel, and %s. --wall shows where threads wait",
                    event->name, error->text);

    int cause = try_event(event->type, event->config, false);
    if (cause == ENOENT || cause == EOPNOTSUPP || cause == ENODEV)
        return fail(error,
                    "this machine has no hardware counter that can sample %s; most virtual "
                    "machines have none. Leave out --event to sample CPU time",
                    event->name);
    return !cause || fail(error, "cannot count %s: %s", event->name, strerror(cause));
}

static bool fail_for_owner(pid_t pid, struct error *error)
{
    int64_t uid = read_task_status(pid).real_uid;

    if (uid != getuid())
        return fail(error,
                    "process %d belongs to another user%s. Run symprof as that user, or as root",
                    pid, uid < 0 ? "" : intern_format(" (uid %" PRId64 ")", uid));
    return fail(error,
                "process %d may not be inspected, even by its own user: it has changed its user or "
                "group, has capabilities that symprof lacks, or has made itself undumpable. Run "
                "symprof as root, with CAP_SYS_PTRACE",
                pid);
}

bool may_inspect(pid_t pid, struct error *error)
{
    if (kill(pid, 0) != 0 && errno == ESRCH)
        return fail(error,
                    "there is no process %d. Find the pid with ps or pgrep; a process in a "
                    "container has another one outside it",
                    pid);

    int fd = open(intern_format("/proc/%d/maps", pid), O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_for_owner(pid, error);
    close(fd);
    if (!is_alive(pid))
        return fail(error, "process %d has ended, and waits for its parent to notice", pid);
    if (read_task_status(live_thread_of(pid)).mapped_kb < 0)
        return fail(error, "process %d is a thread of the kernel, not a program", pid);
    return true;
}

bool is_out_of_reach(pid_t pid)
{
    enum { FIELDS_TO_FLAGS = 7, IS_EXITING = 4 };
    char stat[512];
    const char *at =
        read_task_file(pid, pid, "stat", stat, sizeof(stat)) ? strrchr(stat, ')') : NULL;

    for (int i = 0; at && i < FIELDS_TO_FLAGS; i++)
        at = strchr(at + 1, ' ');
    return at && !(strtoul(at, NULL, 10) & IS_EXITING);
}

bool may_read_threads(pid_t pid, struct error *error)
{
    pid_t tid = live_thread_of(pid);
    long scope = read_kernel_setting("yama/ptrace_scope", 0);
    char text[256];

    if (!read_task_file(pid, tid, "syscall", text, sizeof(text))) {
        if (errno == ENOENT)
            return fail(error, "this kernel does not show where threads wait");
        if (scope <= 0)
            return fail_for_owner(pid, error);
        return fail(error,
                    "the threads of process %d may not be read, since kernel.yama.ptrace_scope is "
                    "%ld. Run symprof as root, or allow it with: sudo sysctl "
                    "kernel.yama.ptrace_scope=0",
                    pid, scope);
    }
    return read_process_memory(tid, text, 0, 1) || errno == EFAULT ||
           fail(
               error,
               "process_vm_readv is refused (%s), probably by a seccomp filter. Run symprof "
               "outside the container, or allow that call, as docker run --cap-add=SYS_PTRACE does",
               strerror(errno));
}

bool fail_to_open_event(pid_t pid, int cause, struct error *error)
{
    if (cause == EACCES || cause == EPERM)
        return fail_for_owner(pid, error);
    if (cause == EMFILE)
        return fail(error,
                    "process %d has too many threads: each needs a descriptor for each processor. "
                    "Raise the hard limit on open files (ulimit -Hn)",
                    pid);
    return fail(error, "cannot open a perf event on process %d: %s", pid, strerror(cause));
}
