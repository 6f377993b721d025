/* Finds and decodes the entries of .eh_frame. */
#ifndef SAMPLER_DWARF_EH_FRAME_H
#define SAMPLER_DWARF_EH_FRAME_H

#include "base/warm.h"
#include "dwarf/cursor.h"

#include <stdatomic.h>

/* As in .eh_frame_hdr: offsets from the table's base, sorted by function. */
struct eh_index_entry {
    int32_t function;
    int32_t fde;
};

struct eh_tables {
    const struct eh_index_entry *index;
    size_t count;
    uintptr_t base;
    const uint8_t *frames; /* .eh_frame, and the end of the readable memory that holds it */
    const uint8_t *frames_end;
    uintptr_t shift; /* from where the module is mapped here to where its code runs */
};

/* A function's entry, together with what it takes from its common entry (CIE). */
struct fde {
    uintptr_t start;
    uintptr_t size;
    struct cursor common_program;
    struct cursor program;
    uint64_t code_alignment;
    uint64_t data_alignment;
    uint8_t pointer_encoding;
    bool is_signal_frame;
};

/* Fills in all of `tables` but `frames_end`, which the caller knows from the module's segments. */
bool eh_read_header(struct eh_tables *tables, struct cursor header);

/* `address` is that of the entry here. `pc` and fde->start are where the code runs. */
bool eh_decode_fde(const struct eh_tables *tables, uintptr_t address, struct fde *fde);

bool eh_find_fde(const struct eh_tables *tables, uintptr_t pc, struct fde *fde);

/* A function with unwind data, or all the code between two of them. */
struct eh_stretch {
    uintptr_t start;
    uintptr_t size;
    bool has_data;
};

/* `pc` lies in code that reaches from `start` to `end`. */
struct eh_stretch eh_stretch_at(const struct eh_tables *tables, uintptr_t pc, uintptr_t start,
                                uintptr_t end);

/* For each stretch of code, the index entry that was last found in it: where to look first. */
enum { EH_HINTS = 2048, EH_HINT_STRETCH = 16 * 1024 };

HIDDEN extern _Atomic uint32_t eh_search_hints[EH_HINTS];

static ALWAYS_INLINE _Atomic uint32_t *eh_search_hint(uintptr_t pc)
{
    return &eh_search_hints[pc / EH_HINT_STRETCH % EH_HINTS];
}

/* Sets the hints for all of a module's code, in one pass over its index. */
void eh_fill_hints(const struct eh_tables *tables);

uintptr_t eh_read_pointer(struct cursor *cursor, uint8_t encoding);

#endif
