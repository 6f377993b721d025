#include "symbols/unsized.h"

#include <stdlib.h>
#include <string.h>

#include "symbols/decoder.h"
#include "util/text.h"

struct flow {
    uint64_t end;
    bool is_sure; /* otherwise it goes at least that far */
};

/* Follows the code to a return or jump that no branch before it leads past. A forward jump may be a
 * tail call, so what follows it counts only once a branch leads back there, as in a loop that is
 * entered at its test. */
static struct flow follow_code(const struct elf_file *binary, struct extent extent)
{
    const uint8_t *code = elf_file_bytes(binary, extent);
    struct decoder decoder;
    if (!code || !decoder_open(&decoder, binary))
        return (struct flow){extent.start, false};

    uint64_t at = extent.start, farthest = 0, target;
    struct extent skipped = {0, 0};
    bool has_ended = false;
    while (at < extent.end && !has_ended) {
        const cs_insn *instruction =
            decoder_decode(&decoder, code + (at - extent.start), (struct extent){at, extent.end});
        if (instruction->id == 0)
            break;
        at += instruction->size;
        enum control control = decoder_control(&decoder);
        if (control != CONTROL_GOES_ON && decoder_branch_target(&decoder, &target) &&
            target >= extent.start && target < extent.end) {
            if (at > skipped.end && target < skipped.end)
                skipped = (struct extent){0, 0};
            if (control == CONTROL_LEAVES && at > farthest && target >= at && !skipped.start)
                skipped = (struct extent){at, target};
            farthest = target > farthest ? target : farthest;
        }
        has_ended = control == CONTROL_LEAVES && at > farthest;
    }
    decoder_close(&decoder);
    return skipped.start ? (struct flow){skipped.start, has_ended} : (struct flow){at, has_ended};
}

/* nasm calls the label .loop of the function f "f.loop". */
static bool is_named_within(const struct symbol *label, const struct symbol *function)
{
    return starts_with(label->name, function->name) && label->name[strlen(function->name)] == '.';
}

static void add_function(struct unsized_functions *found, const struct symbol *function,
                         uint64_t end)
{
    range_index_add(&found->index, function->extent.start, end, found->symbols.count);
    ARRAY_PUSH(found->symbols, *function);
}

/* A function lasts until the next one, and takes in the labels that its code reaches. */
static void divide_room(struct unsized_functions *found, struct symbol_table *table,
                        const struct elf_file *binary, struct extent room)
{
    struct symbol function, next;
    bool has_next = symbol_table_next_unsized(table, room, &next);
    while (has_next) {
        function = next;
        uint64_t start = function.extent.start, end;
        struct flow flow = {0};
        for (;;) {
            has_next = symbol_table_next_unsized(
                table, (struct extent){next.extent.start + 1, room.end}, &next);
            end = has_next ? next.extent.start : room.end;
            if (!has_next || !next.is_label)
                break;
            if (is_named_within(&next, &function))
                continue;
            if (!flow.end)
                flow = follow_code(binary, (struct extent){start, room.end});
            if (end >= flow.end && (flow.is_sure || function.is_label))
                break;
        }
        /* In a stripped file, the next function may have no symbol to mark it. */
        if (!table->has_locals)
            end = follow_code(binary, (struct extent){start, end}).end;
        add_function(found, &function, end);
    }
}

bool unsized_find(struct unsized_functions *found, struct symbol_table *table,
                  const struct elf_file *binary, struct extent room, uint64_t address,
                  struct symbol *symbol)
{
    if (found->room.start != room.start || found->room.end != room.end) {
        unsized_release(found);
        found->room = room;
        divide_room(found, table, binary, room);
        range_index_sort(&found->index);
    }
    const struct range *range = range_index_find(&found->index, address);
    if (!range)
        return false;
    *symbol = found->symbols.items[range->item];
    symbol->extent = (struct extent){range->start, range->end};
    return true;
}

void unsized_release(struct unsized_functions *found)
{
    range_index_release(&found->index);
    free(found->symbols.items);
    *found = (struct unsized_functions){0};
}
