/* Keeps modules open from one profile to the next. An open module outlasts its file's name. */
#ifndef SYMPROF_SYMBOLS_MODULE_CACHE_H
#define SYMPROF_SYMBOLS_MODULE_CACHE_H

#include "symbols/module.h"

/* Starts zeroed. */
struct module_cache {
    ARRAY(struct cached_module) modules;
};

/* The module of the mapping's file, or NULL. It stays the cache's. */
struct module *module_cache_find(struct module_cache *cache, const struct mapping *mapping);

/* Takes over a module that is open. The mapping must be identifiable. */
void module_cache_add(struct module_cache *cache, const struct mapping *mapping,
                      struct module *module);

/* Closes those that have long been idle, or whose files were written to. */
void module_cache_trim(struct module_cache *cache);

#endif
