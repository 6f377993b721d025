/* Usage: isolated_plugin_host deepbind|dlmopen PLUGIN FUNCTION
 * Loads a plugin so that it binds to the C library past any preloaded wrapper, and calls it.
 * Right profile: 0.1 s in before_plugin, and 0.2 s in after_plugin. */
#include "harness/host.h"

#include <dlfcn.h>

static NOINLINE void before_plugin(void)
{
    BURN_MS(100);
}

static NOINLINE void after_plugin(void)
{
    BURN_MS(200);
}

int main(int argc, char **argv)
{
    REQUIRE(argc > 3);
    before_plugin();

    void *plugin = strcmp(argv[1], "deepbind") == 0 ? dlopen(argv[2], RTLD_NOW | RTLD_DEEPBIND)
                                                    : dlmopen(LM_ID_NEWLM, argv[2], RTLD_NOW);
    REQUIRE(plugin != NULL);
    ((void (*)(void))dlsym(plugin, argv[3]))();
    after_plugin();
    return verdict();
}
