/* Usage: repeats PLUGIN
 * Runs a plugin for half a second of CPU time. */
#include <assert.h>
#include <dlfcn.h>
#include <time.h>

static int same(int value)
{
    return value;
}

__attribute__((noinline)) static void repeat(int (*run)(int (*)(int), int))
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 2; clock() < end;) {
        for (int i = 0; i < 200; i++)
            run(same, 5);
    }
}

int main(int argc, char **argv)
{
    assert(argc == 2);

    void *plugin = dlopen(argv[1], RTLD_NOW);
    assert(plugin);
    repeat(dlsym(plugin, "plugin_run"));
    return 0;
}
