/* Enters a sandbox of its own, which kills it for a debugging or tracing system call, and then
 * works in two threads.  Build: cc -O2 -pthread own_sandbox.c
 * Right profile: half each in parse_input and decode_images. */
#include "harness/host.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum { SHARE_MS = 200 };

static void enter_sandbox(void)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    struct sock_fprog filter = {COUNT(code), code};

    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

static NOINLINE void parse_input(void)
{
    BURN_MS(SHARE_MS);
}

static NOINLINE void *decode_images(void *unused)
{
    BURN_MS(SHARE_MS);
    return unused;
}

int main(void)
{
    enter_sandbox();
    parse_input();
    join_thread(start_thread(decode_images, NULL));
    return verdict();
}
