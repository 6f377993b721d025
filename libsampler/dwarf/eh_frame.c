#include "dwarf/eh_frame.h"

#include "base/sys.h"

enum {
    DW_EH_PE_absptr = 0x00,
    DW_EH_PE_uleb128 = 0x01,
    DW_EH_PE_udata2 = 0x02,
    DW_EH_PE_udata4 = 0x03,
    DW_EH_PE_udata8 = 0x04,
    DW_EH_PE_sleb128 = 0x09,
    DW_EH_PE_sdata2 = 0x0a,
    DW_EH_PE_sdata4 = 0x0b,
    DW_EH_PE_sdata8 = 0x0c,
    DW_EH_PE_pcrel = 0x10,
    DW_EH_PE_datarel = 0x30,
    FORMAT_BITS = 0x0f,
};

MISS_PATH static uint64_t read_value(struct cursor *cursor, uint8_t encoding)
{
    switch (encoding & FORMAT_BITS) {
    case DW_EH_PE_sdata4:
        return (uint64_t)(int32_t)cursor_fixed(cursor, 4);
    case DW_EH_PE_absptr:
        return cursor_fixed(cursor, sizeof(uintptr_t));
    case DW_EH_PE_uleb128:
        return cursor_uleb(cursor);
    case DW_EH_PE_udata2:
        return cursor_fixed(cursor, 2);
    case DW_EH_PE_udata4:
        return cursor_fixed(cursor, 4);
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return cursor_fixed(cursor, 8);
    case DW_EH_PE_sleb128:
        return cursor_sleb(cursor);
    case DW_EH_PE_sdata2:
        return (uint64_t)(int16_t)cursor_fixed(cursor, 2);
    default:
        cursor_fail(cursor);
        return 0;
    }
}

MISS_PATH uintptr_t eh_read_pointer(struct cursor *cursor, uint8_t encoding)
{
    uintptr_t field = (uintptr_t)cursor->at;
    uintptr_t value = (uintptr_t)read_value(cursor, encoding);

    if ((encoding & ~FORMAT_BITS) == DW_EH_PE_pcrel)
        return field + value;
    if (encoding & ~FORMAT_BITS)
        cursor_fail(cursor);
    return value;
}

bool eh_read_header(struct eh_tables *tables, struct cursor header)
{
    uintptr_t base = (uintptr_t)header.at;
    uint8_t version = cursor_byte(&header);
    uint8_t frames_encoding = cursor_byte(&header);
    uint8_t count_encoding = cursor_byte(&header);
    uint8_t index_encoding = cursor_byte(&header);
    uintptr_t frames = eh_read_pointer(&header, frames_encoding);
    uintptr_t count = eh_read_pointer(&header, count_encoding);

    if (header.failed || version != 1 || index_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4) ||
        count > cursor_left(&header) / sizeof(struct eh_index_entry) ||
        (uintptr_t)header.at % sizeof(int32_t) != 0)
        return false;
    *tables = (struct eh_tables){
        .index = (const struct eh_index_entry *)header.at,
        .count = count,
        .base = base,
        .frames = (const uint8_t *)frames,
    };
    return true;
}

/* The bytes of a CIE or an FDE, after its length. */
static ALWAYS_INLINE struct cursor entry_at(const struct eh_tables *tables, uintptr_t address)
{
    struct cursor all = {tables->frames, tables->frames_end, false};

    cursor_take(&all, address - (uintptr_t)tables->frames);
    uint64_t length = cursor_fixed(&all, 4);
    return cursor_take(&all, length);
}

MISS_PATH static void decode_augmentation(const uint8_t *letters, struct cursor *data,
                                          struct fde *fde)
{
    for (; *letters; letters++) {
        if (*letters == 'R')
            fde->pointer_encoding = cursor_byte(data);
        else if (*letters == 'S')
            fde->is_signal_frame = true;
        else if (*letters == 'P')
            read_value(data, cursor_byte(data));
        else if (*letters == 'L')
            cursor_byte(data);
        else if (*letters != 'B' && *letters != 'G') /* AArch64's marks, which carry no data */
            cursor_fail(data);
    }
}

MISS_PATH static bool decode_cie(struct cursor cie, struct fde *fde, bool *is_augmented)
{
    uint64_t id = cursor_fixed(&cie, 4);
    uint8_t version = cursor_byte(&cie);
    const uint8_t *letters = cie.at;

    while (cursor_byte(&cie)) {
    }
    fde->code_alignment = cursor_uleb(&cie);
    fde->data_alignment = cursor_sleb(&cie);
    fde->pointer_encoding = DW_EH_PE_absptr;
    fde->is_signal_frame = false;
    if (cursor_uleb(&cie) != ARCH_RA || cie.failed || id != 0 || (version != 1 && version != 3))
        return false;

    *is_augmented = letters[0] == 'z';
    if (*is_augmented) {
        uint64_t size = cursor_uleb(&cie);
        struct cursor data = cursor_take(&cie, size);

        decode_augmentation(letters + 1, &data, fde);
        if (data.failed)
            return false;
    }
    fde->common_program = cie;
    return *is_augmented || letters[0] == '\0';
}

