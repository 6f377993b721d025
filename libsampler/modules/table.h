/* modules/ knows what is loaded where. All of it is signal-safe but layout.c, frame_index.c and
 * imports.c, which run once.
 *
 * A table holds every module that a walk has met in one process. Entries never change or go away: a
 * plugin that replaces another at the same address gets an entry of its own, so old frames keep
 * their meaning. */
#ifndef SAMPLER_MODULES_TABLE_H
#define SAMPLER_MODULES_TABLE_H

#include "base/reader.h"
#include "modules/elf_image.h"

#include <stdatomic.h>

struct module {
    struct elf_image image; /* its pointers hold only while the module is loaded */
    uint16_t id;
    atomic_bool is_permanent; /* it can never be unloaded */
    bool is_runtime;          /* the C library or the loader, which begin every stack */
    atomic_uchar lookups;     /* in its unwind data, up to the one that maps it all */
    const char *path;
    uint8_t build_id[LIVE_MAX_BUILD_ID];
    uint64_t fingerprint; /* if it has no build id */
};

/* Addresses that mean something special to a walk. Each may be 0. */
struct landmarks {
    uintptr_t profiler_start; /* the profiler's code, whose frames are left out */
    uintptr_t profiler_end;
    uintptr_t coroutine_return; /* what makecontext gives a coroutine's outermost function */
};

enum { PROGRAM_MODULE = 1, MAX_MODULES = 4096, MAX_PERMANENT_RANGES = 12 };

/* Starts zeroed, and takes memory only as far as it is used. */
struct module_table {
    /* The first permanent modules, close together: nearly every lookup ends here. */
    _Alignas(CACHE_LINE) struct {
        uintptr_t start;
        atomic_uintptr_t size; /* set last */
        const struct module *module;
    } permanent_ranges[MAX_PERMANENT_RANGES];
    struct landmarks landmarks;
    /* Finds or adds the module at any other address. Without it, the entries are searched. */
    const struct module *(*discover)(struct module_table *table, uintptr_t pc);
    atomic_uint permanent_count;
    atomic_uint count;
    atomic_int holds;
    atomic_int unloads;
    struct module entries[MAX_MODULES];
};

/* Returns NULL if the table is full. `path` must last. The caller may still set is_runtime, and
 * then makes the module known: by module_make_permanent, or through its `discover`. */
struct module *module_add(struct module_table *table, const struct elf_image *image,
                          const char *path);
void module_make_permanent(struct module_table *table, struct module *module);

/* The module whose code holds `pc` now, or NULL. */
const struct module *module_at(struct module_table *table, uintptr_t pc);

/* The same, but only among the first permanent modules, which are safe to read at any time. */
const struct module *permanent_module_at(struct module_table *table, uintptr_t pc);

static inline const struct module *module_with_id(const struct module_table *table, unsigned id)
{
    return &table->entries[id];
}

static inline bool module_holds(const struct module *module, uintptr_t pc)
{
    return pc >= module->image.code_start && pc < module->image.code_end;
}

static inline bool is_profiler_code(const struct module_table *table, uintptr_t pc)
{
    return pc >= table->landmarks.profiler_start && pc < table->landmarks.profiler_end;
}

/* A module that a thread is running in cannot be unloaded, but one that a guess or another thread's
 * stack points to can. Looking those up needs a hold, which is refused during a dlclose; dlclose in
 * turn waits for the holds. Release only a hold that was granted. */
bool modules_hold(struct module_table *table);
void modules_release(struct module_table *table);
void modules_begin_unload(struct module_table *table);
void modules_end_unload(struct module_table *table);
void modules_reset_after_fork(struct module_table *table);

/* Called before each search of a module's unwind data. Once there have been a few, it maps the data
 * at one stroke, rather than by a page fault in one sample after another. */
void module_expect_lookups(struct module_table *table, unsigned id);

/* Copies code bytes. `module` may be NULL, for generated code. */
bool module_read_code(const struct module *module, struct memory_reader *reader, uintptr_t address,
                      uint8_t *code, size_t size);

#endif
