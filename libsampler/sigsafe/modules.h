/* Every module that a walk has met. Entries never change or go away: a plugin that replaces another
 * at the same address gets an entry of its own, so old frames keep their meaning. */
#ifndef SAMPLER_SIGSAFE_MODULES_H
#define SAMPLER_SIGSAFE_MODULES_H

#include "sigsafe/elf_image.h"

#include <stdatomic.h>

struct module {
    struct elf_image image; /* its pointers hold only while the module is loaded */
    atomic_uint stored_in;  /* serial of the last store that was told about it */
    uint16_t id;
    bool is_permanent;
    bool is_runtime; /* the C library or the loader, which begin every stack */
    const struct module *next;
    uintptr_t header;
    uint64_t name_hash;
    uint64_t content_hash;
    const char *path;
    uint8_t build_id[LIVE_MAX_BUILD_ID];
};

/* What the handler cannot find out for itself. */
struct program_layout {
    struct elf_image program;
    const char *program_path;
    uintptr_t vdso;
    const struct link_map *first_object;
    uintptr_t loader_bias;
    uintptr_t page_size;
    uintptr_t in_c_library; /* an address in its dl_iterate_phdr */
    uintptr_t own_start;    /* the profiler's code, whose frames are left out */
    uintptr_t own_end;
    uintptr_t coroutine_return;
};

extern struct program_layout program_layout;

enum { MAX_FAVOURITES = 12 };

/* The first permanent modules, close together: nearly every lookup ends here. */
extern struct favourite_modules {
    atomic_uint count;
    struct {
        uintptr_t start;
        atomic_uintptr_t size; /* set last */
        const struct module *module;
    } entries[MAX_FAVOURITES];
} favourites;

enum { PROGRAM_MODULE = 1, MAX_MODULES = 4096 };

/* Call once, with program_layout filled in, before any walk. */
void modules_init(void);

/* The module whose code holds `pc` now, or NULL. */
const struct module *module_at(uintptr_t pc);

extern struct module modules[MAX_MODULES];

static inline struct module *module_with_id(unsigned id)
{
    return &modules[id];
}

static inline bool module_holds(const struct module *module, uintptr_t pc)
{
    return pc >= module->image.code_start && pc < module->image.code_end;
}

/* The same, but only among the first modules that can never be unloaded. */
const struct module *permanent_module_at(uintptr_t pc);

/* A module that a thread is running in cannot be unloaded, but one that a guess or another thread's
 * stack points to can. Looking those up needs a hold, which is refused during a dlclose; dlclose in
 * turn waits for the holds. Release a hold whether it was granted or not. */
bool modules_hold(void);
void modules_release(void);
void modules_begin_unload(void);
void modules_end_unload(void);
void modules_reset_after_fork(void);

/* Copies code bytes. `module` may be NULL, for generated code. */
bool module_read_code(const struct module *module, uintptr_t address, uint8_t *code, size_t size);

#endif
