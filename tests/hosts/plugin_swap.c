/* Runs one plugin, unloads it, and runs a second, which usually lands at the same address.
 * Build: cc -O2 plugin_swap.c -ldl; beside it, for X in alpha, beta: cc -O2 -shared -fPIC
 * -DPLUGIN=X_work -o plugin_X.so plugin_swap.c Right profile: alpha_work 60%, beta_work 40%. */
#include "harness/host.h"

#ifdef PLUGIN

NOINLINE void PLUGIN(int ms)
{
    BURN_MS(ms);
}

#else

#include <dlfcn.h>

static NOINLINE void *run_plugin(const char *path, const char *entry, int ms)
{
    void *plugin = dlopen(path, RTLD_NOW);
    REQUIRE(plugin != NULL);

    void (*work)(int) = (void (*)(int))dlsym(plugin, entry);
    REQUIRE(work != NULL);
    work(ms);
    return plugin;
}

int main(void)
{
    const char *alpha = "$ORIGIN/plugin_alpha.so";
    const char *beta = "$ORIGIN/plugin_beta.so";

    REQUIRE(dlclose(run_plugin(alpha, "alpha_work", 600)) == 0);
    expect(dlopen(alpha, RTLD_NOW | RTLD_NOLOAD) == NULL, "the first plugin is still loaded");
    run_plugin(beta, "beta_work", 400);
    return verdict();
}

#endif
