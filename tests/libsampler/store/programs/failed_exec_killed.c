/* Usage: failed_exec_killed CASE
 * A child does something that makes its live file early, fails to exec, works and is killed.
 * Right profile: 0.3 s in after_failed_exec. */
#include "harness/host.h"

static void change_user_and_back(void)
{
    REQUIRE(seteuid(65534) == 0 && seteuid(0) == 0);
}

static void change_root(void)
{
    REQUIRE(chroot("/") == 0);
}

static void work_first(void)
{
    BURN_MS(30);
}

static const struct named_case cases[] = {
    {"seteuid", change_user_and_back},
    {"chroot", change_root},
    {"work", work_first},
};
static const char *chosen;

static NOINLINE void after_failed_exec(void)
{
    BURN_MS(300);
}

static void be_child(void)
{
    RUN_CASE(cases, chosen);
    REQUIRE(execl("/nonexistent", "nonexistent", NULL) == -1);
    REQUIRE(execlp("nonexistent", "nonexistent", NULL) == -1);
    after_failed_exec();
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    (void)argc;
    chosen = argv[1];
    expect(status_of(start_child(be_child)) == SIGKILL, "the child was not killed");
    return verdict();
}
