#include "symbols/module_cache.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "util/clock.h"

enum { MAX_MODULES = 256, IDLE_SECONDS = 3600 };

struct cached_module {
    const char *path, *build_id;
    uint64_t fingerprint;
    struct module *module;
    double used_at;
};

struct module *module_cache_find(struct module_cache *cache, const struct mapping *mapping)
{
    for (size_t i = 0; i < cache->modules.count; i++) {
        struct cached_module *cached = &cache->modules.items[i];

        if (cached->path == mapping->path && cached->build_id == mapping->build_id &&
            cached->fingerprint == mapping->fingerprint) {
            cached->used_at = monotonic_seconds();
            return cached->module;
        }
    }
    return NULL;
}

void module_cache_add(struct module_cache *cache, const struct mapping *mapping,
                      struct module *module)
{
    ARRAY_PUSH(cache->modules,
               (struct cached_module){mapping->path, mapping->build_id, mapping->fingerprint,
                                      module, monotonic_seconds()});
}

static bool was_rewritten(const struct elf_file *file)
{
    struct stat status;

    return file && fstat(file->fd, &status) == 0 && status.st_mtime != file->modified;
}

static int by_latest_use(const void *left, const void *right, void *unused)
{
    (void)unused;
    return COMPARE(((const struct cached_module *)right)->used_at,
                   ((const struct cached_module *)left)->used_at);
}

void module_cache_trim(struct module_cache *cache)
{
    size_t kept = 0;

    ARRAY_SORT(cache->modules, by_latest_use, NULL);
    for (size_t i = 0; i < cache->modules.count; i++) {
        struct cached_module cached = cache->modules.items[i];

        if (kept < MAX_MODULES && monotonic_seconds() - cached.used_at < IDLE_SECONDS &&
            !was_rewritten(cached.module->binary) && !was_rewritten(cached.module->debug))
            cache->modules.items[kept++] = cached;
        else
            module_close(cached.module);
    }
    cache->modules.count = kept;
}