MISS_PATH bool eh_decode_fde(const struct eh_tables *tables, uintptr_t address, struct fde *fde)
{
    struct cursor entry = entry_at(tables, address);
    uintptr_t field = (uintptr_t)entry.at;
    uintptr_t distance_to_cie = (uintptr_t)cursor_fixed(&entry, 4);
    bool is_augmented;

    if (!distance_to_cie ||
        !decode_cie(entry_at(tables, field - distance_to_cie), fde, &is_augmented))
        return false;
    fde->start = eh_read_pointer(&entry, fde->pointer_encoding) + tables->shift;
    fde->size = (uintptr_t)read_value(&entry, fde->pointer_encoding);
    if (is_augmented) {
        uint64_t size = cursor_uleb(&entry);

        cursor_take(&entry, size);
    }
    fde->program = entry;
    return !entry.failed;
}

enum { HINT_REACH = 32 };

_Alignas(SMALLEST_PAGE) _Atomic uint32_t eh_search_hints[EH_HINTS];

/* The last of `count` entries that starts at or before `offset`, or else the first. They are cold,
 * so each round loads several that do not depend on each other, and their misses overlap. */
static ALWAYS_INLINE size_t search(const struct eh_index_entry *index, size_t first, size_t count,
                                   intptr_t offset)
{
    enum { WAYS = 12 };

    while (count > 1) {
        size_t stride = (count + WAYS - 1) / WAYS, below = 0;

        for (size_t at = stride; at < count; at += stride)
            below += stride & -(size_t)(index[first + at].function <= offset);
        first += below;
        count = count - below < stride ? count - below : stride;
    }
    return first;
}

void eh_fill_hints(const struct eh_tables *tables)
{
    enum { STRIDE = CACHE_LINE / sizeof *tables->index };

    for (size_t i = 0; i < tables->count; i += STRIDE) {
        uintptr_t pc =
            tables->base + tables->shift + (uintptr_t)(intptr_t)tables->index[i].function;

        /* The entry nearest to the middle of each stretch stays. */
        atomic_store_explicit(eh_search_hint(pc + EH_HINT_STRETCH / 2), (uint32_t)i,
                              memory_order_relaxed);
    }
}

MISS_PATH bool eh_find_fde(const struct eh_tables *tables, uintptr_t pc, struct fde *fde)
{
    const struct eh_index_entry *index = tables->index;
    intptr_t offset = (intptr_t)(pc - tables->shift - tables->base);
    size_t hint = atomic_load_explicit(eh_search_hint(pc), memory_order_relaxed);
    size_t first = hint > HINT_REACH ? hint - HINT_REACH : 0, end = hint + HINT_REACH;

    if (tables->count == 0)
        return false;
    __builtin_prefetch(tables->frames); /* most functions share the first CIE */
    if (end < tables->count)
        warm(index + first, (end - first + 1) * sizeof *index);
    if (end >= tables->count || index[first].function > offset || index[end].function <= offset) {
        first = 0;
        end = tables->count;
    }
    first = search(index, first, end - first, offset);
    atomic_store_explicit(eh_search_hint(pc), (uint32_t)first, memory_order_relaxed);

    uintptr_t address = tables->base + (uintptr_t)(intptr_t)index[first].fde;
    warm((const void *)address, (size_t)3 * CACHE_LINE);
    return eh_decode_fde(tables, address, fde) && pc - fde->start < fde->size;
}

struct eh_stretch eh_stretch_at(const struct eh_tables *tables, uintptr_t pc, uintptr_t start,
                                uintptr_t end)
{
    uintptr_t base = tables->base + tables->shift;
    size_t next = 0;
    struct fde fde;

    if (tables->count > 0 && tables->index[0].function <= (intptr_t)(pc - base)) {
        size_t found = search(tables->index, 0, tables->count, (intptr_t)(pc - base));

        next = found + 1;
        if (eh_decode_fde(tables, tables->base + (uintptr_t)(intptr_t)tables->index[found].fde,
                          &fde)) {
            if (pc - fde.start < fde.size)
                return (struct eh_stretch){fde.start, fde.size, true};
            start = fde.start + fde.size;
        }
    }
    if (next < tables->count)
        end = base + (uintptr_t)(intptr_t)tables->index[next].function;
    return (struct eh_stretch){start, end - start, false};
}
