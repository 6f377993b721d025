/* Usage: give_up_privileges CASE
 * Starts as root and gives something up. No thread in the process may then still have it.
 * Right profile: 0.1 s each in before_change and after_change. */
#include "harness/host.h"

#include <glob.h>
#include <grp.h>
#include <linux/capability.h>
#include <stdbool.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum { NOBODY = 65534, SOME_GROUP = 4242, STATUS_SIZE = 8192, PATIENCE_MS = 3000 };

int capset(cap_user_header_t header, const struct __user_cap_data_struct *data);

/* The C library promises that its set*id functions have changed every thread when they return. The
 * kernel's other calls change the caller alone, and others can only follow. */
static bool changes_one_thread;

static void keep_capabilities(uint32_t kept)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct data[2] = {{.effective = kept, .permitted = kept}};

    REQUIRE(capset(&header, data) == 0);
    changes_one_thread = true;
}

static void by_setuid(void)
{
    REQUIRE(setgroups(0, NULL) == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
}

static void by_setresuid(void)
{
    REQUIRE(setresgid(NOBODY, NOBODY, NOBODY) == 0 && setresuid(NOBODY, NOBODY, NOBODY) == 0);
}

static void by_setreuid(void)
{
    REQUIRE(setregid(NOBODY, NOBODY) == 0 && setreuid(NOBODY, NOBODY) == 0);
}

static void by_seteuid(void)
{
    for (int i = 0; i < 50; i++)
        REQUIRE(seteuid(0) == 0 && setegid(NOBODY) == 0 && seteuid(NOBODY) == 0);
}

static void by_setgroups(void)
{
    REQUIRE(setgroups(1, &(gid_t){SOME_GROUP}) == 0);
    usleep(30000);
    REQUIRE(setgroups(0, NULL) == 0);
}

static void by_initgroups(void)
{
    REQUIRE(setgroups(1, &(gid_t){SOME_GROUP}) == 0);
    usleep(30000);
    REQUIRE(initgroups("nobody", NOBODY) == 0);
}

/* As setpriv and systemd do: only the calling thread may still change its groups. */
static void user_before_groups(void)
{
    REQUIRE(prctl(PR_SET_KEEPCAPS, 1) == 0 && setresuid(NOBODY, NOBODY, NOBODY) == 0);
    keep_capabilities(1 << CAP_SETGID);
    REQUIRE(setresgid(NOBODY, NOBODY, NOBODY) == 0 && setgroups(0, NULL) == 0);
    keep_capabilities(0);
}

/* The call fails in this thread, and would succeed in any that was left behind. */
static void refused_change(void)
{
    keep_capabilities(0);
    expect(setuid(NOBODY) == -1 && errno == EPERM, "setuid was not refused");
}

static void by_capset(void)
{
    keep_capabilities(0);
}

static void by_bounding_set(void)
{
    REQUIRE(prctl(PR_CAPBSET_DROP, CAP_CHOWN) == 0);
    changes_one_thread = true;
}

static void by_no_new_privs(void)
{
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    changes_one_thread = true;
}

static void by_setfsuid(void)
{
    setfsgid(NOBODY);
    setfsuid(NOBODY);
    changes_one_thread = true;
}

static void by_raw_calls(void)
{
    REQUIRE(syscall(SYS_setresgid, NOBODY, NOBODY, NOBODY) == 0);
    REQUIRE(syscall(SYS_setresuid, NOBODY, NOBODY, NOBODY) == 0);
    changes_one_thread = true;
}

static const struct named_case cases[] = {
    {"setuid", by_setuid},
    {"setresuid", by_setresuid},
    {"setreuid", by_setreuid},
    {"seteuid", by_seteuid},
    {"setgroups", by_setgroups},
    {"initgroups", by_initgroups},
    {"user_before_groups", user_before_groups},
    {"refused_change", refused_change},
    {"capset", by_capset},
    {"bounding_set", by_bounding_set},
    {"no_new_privs", by_no_new_privs},
    {"setfsuid", by_setfsuid},
    {"raw_calls", by_raw_calls},
};

/* False if the thread has ended. */
static bool read_status(const char *path, char *status)
{
    FILE *file = fopen(path, "r");
    size_t size = file ? fread(status, 1, STATUS_SIZE - 1, file) : 0;

    status[size] = '\0';
    if (file)
        fclose(file);
    return size > 0;
}

static const char *value_of(const char *status, const char *field)
{
    const char *line = strstr(status, field);

    REQUIRE(line != NULL);
    return line + strlen(field);
}

static uint64_t bits_of(const char *status, const char *field)
{
    return strtoull(value_of(status, field), NULL, 16);
}

/* Returns the field in which a thread has what we lack, or NULL. */
static const char *excess_of(const char *theirs, const char *ours)
{
    static const char *const identities[] = {"\nUid:", "\nGid:", "\nGroups:"};
    static const char *const sets[] = {
        "\nCapInh:", "\nCapPrm:", "\nCapEff:", "\nCapBnd:", "\nCapAmb:"};

    for (size_t i = 0; i < COUNT(identities); i++) {
        const char *own = value_of(ours, identities[i]);

        if (strncmp(own, value_of(theirs, identities[i]), strcspn(own, "\n") + 1) != 0)
            return identities[i] + 1;
    }
    for (size_t i = 0; i < COUNT(sets); i++)
        if (bits_of(theirs, sets[i]) & ~bits_of(ours, sets[i]))
            return sets[i] + 1;
    return bits_of(theirs, "\nNoNewPrivs:") < bits_of(ours, "\nNoNewPrivs:") ? "NoNewPrivs:" : NULL;
}

static const char *excess_of_any_thread(void)
{
    char ours[STATUS_SIZE], theirs[STATUS_SIZE];
    const char *excess = NULL;
    glob_t threads;

    REQUIRE(read_status("/proc/thread-self/status", ours));
    REQUIRE(glob("/proc/self/task/*/status", 0, NULL, &threads) == 0);
    for (size_t i = 0; i < threads.gl_pathc && !excess; i++)
        if (read_status(threads.gl_pathv[i], theirs))
            excess = excess_of(theirs, ours);
    globfree(&threads);
    return excess;
}

static NOINLINE void before_change(void)
{
    BURN_MS(100);
}

static NOINLINE void after_change(void)
{
    BURN_MS(100);
}

int main(int argc, char **argv)
{
    const char *excess;

    (void)argc;
    before_change();
    RUN_CASE(cases, argv[1]);

    double deadline_ms = clock_ms(CLOCK_MONOTONIC) + (changes_one_thread ? PATIENCE_MS : 0);
    while ((excess = excess_of_any_thread()) && clock_ms(CLOCK_MONOTONIC) < deadline_ms)
        usleep(10000);
    expect(!excess, "a thread kept more in %s", excess ? excess : "");
    after_change();
    return verdict();
}
