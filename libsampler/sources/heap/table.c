#include "sources/heap/table.h"

#include "base/address_space.h"
#include "base/sys.h"

/* Up to this size, short probes are worth more than the memory. */
enum { FIRST_BITS = 9, SPARSE_BITS = 16 };

static size_t size_for(size_t slots)
{
    return sizeof(struct table) + slots * sizeof(struct table_entry);
}

size_t table_bytes(const struct table *table)
{
    return table ? size_for(table->mask + 1) : 0;
}

static void unmap(struct table *table)
{
    size_t size = table_bytes(table);

    if (table)
        SYS(SYS_munmap, table, size);
    address_space_return(size);
}

void table_release(struct table **table)
{
    unmap(__atomic_exchange_n(table, NULL, __ATOMIC_RELAXED));
}

static struct table *new_table(unsigned bits)
{
    size_t slots = (size_t)1 << bits, size = size_for(slots);
    void *memory = NULL;

    if (slots > SIZE_MAX / 4 / sizeof(struct table_entry) ||
        !address_space_take(size, SHARE_FOR_STORES))
        return NULL;
    if (sys_map_memory(&memory, size) != 0) {
        address_space_return(size);
        return NULL;
    }
    /* Probes are scattered, so in a large table nearly each would miss the TLB. */
    SYS(SYS_madvise, memory, size, MADV_HUGEPAGE);
    /* Or each page would fault twice, for the probe that reads it and for the write. */
    SYS(SYS_madvise, memory, size, POPULATE_WRITE);
    *(struct table *)memory = (struct table){
        .most = slots / (bits <= SPARSE_BITS ? 8 : 2), .mask = slots - 1, .shift = 64 - bits};
    return memory;
}

bool table_make_room(struct table **table, table_hash *hash)
{
    struct table *old = *table;

    if (table_has_room(old))
        return true;

    struct table *larger = new_table(old ? 64 - old->shift + 1 : FIRST_BITS);
    if (!larger)
        return false;
    for (size_t i = 0; old && i <= old->mask; i++) {
        struct table_entry entry = old->entries[i];

        if (entry.key)
            table_fill(larger, table_probe(larger, hash, entry.key), entry.key, entry.value);
    }
    __atomic_store_n(table, larger, __ATOMIC_RELEASE);
    unmap(old);
    return true;
}
