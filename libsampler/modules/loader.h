/* Asks the dynamic loader what is loaded, without taking its lock. */
#ifndef SAMPLER_MODULES_LOADER_H
#define SAMPLER_MODULES_LOADER_H

#include <link.h>
#include <stdbool.h>

struct loaded_object {
    uintptr_t image; /* the ELF header */
    uintptr_t bias;  /* added to the addresses in the file */
    const char *name;
    const struct link_map *map;
};

/* Finds the shared object that may hold `pc`; its segments have the last word. `first` heads the
 * loader's list of objects. */
bool loader_find(const struct link_map *first, uintptr_t pc, struct loaded_object *object);

/* Whether the object came with the program, so that dlclose cannot remove it. `loader_bias` is
 * that of the dynamic loader itself. */
bool loader_keeps(const struct link_map *first, uintptr_t loader_bias,
                  const struct loaded_object *object);

/* Shows `visit` each line of /proc/self/maps, cut to fit in `line`, until it returns true. */
bool loader_scan_maps(char *line, size_t capacity, bool (*visit)(char *, void *), void *argument);

/* Copies the path of the file that is mapped at `address`, from /proc. */
bool loader_mapped_path(uintptr_t address, char *path, size_t capacity);

#endif
