/* Works, replaces itself with exec, works again, and then execs once more with an empty
 * environment. Build: cc -O2 exec_chain.c Right profile: first_stage 0.4 s and second_stage 0.3 s
 * both survive; third_stage may be absent. */
#include "harness/host.h"

static NOINLINE void first_stage(void)
{
    BURN_MS(400);
}

static NOINLINE void second_stage(void)
{
    BURN_MS(300);
}

static NOINLINE void third_stage(void)
{
    BURN_MS(300);
}

static void become(char *name, char *stage, char **environment)
{
    char *arguments[] = {name, stage, NULL};

    REQUIRE(execve("/proc/self/exe", arguments, environment) == 0);
}

int main(int argc, char **argv)
{
    char *empty_environment[] = {NULL};

    if (argc < 2) {
        first_stage();
        become(argv[0], "second", environ);
    } else if (strcmp(argv[1], "second") == 0) {
        second_stage();
        become(argv[0], "third", empty_environment);
    }
    third_stage();
    expect(environ[0] == NULL, "the empty environment gained %s", environ[0]);
    return verdict();
}
