#include "store/store.h"

#include "base/hash.h"
#include "base/sys.h"

#include <errno.h>

enum { CHILDREN = sizeof((struct live_record){0}.children) / sizeof(uint32_t) };
enum { LEAST_RESERVE_STEP = 32 * 1024, MOST_RESERVE_STEP = 128 * 1024 };

typedef uint64_t __attribute__((may_alias, aligned(8))) key_word;

static struct live_record *record_at(const struct store *store, uint32_t offset)
{
    return (struct live_record *)((char *)store->header + offset);
}

void store_init(struct store *store, struct live_header *header, uint32_t capacity)
{
    /* Only a store that was used before has an index to clear; fresh pages stay untouched. */
    for (size_t i = 0; store->header && i < 1 << STORE_ROOT_BITS; i++)
        atomic_store_explicit(&store->roots[i], 0, memory_order_relaxed);
    store->header = header;
    store->capacity = capacity;
    store->reserved = 0;
    store->recent_end = 0;
    store->event_cursor = 0;
    store->events_passed = 0;
    store->shortage = LIVE_LOSS_STORE_FULL;
}

/* Has the kernel make the first write to each page. It reports a full disk as an error, where our
 * own write would get SIGBUS, and it needs no descriptor. */
static bool make_writable(char *start, size_t size)
{
    enum { FUTEX_WAKE_OP_PRIVATE = 5 | 128, FUTEX_OR_ZERO = 2 << 28 };
    long result = SYS(SYS_madvise, start, size, POPULATE_WRITE);

    if (result == 0 || result == -EFAULT)
        return result == 0;
    /* Before Linux 5.14, an atomic OR of nothing does the same. */
    for (char *page = start; page < start + size; page += SMALLEST_PAGE) {
        if (SYS(SYS_futex, page, FUTEX_WAKE_OP_PRIVATE, 0, 0, page, FUTEX_OR_ZERO) < 0)
            return false;
    }
    return true;
}

/* One page for a process that may never take a sample, then growing steps, since each stalls one.
 */
static uint32_t reserve_step(uint32_t reserved)
{
    if (reserved < LEAST_RESERVE_STEP)
        return reserved ? LEAST_RESERVE_STEP - reserved : SMALLEST_PAGE;
    return reserved < MOST_RESERVE_STEP ? reserved : MOST_RESERVE_STEP;
}

__attribute__((noinline)) bool store_reserve(struct store *store, uint32_t end)
{
    uint32_t reserved = store->reserved;

    while (reserved < end) {
        uint32_t next = reserved + reserve_step(reserved);

        next = next < store->capacity ? next : store->capacity;
        if (store->shortage == LIVE_LOSS_DISK_FULL ||
            !make_writable((char *)store->header + reserved, next - reserved)) {
            store->shortage = LIVE_LOSS_DISK_FULL;
            return false;
        }
        if (atomic_compare_exchange_strong(&store->reserved, &reserved, next))
            reserved = next;
    }
    return true;
}

