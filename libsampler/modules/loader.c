#include "modules/loader.h"

#include "base/descriptors.h"
#include "base/memory.h"
#include "base/text.h"

#include <dlfcn.h>

enum { MAX_OBJECTS = 8192 };

#ifdef HAVE__DL_FIND_OBJECT

bool loader_find(const struct link_map *first, uintptr_t pc, struct loaded_object *object)
{
    struct dl_find_object found;

    (void)first;
    if (_dl_find_object((void *)pc, &found) != 0)
        return false;
    *object = (struct loaded_object){
        .image = (uintptr_t)found.dlfo_map_start,
        .bias = found.dlfo_link_map->l_addr,
        .name = found.dlfo_link_map->l_name,
        .map = found.dlfo_link_map,
    };
    return true;
}

#else

/* Follows the list that the loader publishes for debuggers. Another thread may be changing it, so
 * every link is copied with care; the object that holds a running PC is itself stable. */
bool loader_find(const struct link_map *first, uintptr_t pc, struct loaded_object *object)
{
    const struct link_map *map = first;
    struct link_map copy;

    *object = (struct loaded_object){0};
    for (int i = 0; map && i < MAX_OBJECTS && memory_copy(&copy, (uintptr_t)map, sizeof copy);
         i++) {
        /* The dynamic section follows the code in every linker's layout. */
        if (copy.l_addr <= pc && pc < (uintptr_t)copy.l_ld && copy.l_addr > object->bias)
            *object = (struct loaded_object){copy.l_addr, copy.l_addr, copy.l_name, map};
        map = copy.l_next;
    }
    return object->map != NULL;
}

#endif

#ifdef __GLIBC__

/* glibc lists the program's own objects first, with itself among them, and appends the others. */
bool loader_keeps(const struct link_map *first, uintptr_t loader_bias,
                  const struct loaded_object *object)
{
    const struct link_map *map = first;
    bool is_early = false;

    for (int i = 0; loader_bias && map && i < MAX_OBJECTS; i++, map = map->l_next) {
        is_early |= map == object->map;
        if (map->l_addr == loader_bias)
            return is_early;
    }
    return false;
}

#else

/* musl never unloads anything. */
bool loader_keeps(const struct link_map *first, uintptr_t loader_bias,
                  const struct loaded_object *object)
{
    (void)first;
    (void)loader_bias;
    (void)object;
    return true;
}

#endif

static bool take_path(char *line, void *wanted)
{
    uintptr_t address = (uintptr_t)wanted;
    const char *at = line;
    uint64_t start = text_take_number(&at, 16);

    at += *at == '-';
    if (address < start || address >= text_take_number(&at, 16))
        return false;
    while (*at && *at != '/')
        at++;
    for (size_t i = 0; (line[i] = at[i]) != '\0'; i++) {
    }
    return true;
}

struct maps_scan {
    char *line;
    size_t capacity;
    bool (*visit)(char *, void *);
    void *argument;
    bool found;
};

static void scan_maps(void *argument)
{
    struct maps_scan *scan = argument;
    int fd = sys_open("/proc/self/maps", O_RDONLY);
    char block[512];
    size_t length = 0;
    long size;

    if (fd < 0)
        return;
    while (!scan->found && (size = SYS(SYS_read, fd, block, sizeof block)) > 0) {
        for (long i = 0; i < size && !scan->found; i++) {
            if (block[i] == '\n') {
                scan->line[length] = '\0';
                scan->found = scan->visit(scan->line, scan->argument);
                length = 0;
            } else if (length + 1 < scan->capacity) {
                scan->line[length++] = block[i];
            }
        }
    }
    sys_close(fd);
}

bool loader_scan_maps(char *line, size_t capacity, bool (*visit)(char *, void *), void *argument)
{
    struct maps_scan scan = {line, capacity, visit, argument, false};

    run_with_private_descriptors(scan_maps, &scan);
    return scan.found;
}

bool loader_mapped_path(uintptr_t address, char *path, size_t capacity)
{
    return loader_scan_maps(path, capacity, take_path, (void *)address) && path[0] == '/';
}
