/* Usage: refuse CALL COMMAND...
 * Runs the command under a seccomp filter that makes one system call fail, as containers do. */
#include "harness/host.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static const struct refusal {
    const char *name;
    unsigned call, error;     /* with no error, the call kills */
    unsigned only_with_flags; /* in the fourth argument */
} refusals[] = {
    {"perf_event_open", SYS_perf_event_open, EPERM, 0},
    {"perf_event_open_fatally", SYS_perf_event_open, 0, 0},
    {"timer_create", SYS_timer_create, EAGAIN, 0},
    {"fallocate", SYS_fallocate, EOPNOTSUPP, 0},
    {"flock", SYS_flock, ENOLCK, 0},
    {"process_vm_readv", SYS_process_vm_readv, EPERM, 0},
    {"shared_mmap", SYS_mmap, ENODEV, MAP_SHARED},
};

static void install(const struct refusal *refusal)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, refusal->call, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[3])),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, refusal->only_with_flags),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, refusal->only_with_flags, 0, 1),
        BPF_STMT(BPF_RET | BPF_K,
                 refusal->error ? SECCOMP_RET_ERRNO | refusal->error : SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {COUNT(code), code};

    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

int main(int argc, char **argv)
{
    size_t i = 0;

    REQUIRE(argc > 2);
    while (strcmp(refusals[i].name, argv[1]) != 0)
        REQUIRE(++i < COUNT(refusals));
    install(&refusals[i]);
    REQUIRE(execvp(argv[2], argv + 2) == 0);
}