SAMPLE_PATH struct live_record *store_allocate(struct store *store, size_t size)
{
    size = (size + LIVE_ALIGNMENT - 1) / LIVE_ALIGNMENT * LIVE_ALIGNMENT;
    for (;;) {
        uint32_t used = __atomic_load_n(&store->header->used, __ATOMIC_ACQUIRE), taken = 0;
        struct live_record *record = record_at(store, used);

        if (used > store->capacity || size > store->capacity - used ||
            (used + size > store->reserved && !store_reserve(store, (uint32_t)(used + size))))
            return NULL;

        /* Whoever sets the size owns the record; every contender then moves the end past it. */
        bool is_mine = __atomic_compare_exchange_n(&record->size, &taken, (uint32_t)size, false,
                                                   __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
        __atomic_compare_exchange_n(&store->header->used, &used,
                                    used + (is_mine ? (uint32_t)size : taken), false,
                                    __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
        if (is_mine) {
            atomic_store_explicit(&store->recent_end, used + (uint32_t)size, memory_order_relaxed);
            return record;
        }
    }
}

void store_publish(struct live_record *record, enum live_record_kind kind)
{
    __atomic_store_n(&record->kind, (uint16_t)kind, __ATOMIC_RELEASE);
}

struct store_key store_key_of(enum live_record_kind kind, size_t length, const void *bytes,
                              size_t size)
{
    size = (size + sizeof(key_word) - 1) / sizeof(key_word) * sizeof(key_word);
    return (struct store_key){
        kind, (uint16_t)length, (uint32_t)(hash_add_bytes(kind, bytes, size) >> 32), bytes, size,
        {0}};
}

static size_t link_size(const struct store_key *key)
{
    return key->kind == LIVE_FRAMES || key->kind == LIVE_COUNTER ? sizeof key->link : 0;
}

static bool matches(const struct live_record *record, const struct store_key *key)
{
    const struct live_link *link = (const void *)(record + 1);
    const key_word *stored = (const void *)((const char *)link + link_size(key));
    const key_word *wanted = key->bytes;
    key_word difference = 0;

    if (record->hash != key->hash || record->kind != key->kind || record->length != key->length ||
        (link_size(key) && link->check != key->link.check))
        return false;
    for (size_t i = 0; i < key->size / sizeof(key_word); i++)
        difference |= stored[i] ^ wanted[i];
    return difference == 0;
}

/* The index is a trie on the hash, with a record at every node. Returns the link that leads to the
 * key's record, or the empty one where it would hang; `*offset` is what the link held. */
SAMPLE_PATH __attribute__((noinline)) static uint32_t *
descend(struct store *store, const struct store_key *key, uint32_t *offset)
{
    uint32_t *link = (uint32_t *)store_root(store, key->hash);
    uint32_t path = key->hash;

    while ((*offset = __atomic_load_n(link, __ATOMIC_ACQUIRE)) != 0) {
        struct live_record *record = record_at(store, *offset);

        warm(record, sizeof *record + key->size + CACHE_LINE);

        if (matches(record, key))
            break;
        link = &record->children[path % CHILDREN];
        path /= CHILDREN;
    }
    return link;
}

SAMPLE_PATH uint32_t store_find(struct store *store, const struct store_key *key)
{
    uint32_t offset;

    descend(store, key, &offset);
    return offset;
}

SAMPLE_PATH static uint32_t add_record(struct store *store, const struct store_key *key)
{
    size_t tally_size =
        key->kind == LIVE_COUNTER ? store->header->value_count * sizeof(uint64_t) : 0;
    struct live_record *record =
        store_allocate(store, sizeof *record + link_size(key) + key->size + tally_size);

    if (!record)
        return 0;
    record->length = key->length;
    record->hash = key->hash;
    if (link_size(key))
        *(struct live_link *)(record + 1) = key->link;

    /* Volatile, or the compiler would call memcpy, which the host may have replaced. */
    volatile key_word *stored = (void *)((char *)(record + 1) + link_size(key));
    for (size_t i = 0; i < key->size / sizeof(key_word); i++)
        stored[i] = ((const key_word *)key->bytes)[i];
    store_publish(record, key->kind);
    return (uint32_t)((char *)record - (char *)store->header);
}

SAMPLE_PATH uint32_t store_intern(struct store *store, const struct store_key *key)
{
    for (uint32_t added = 0, offset;;) {
        uint32_t *link = descend(store, key, &offset);

        /* If another thread added the same key first, our record stays behind, unused. */
        if (offset)
            return offset;
        added = added ? added : add_record(store, key);
        if (!added || __atomic_compare_exchange_n(link, &offset, added, false, __ATOMIC_RELEASE,
                                                  __ATOMIC_RELAXED))
            return added;
    }
}

uint32_t store_loss_tally(const struct store *store)
{
    int loss = store->shortage;

    return loss == STORE_CAN_MAKE_ROOM
               ? 0
               : (uint32_t)((char *)store->header->lost[loss] - (char *)store->header);
}
