/* The module table of this process, which asks the loader about each new address. */
#ifndef SAMPLER_MODULES_OWN_MODULES_H
#define SAMPLER_MODULES_OWN_MODULES_H

#include "modules/table.h"

/* What the handler cannot find out for itself. */
struct program_layout {
    struct elf_image program;
    const char *program_path;
    uintptr_t vdso;
    const struct link_map *first_object;
    uintptr_t loader_bias;
    uintptr_t page_size;
    uintptr_t in_c_library; /* an address in its dl_iterate_phdr */
    uintptr_t coroutine_return;
    uintptr_t profiler_start; /* both 0 if the profiler is a module of its own */
    uintptr_t profiler_end;
    struct stack_extent first_stack;
};

HIDDEN extern struct module_table own_modules;

/* Call it once, before any walk. */
void own_modules_init(const struct program_layout *layout);

const struct program_layout *program_layout(void);

/* The first thread's stack; nothing for the others. */
struct stack_extent stack_extent_of(int tid);

#endif
