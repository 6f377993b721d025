/* Maps the ids in a pprof file to ours. Most writers count from 1, which needs no hashing. */
#ifndef SYMPROF_INPUT_ID_MAP_H
#define SYMPROF_INPUT_ID_MAP_H

#include <stdlib.h>

#include "util/key_table.h"

/* Starts zeroed. */
struct id_map {
    ARRAY(uint32_t) values;
    size_t in_order; /* ids from 1 to this are the first values */
    struct key_table others;
};

/* NO_ID if the id is unknown. */
static inline uint32_t id_map_get(const struct id_map *map, uint64_t id)
{
    uint64_t index = id - 1 < map->in_order
                         ? id - 1
                         : map->in_order + key_table_find(&map->others, &id, sizeof(id));

    return index < map->values.count ? map->values.items[index] : NO_ID;
}

/* Fails if the id is 0 or taken. */
static inline bool id_map_put(struct id_map *map, uint64_t id, uint32_t value)
{
    if (!id || id_map_get(map, id) != NO_ID)
        return false;
    if (map->in_order == map->values.count && id == map->in_order + 1)
        map->in_order++;
    else
        key_table_add(&map->others, &id, sizeof(id), NULL);
    ARRAY_PUSH(map->values, value);
    return true;
}

static inline void id_map_release(struct id_map *map)
{
    free(map->values.items);
    key_table_release(&map->others);
}

#endif
