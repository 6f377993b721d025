#include "outside/address_space.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

/* Mapped, since only the pages that are used are to take memory. */
struct walk_tables {
    struct rule_cache rules;
    struct module_table modules;
    struct address_space *space;
};

/* The walker's entries never change, so it starts anew when one of them is no longer true. */
static void drop_tables(struct address_space *space)
{
    if (space->tables)
        munmap(space->tables, sizeof(*space->tables));
    space->tables = NULL;
    space->tables_version++;
    for (size_t i = 0; i < space->regions.count; i++)
        space->regions.items[i].module = NULL;
}

/* The index of the first region that ends above the address. */
static size_t rank_of(const struct address_space *space, uint64_t address)
{
    size_t low = 0, high = space->regions.count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (space->regions.items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct region *space_region_at(const struct address_space *space, uint64_t address)
{
    size_t rank = rank_of(space, address);

    return rank < space->regions.count && space->regions.items[rank].start <= address
               ? &space->regions.items[rank]
               : NULL;
}

static bool is_known(const struct address_space *space, const struct region *new)
{
    const struct region *old = space_region_at(space, new->start);

    return old && old->end >= new->end && old->file == new->file &&
           (!new->file || old->start - old->offset == new->start - new->offset);
}

/* Takes in what is left of a neighbour, so that a runtime's many small pieces stay few. */
static size_t add_piece(struct region *pieces, size_t count, struct region piece)
{
    if (piece.start >= piece.end)
        return count;
    if (count && !piece.file && !pieces[count - 1].file) {
        pieces[count - 1].end = piece.end;
        return count;
    }
    pieces[count] = piece;
    return count + 1;
}

void space_map(struct address_space *space, const struct mapped_range *range,
               struct code_file *file)
{
    struct region new = {range->start, range->end, range->offset, file, 0, NULL}, pieces[3];
    struct region before = {0}, after = {0};
    size_t first = rank_of(space, new.start - 1), end = first, count = 0;

    if (is_known(space, &new))
        return;
    new.bias = new.start - (file && file->elf ? elf_file_mapping_address(file->elf, new.offset,
                                                                         new.end - new.start)
                                              : new.offset);
    for (; end < space->regions.count && space->regions.items[end].start <= new.end; end++) {
        const struct region *old = &space->regions.items[end];

        if (old->module && old->start < new.end && old->end > new.start)
            drop_tables(space);
    }
    if (first < end) {
        before = space->regions.items[first];
        before.end = new.start;
        after = space->regions.items[end - 1];
        after.offset += new.end - after.start;
        after.start = new.end;
    }
    count = add_piece(pieces, add_piece(pieces, add_piece(pieces, count, before), new), after);

    ARRAY_RESERVE(space->regions, space->regions.count + count);
    memmove(space->regions.items + first + count, space->regions.items + end,
            (space->regions.count - end) * sizeof(*pieces));
    memcpy(space->regions.items + first, pieces, count * sizeof(*pieces));
    space->regions.count += first + count - end;
}

/* A module is only the part of its file that the region holds: V8 maps some of its code twice. */
static const struct module *discover(struct module_table *table, uintptr_t pc)
{
    const struct walk_tables *tables =
        (void *)((char *)table - offsetof(struct walk_tables, modules));
    struct region *region = space_region_at(tables->space, pc);

    if (!region || !region->file)
        return NULL;
    code_file_load(region->file);
    if (!region->module && region->file->can_walk) {
        const struct code_file *file = region->file;
        struct elf_image image = file->image;
        uintptr_t shift = (uintptr_t)region->bias - file->bias;

        elf_image_shift(&image, shift);
        image.code_start = (uintptr_t)MAX(image.code_start, region->start);
        image.code_end = (uintptr_t)MIN(image.code_end, region->end);
        image.readable_end = MIN(image.readable_end, image.code_end);

        struct module *module =
            image.code_start < image.code_end ? module_add(table, &image, file->path) : NULL;
        if (!module)
            return NULL;
        module->is_runtime = file->is_runtime;
        module_make_permanent(table, module);
        if (file->coroutine_return)
            table->landmarks.coroutine_return = file->coroutine_return + shift;
        region->module = module;
    }
    return region->module && module_holds(region->module, pc) ? region->module : NULL;
}

struct code_map space_code(struct address_space *space)
{
    if (!space->tables) {
        space->tables = mmap(NULL, sizeof(*space->tables), PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (space->tables == MAP_FAILED)
            die("out of memory");
        space->tables->space = space;
        space->tables->modules.discover = discover;
    }
    return (struct code_map){&space->tables->modules, &space->tables->rules};
}

struct address_space space_copy(const struct address_space *space)
{
    struct address_space copy = {.first_stack = space->first_stack};

    for (size_t i = 0; i < space->regions.count; i++)
        ARRAY_PUSH(copy.regions, space->regions.items[i]);
    drop_tables(&copy);
    return copy;
}

void space_release(struct address_space *space)
{
    drop_tables(space);
    free(space->regions.items);
    *space = (struct address_space){.tables_version = space->tables_version};
}
