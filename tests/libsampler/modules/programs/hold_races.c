/* Walkers take holds and look up rules, while other threads unload modules and add new ones. */
#include "unwind/rules.h"

#include <assert.h>
#include <pthread.h>
#include <stdio.h>

enum { WALKERS = 4, UNLOADS = 1000, MODULE_SIZE = 0x1000, FIRST_CODE = 0x100000 };

static struct module_table modules;
static struct rule_cache rules;
static atomic_bool is_finished;
static atomic_long granted, refused, rules_seen;

/* Plain: only the holds keep its readers from the thread that unloads it. */
static int plugin_memory;

/* Relaxed, so that nothing but a rule can publish its module. */
static atomic_uintptr_t newest_code;

static void read_newest_module(void)
{
    uintptr_t address = atomic_load_explicit(&newest_code, memory_order_relaxed);
    struct rule rule;

    if (address && rule_find_recent(&rules, address, &rule)) {
        assert(module_holds(module_with_id(&modules, rule.module), address));
        atomic_fetch_add_explicit(&rules_seen, 1, memory_order_relaxed);
    }
}

static void *walk(void *unused)
{
    while (!is_finished) {
        read_newest_module();
        if (modules_hold(&modules)) {
            assert(plugin_memory % 2 == 0);
            granted++;
            modules_release(&modules);
        } else {
            refused++;
        }
        sys_pause_briefly();
    }
    return unused;
}

static void *load(void *unused)
{
    for (uintptr_t i = 0; i < UNLOADS; i++) {
        struct elf_image image = {.code_start = FIRST_CODE + i * MODULE_SIZE};

        image.code_end = image.code_start + MODULE_SIZE;
        module_make_permanent(&modules, module_add(&modules, &image, "plugin"));
        rule_find((struct code_map){&modules, &rules}, image.code_start, true, &(unsigned){0});
        atomic_store_explicit(&newest_code, image.code_start, memory_order_relaxed);
        sys_pause_briefly();
    }
    return unused;
}

int main(void)
{
    pthread_t threads[WALKERS + 1];

    for (int i = 0; i <= WALKERS; i++)
        pthread_create(&threads[i], NULL, i < WALKERS ? walk : load, NULL);
    for (int i = 0; i < UNLOADS; i++) {
        modules_begin_unload(&modules);
        plugin_memory++;
        sys_pause_briefly();
        plugin_memory++;
        modules_end_unload(&modules);
        sys_pause_briefly();
    }
    is_finished = true;
    for (int i = 0; i <= WALKERS; i++)
        pthread_join(threads[i], NULL);
    printf("granted %ld\nrefused %ld\nrules %ld\nleft %d\n", (long)granted, (long)refused,
           (long)rules_seen, (int)modules.holds);
    return 0;
}
