#include "format/live_writer.h"

#include "base/files.h"
#include "base/proc.h"
#include "base/text.h"

#include <errno.h>
#include <sys/file.h>

/* The namespace from which every process can be seen. */
#define FIRST_PID_NAMESPACE UINT64_C(0xeffffffc)

/* A writer that has refreshed its header this recently has probably not ended. */
#define RECENT_NS (3 * NS_PER_SECOND)

/* Pid 0 is this process. 0 if that process is not ours to look at. */
static uint64_t pid_namespace_of(int pid)
{
    char path[PROC_PATH_SIZE];
    struct file_status status;

    status_of_path(proc_path(path, pid, "/ns/pid"), &status);
    return status.inode;
}

static void read_boot_id(uint8_t id[16])
{
    char text[48];
    size_t digits = 0;

    sys_read_text("/proc/sys/kernel/random/boot_id", text, sizeof text);
    for (const char *at = text; *at && digits < 32; at++) {
        const char digit[] = {*at, '\0'}, *from = digit;
        uint8_t value = (uint8_t)text_take_number(&from, 16);

        if (from != digit) {
            id[digits / 2] = digits % 2 ? id[digits / 2] | value : value << 4;
            digits++;
        }
    }
}

void live_identify_caller(struct live_header *header)
{
    header->pid = (uint32_t)sys_getpid();
    header->process_birth = proc_stat_of(0).birth;
    header->pid_namespace = pid_namespace_of(0);
    read_boot_id(header->boot_id);
}

static bool is_same_boot(const struct live_header *a, const struct live_header *b)
{
    uint8_t difference = 0;

    for (size_t i = 0; i < sizeof a->boot_id; i++)
        difference |= a->boot_id[i] ^ b->boot_id[i];
    return !difference;
}

bool live_is_same_process(const struct live_header *a, const struct live_header *b)
{
    /* A program that changed its root may have lost /proc between two execs. */
    bool is_known = a->pid_namespace && b->pid_namespace;

    return a->pid == b->pid && a->process_birth == b->process_birth &&
           (!is_known || (a->pid_namespace == b->pid_namespace && is_same_boot(a, b)));
}

bool live_is_locked(int fd)
{
    long result = SYS(SYS_flock, fd, LOCK_SH | LOCK_NB);

    if (result == 0)
        SYS(SYS_flock, fd, LOCK_UN);
    return result == -EWOULDBLOCK;
}

/* The last number on the line NSpid, or `pid` where there is no such line. */
static uint64_t innermost_pid(int pid)
{
    char path[PROC_PATH_SIZE], status[2048];
    uint64_t innermost = (uint64_t)pid;

    sys_read_text(proc_path(path, pid, "/status"), status, sizeof status);
    for (const char *at = proc_status_field(status, "NSpid:"); *at == '\t';) {
        at++;
        innermost = text_take_number(&at, 10);
    }
    return innermost;
}

/* Whether /proc/PID is the writer. */
static bool is_writer(int pid, const struct live_header *header)
{
    struct proc_stat stat = proc_stat_of(pid);

    if (stat.birth != header->process_birth || !stat.state ||
        (stat.state == 'Z' && stat.threads <= 1))
        return false;

    uint64_t namespace = pid_namespace_of(pid);
    return (!namespace || namespace == header->pid_namespace) && innermost_pid(pid) == header->pid;
}

struct writer_search {
    const struct live_header *header;
    int pid;
};

static bool try_pid(int pid, void *argument)
{
    struct writer_search *search = argument;

    search->pid = pid;
    return pid > 0 && is_writer(pid, search->header);
}

int live_find_writer(const struct live_header *header, int guess)
{
    struct writer_search search = {header, 0};

    return try_pid(guess, &search) || try_pid((int)header->pid, &search) ||
                   proc_list_numbers("/proc", try_pid, &search)
               ? search.pid
               : 0;
}

static enum writer_state look_for_writer(const struct live_header *header)
{
    struct live_header caller = {0};

    live_identify_caller(&caller);
    if (!header->pid_namespace || !caller.pid_namespace || !is_same_boot(header, &caller))
        return WRITER_OUT_OF_SIGHT;

    bool is_near = caller.pid_namespace == header->pid_namespace;
    if (is_near && SYS(SYS_kill, header->pid, 0) == -ESRCH)
        return WRITER_ENDED;
    if (live_find_writer(header, 0))
        return WRITER_RUNNING;
    /* /proc may hide other users' processes, and then hides the first one too. */
    return (is_near || caller.pid_namespace == FIRST_PID_NAMESPACE) && proc_stat_of(1).state
               ? WRITER_ENDED
               : WRITER_OUT_OF_SIGHT;
}

enum writer_state live_writer_state(const struct live_header *header, bool is_locked)
{
    if (is_locked)
        return WRITER_RUNNING;
    if ((header->flags & LIVE_FLAG_LOCKED) || header->end != LIVE_END_OPEN)
        return WRITER_ENDED;

    enum writer_state state = look_for_writer(header);
    uint64_t age_ns = (uint64_t)sys_clock_ns(CLOCK_REALTIME) - header->start_ns - header->wall_ns;
    return state == WRITER_OUT_OF_SIGHT && age_ns < RECENT_NS ? WRITER_RUNNING : state;
}
