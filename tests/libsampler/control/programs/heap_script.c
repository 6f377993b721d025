/* heap_script STEP...: calls the heap profiler's functions, and allocates, as the steps say. */
#include "harness/host.h"

#include <gperftools/heap-profiler.h>

static void *volatile kept;

static NOINLINE void keep(long size)
{
    kept = malloc(size);
}

static NOINLINE void churn(long size)
{
    free(kept = malloc(size));
}

static void print_profile(void)
{
    char *text = GetHeapProfile();

    REQUIRE(text != NULL && write(STDOUT_FILENO, text, strlen(text)) >= 0);
    free(text);
}

static void take_step(char *name)
{
    char *equals = strchr(name, '='), *value = equals ? equals + 1 : "";
    long number = strtol(value, NULL, 10);

    if (equals)
        *equals = '\0';
    if (strcmp(name, "start") == 0)
        HeapProfilerStart(value);
    else if (strcmp(name, "stop") == 0)
        HeapProfilerStop();
    else if (strcmp(name, "dump") == 0)
        HeapProfilerDump(value);
    else if (strcmp(name, "print") == 0)
        print_profile();
    else if (strcmp(name, "running") == 0)
        expect(IsHeapProfilerRunning() == number, "IsHeapProfilerRunning is not %ld", number);
    else if (strcmp(name, "keep") == 0)
        keep(number);
    else if (strcmp(name, "churn") == 0)
        churn(number);
    else if (strcmp(name, "free") == 0)
        free(__atomic_exchange_n(&kept, NULL, __ATOMIC_RELAXED));
    else if (strcmp(name, "raise") == 0)
        raise((int)number);
    else if (strcmp(name, "sleep") == 0)
        usleep(number * 1000);
    else if (strcmp(name, "pause") == 0)
        REQUIRE(write(STDOUT_FILENO, "paused\n", 7) == 7 && read(STDIN_FILENO, name, 1) >= 0);
    else if (strcmp(name, "exec") == 0)
        execl(value, value, NULL);
    else
        REQUIRE(strcmp(name, "fork") == 0 && (fork() == 0 || wait(NULL) > 0));
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        take_step(argv[i]);
    return broken_invariants != 0;
}
