/* Usage: leaves CASE
 * Leaves its process, its namespaces or its right to make system calls.
 * Right profile: 0.1 s each in before_leaving and after_leaving. */
#include "harness/host.h"

#include <fcntl.h>
#include <glob.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

static NOINLINE void before_leaving(void)
{
    BURN_MS(100);
}

static NOINLINE void after_leaving(void)
{
    BURN_MS(100);
}

static void become_daemon(void)
{
    REQUIRE(daemon(0, 1) == 0);
    after_leaving();
}

static void expect_all_threads_in_our(const char *kind)
{
    struct stat ours, theirs;
    char path[100];
    glob_t links;

    snprintf(path, sizeof path, "/proc/thread-self/ns/%s", kind);
    REQUIRE(stat(path, &ours) == 0);
    snprintf(path, sizeof path, "/proc/self/task/*/ns/%s", kind);
    REQUIRE(glob(path, 0, NULL, &links) == 0);
    for (size_t i = 0; i < links.gl_pathc; i++)
        expect(stat(links.gl_pathv[i], &theirs) != 0 || theirs.st_ino == ours.st_ino,
               "%s was left behind", links.gl_pathv[i]);
    globfree(&links);
}

static void make_user_namespace(void)
{
    REQUIRE(unshare(CLONE_NEWUSER) == 0);
    expect_all_threads_in_our("user");
    after_leaving();
}

static void join_mount_namespace(void)
{
    int first = open("/proc/self/ns/mnt", O_RDONLY);

    REQUIRE(unshare(CLONE_NEWNS) == 0);
    expect_all_threads_in_our("mnt");
    REQUIRE(setns(first, 0) == 0);
    expect_all_threads_in_our("mnt");
    after_leaving();
}

static void make_pid_namespace(void)
{
    REQUIRE(unshare(CLONE_NEWPID) == 0);
    after_leaving();
}

/* Its last filter allows nothing but the end. */
static void exit_from_sandbox(void)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    struct sock_fprog filter = {COUNT(code), code};
    const uint64_t all_signals = ~UINT64_C(0);

    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    after_leaving();
    REQUIRE(verdict() == 0 && fflush(stdout) == 0);
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all_signals, NULL, sizeof all_signals);
    REQUIRE(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter) == 0);
    _exit(0);
}

static const struct named_case cases[] = {
    {"daemon", become_daemon},
    {"user_namespace", make_user_namespace},
    {"mount_namespace", join_mount_namespace},
    {"pid_namespace", make_pid_namespace},
    {"sandbox", exit_from_sandbox},
};

int main(int argc, char **argv)
{
    (void)argc;
    before_leaving();
    RUN_CASE(cases, argv[1]);
    return verdict();
}
