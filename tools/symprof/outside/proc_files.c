#include "outside/proc_files.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/proc.h"
#include "base/sys.h"
#include "util/text.h"

bool read_task_file(pid_t pid, pid_t tid, const char *name, char *text, size_t capacity)
{
    char path[2 * PROC_PATH_SIZE];

    snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", pid, tid, name);
    text[0] = '\0';

    long length = sys_read_text(path, text, capacity);
    errno = length < 0 ? (int)-length : ESRCH;
    return length > 0;
}

const char *read_thread_name(pid_t pid, pid_t tid)
{
    char name[64];

    return read_task_file(pid, tid, "comm", name, sizeof(name))
               ? intern_bytes(name, strlen(name) - 1)
               : intern("");
}

static bool add_thread(int tid, void *threads)
{
    ARRAY_PUSH(*(pid_list *)threads, tid);
    return false;
}

pid_list list_threads(pid_t pid)
{
    char path[PROC_PATH_SIZE];
    pid_list threads = {0};

    proc_list_numbers(proc_path(path, pid, "/task"), add_thread, &threads);
    return threads;
}

bool is_alive(pid_t pid)
{
    struct proc_stat stat = proc_stat_of(pid);

    return stat.state && (!strchr("ZX", stat.state) || stat.threads > 1);
}

pid_t live_thread_of(pid_t pid)
{
    if (proc_stat_of(pid).state != 'Z')
        return pid;

    pid_list threads = list_threads(pid);
    pid_t tid = threads.count > 1 ? threads.items[1] : pid;

    free(threads.items);
    return tid;
}

/* The number at that place in the field, or its last if there are fewer. */
static int64_t status_number(const char *status, const char *field, int place)
{
    const char *at = proc_status_field(status, field);
    int64_t number = -1;

    for (char *end; place-- >= 0 && *at == '\t'; at = end)
        number = strtoll(at, &end, 10);
    return number;
}

struct task_status read_task_status(pid_t tid)
{
    enum { DEEPEST_NAMESPACE = 32 };
    char status[16384];

    read_task_file(tid, tid, "status", status, sizeof(status));
    return (struct task_status){
        .pid = status_number(status, "Tgid:", 0),
        .inner_pid = status_number(status, "NStgid:", DEEPEST_NAMESPACE),
        .inner_tid = status_number(status, "NSpid:", DEEPEST_NAMESPACE),
        .real_uid = status_number(status, "Uid:", 0),
        .uid = status_number(status, "Uid:", 1),
        .seccomp = status_number(status, "Seccomp:", 0),
        .mapped_kb = status_number(status, "VmSize:", 0),
    };
}

bool read_thread_times(pid_t pid, pid_t tid, struct thread_times *times)
{
    char line[80], *rest;

    if (!read_task_file(pid, tid, "schedstat", line, sizeof(line)))
        return false;
    times->cpu_ns = strtoll(line, &rest, 10);
    times->ready_ns = strtoll(rest, NULL, 10);
    return true;
}

int64_t read_process_cpu_ns(pid_t pid)
{
    clockid_t clock;

    return clock_getcpuclockid(pid, &clock) == 0 ? sys_clock_ns(clock) : -1;
}

int64_t read_children_cpu_ns(pid_t pid)
{
    return (int64_t)proc_stat_of(pid).child_ticks * (NS_PER_SECOND / sysconf(_SC_CLK_TCK));
}

long read_kernel_setting(const char *name, long otherwise)
{
    char text[32];

    return sys_read_text(intern_format("/proc/sys/kernel/%s", name), text, sizeof(text)) > 0
               ? strtol(text, NULL, 10)
               : otherwise;
}

bool read_process_memory(pid_t pid, void *copy, uint64_t address, size_t size)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in the other process. */
    struct iovec here = {copy, size}, there = {(void *)(uintptr_t)address, size};

    errno = EFAULT;
    return process_vm_readv(pid, &here, 1, &there, 1, 0) == (ssize_t)size;
}

/* The line is "START-END r-xp OFFSET MAJOR:MINOR INODE PATH". */
static struct mapped_range parse_range(char *at)
{
    struct mapped_range range = {.start = strtoull(at, &at, 16)};

    range.end = strtoull(at + 1, &at, 16);
    range.is_code = at[strlen(" rw")] == 'x';
    range.offset = strtoull(at + strlen(" rwxp"), &at, 16);

    unsigned major = (unsigned)strtoul(at, &at, 16), minor = (unsigned)strtoul(at + 1, &at, 16);
    range.device = makedev(major, minor);
    range.inode = strtoull(at, &at, 10);
    at[strcspn(at, "\n")] = '\0';
    range.path = at + strspn(at, " ");
    return range;
}

bool visit_mapped_ranges(pid_t pid, void (*visit)(const struct mapped_range *, void *),
                         void *argument)
{
    char path[PROC_PATH_SIZE], *line = NULL;
    FILE *maps = fopen(proc_path(path, pid, "/maps"), "re");
    size_t capacity = 0;

    if (!maps)
        return false;
    while (getline(&line, &capacity, maps) > 0) {
        struct mapped_range range = parse_range(line);

        visit(&range, argument);
    }
    free(line);
    fclose(maps);
    return true;
}
