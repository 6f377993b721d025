#include "sources/heap/blocks.h"

#include "base/hash.h"
#include "base/sys.h"
#include "sources/heap/filter.h"
#include "sources/heap/table.h"

enum { SIZE_BITS = 33 };

union packed_block {
    struct {
        uint64_t tally_words : 27; /* a store has at most 1 GiB */
        uint64_t step : 3;
        uint64_t is_in_pages : 1;
        uint64_t size : SIZE_BITS;
    };
    uint64_t bits;
};

_Alignas(SMALLEST_PAGE) uint64_t sampler_heap_filter[FILTER_WORDS];

static struct table *table;

/* The table's address and shift, for use without the lock. */
static atomic_uintptr_t table_to_warm;

uint64_t blocks_kept_size(uint64_t size)
{
    return size >> SIZE_BITS ? (size + SMALLEST_PAGE - 1) / SMALLEST_PAGE * SMALLEST_PAGE : size;
}

static uint64_t pack(struct sampled block)
{
    bool is_in_pages = block.size >> SIZE_BITS;

    return (union packed_block){{block.tally / LIVE_ALIGNMENT, block.step, is_in_pages,
                                 is_in_pages ? block.size / SMALLEST_PAGE : block.size}}
        .bits;
}

static struct sampled unpack(uint64_t bits)
{
    union packed_block block = {.bits = bits};

    return (struct sampled){(uint32_t)block.tally_words * LIVE_ALIGNMENT, block.step,
                            (uint64_t)block.size * (block.is_in_pages ? SMALLEST_PAGE : 1)};
}

/* Neighbours come and go together, so they share a hash, and with it a cache line or two. So do all
 * blocks that share a bit of the filter, and the last of them to go can tell that it is the last.
 */
static uint64_t hash_of(uint64_t address)
{
    enum { BITS_IN_GROUP = 16 };
    size_t bit = filter_word((uintptr_t)address) * 64 + filter_bit((uintptr_t)address);

    return hash_add(0, bit / BITS_IN_GROUP);
}

static void set_filter(uintptr_t address, bool is_set)
{
    uint64_t *word = &sampler_heap_filter[filter_word(address)];
    uint64_t bit = UINT64_C(1) << filter_bit(address);

    __atomic_store_n(word, is_set ? *word | bit : *word & ~bit, __ATOMIC_RELAXED);
}

static bool needs_filter_bit(uintptr_t address)
{
    for (size_t at = table_home(table, hash_of, address); table->entries[at].key;
         at = (at + 1) & table->mask) {
        uintptr_t other = (uintptr_t)table->entries[at].key;

        if (filter_bit(other) == filter_bit(address) && filter_word(other) == filter_word(address))
            return true;
    }
    return false;
}

void blocks_warm(uintptr_t address)
{
    uintptr_t both = atomic_load_explicit(&table_to_warm, memory_order_relaxed);
    size_t home = (size_t)(hash_of(address) >> both % 64);

    __builtin_prefetch((void *)(both - both % 64 + sizeof *table + home * sizeof *table->entries));
}

bool blocks_have_room(void)
{
    return table_has_room(table);
}

bool blocks_make_room(void)
{
    bool has_room = table_make_room(&table, hash_of);

    if (has_room)
        atomic_store_explicit(&table_to_warm, (uintptr_t)table + table->shift,
                              memory_order_relaxed);
    return has_room;
}

struct sampled blocks_add(uintptr_t address, struct sampled block)
{
    struct table_entry *entry = table_probe(table, hash_of, address);
    struct sampled stale = unpack(entry->key ? entry->value : 0);

    set_filter(address, true);
    table_fill(table, entry, address, pack(block));
    return stale;
}

struct sampled blocks_take(uintptr_t address)
{
    struct table_entry *entry = table ? table_probe(table, hash_of, address) : NULL;

    if (!entry || !entry->key)
        return (struct sampled){0};

    struct sampled block = unpack(entry->value);
    table_remove(table, hash_of, entry);
    if (!needs_filter_bit(address))
        set_filter(address, false);
    return block;
}

void blocks_move_all(uint32_t (*move)(struct sampled block))
{
    for (size_t i = 0; table && i <= table->mask; i++) {
        if (table->entries[i].key) {
            struct sampled block = unpack(table->entries[i].value);

            block.tally = move(block);
            table->entries[i].value = pack(block);
        }
    }
}

void blocks_clear(void)
{
    if (table)
        SYS(SYS_madvise, sampler_heap_filter, sizeof sampler_heap_filter, MADV_DONTNEED);
    table_release(&table);
}

size_t blocks_count(void)
{
    return table ? table->count : 0;
}

size_t blocks_memory(void)
{
    size_t table_size = table_bytes(table), filter_size = sizeof sampler_heap_filter;

    return table_size + (8 * table_size < filter_size ? 8 * table_size : filter_size);
}
