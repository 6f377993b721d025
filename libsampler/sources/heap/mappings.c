#include "sources/heap/mappings.h"

#include "base/buffer.h"
#include "sources/heap/lock.h"
#include "sources/heap/pace.h"

struct mapping {
    uintptr_t start;
    uintptr_t end;
    uint32_t tally;
};

/* From high addresses to low, as the kernel hands them out, so that most are added at the end. */
static struct byte_buffer list;

static struct mapping *at(size_t index)
{
    return (struct mapping *)list.data + index;
}

static size_t count(void)
{
    return list.size / sizeof(struct mapping);
}

static struct sampled as_counted(struct mapping mapping)
{
    return (struct sampled){mapping.tally, EXACT_STEP, mapping.end - mapping.start};
}

/* The index of the highest mapping that starts below `address`. */
static size_t first_below(uintptr_t address)
{
    size_t low = 0, high = count();

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (at(middle)->start < address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static bool insert(struct mapping mapping)
{
    size_t index = first_below(mapping.start);

    list.failed = false;
    if (!byte_buffer_extend(&list, sizeof mapping))
        return false;
    for (size_t i = count() - 1; i > index; i--)
        *at(i) = *at(i - 1);
    *at(index) = mapping;
    return true;
}

static void remove_at(size_t index)
{
    for (size_t i = index + 1; i < count(); i++)
        *at(i - 1) = *at(i);
    list.size -= sizeof(struct mapping);
}

bool mappings_add(uintptr_t start, struct sampled mapping)
{
    return insert((struct mapping){start, start + (uintptr_t)mapping.size, mapping.tally});
}

static void keep_rest(struct mapping rest)
{
    if (rest.start >= rest.end)
        return;
    if (insert(rest))
        count_in_use(as_counted(rest));
    else
        heap_note_miss();
}

uint32_t mappings_cut(uintptr_t start, uintptr_t end)
{
    uint32_t tally = 0;

    for (size_t index; (index = first_below(end)) < count() && at(index)->end > start;) {
        struct mapping cut = *at(index);

        remove_at(index);
        count_release(as_counted(cut));
        keep_rest((struct mapping){end, cut.end, cut.tally});
        keep_rest((struct mapping){cut.start, start, cut.tally});
        tally = cut.tally;
    }
    return tally;
}

void mappings_move_all(uint32_t (*move)(struct sampled mapping))
{
    for (size_t i = 0; i < count(); i++)
        at(i)->tally = move(as_counted(*at(i)));
}

void mappings_clear(void)
{
    byte_buffer_release(&list);
}

void mappings_abandon(void)
{
    list = (struct byte_buffer){0};
}
