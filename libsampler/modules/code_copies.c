#include "modules/code_copies.h"

#include "base/memory.h"
#include "base/text.h"
#include "modules/loader.h"
#include "modules/own_modules.h"

enum { MAX_COPIES = 8, MAX_ORIGINALS = 32, LINE_SIZE = 96, COMPARED_BYTES = 8 };

struct code_mapping {
    uintptr_t start;
    uintptr_t size;
    uintptr_t file_offset;
    uint64_t device;
    uint64_t inode;
    const struct module *module;
};

struct originals {
    struct code_mapping mappings[MAX_ORIGINALS];
    unsigned count;
};

/* Only the thread that holds `is_searching` adds to these. */
static struct code_mapping copies[MAX_COPIES];
static atomic_uint copy_count;
static atomic_bool is_searching;

/* The line is "START-END r-xp OFFSET MAJOR:MINOR INODE PATH". */
static bool parse_code_mapping(const char *at, struct code_mapping *mapping)
{
    mapping->start = (uintptr_t)text_take_number(&at, 16);
    at++;
    mapping->size = (uintptr_t)text_take_number(&at, 16) - mapping->start;
    if (at[0] != ' ' || at[1] != 'r' || at[2] != '-' || at[3] != 'x')
        return false;
    at += sizeof " r-xp";
    mapping->file_offset = (uintptr_t)text_take_number(&at, 16);
    at++;
    mapping->device = text_take_number(&at, 16) << 32;
    at++;
    mapping->device |= text_take_number(&at, 16);
    at++;
    mapping->inode = text_take_number(&at, 10);
    return mapping->inode != 0;
}

static bool overlaps(const struct code_mapping *mapping, const struct module *module)
{
    return mapping->start < module->image.code_end &&
           module->image.code_start < mapping->start + mapping->size;
}

static bool note_original(char *line, void *argument)
{
    struct originals *originals = argument;
    struct code_mapping *mapping = &originals->mappings[originals->count];

    if (!parse_code_mapping(line, mapping))
        return false;
    for (unsigned id = PROGRAM_MODULE; id <= own_modules.count && id < MAX_MODULES; id++) {
        mapping->module = module_with_id(&own_modules, id);
        if (mapping->module->is_permanent && overlaps(mapping, mapping->module))
            return ++originals->count == MAX_ORIGINALS;
    }
    return false;
}

static const struct code_mapping *copy_at(uintptr_t address)
{
    for (unsigned i = copy_count; i-- > 0;) {
        if (address - copies[i].start < copies[i].size)
            return &copies[i];
    }
    return NULL;
}

static bool note_copy(char *line, void *argument)
{
    const struct originals *originals = argument;
    struct code_mapping *copy = &copies[copy_count];

    if (!parse_code_mapping(line, copy) || copy_at(copy->start))
        return false;
    for (unsigned i = 0; i < originals->count; i++) {
        const struct code_mapping *original = &originals->mappings[i];

        copy->module = original->module;
        if (copy->inode == original->inode && copy->device == original->device &&
            !overlaps(copy, copy->module))
            return ++copy_count == MAX_COPIES;
    }
    return false;
}

/* Most code outside the modules is generated and no copy, so each search waits twice as long. */
__attribute__((noinline)) static void search_now_and_then(void)
{
    static atomic_uint requests;
    static struct originals originals;
    unsigned request = requests++;
    char line[LINE_SIZE];

    if ((request & (request - 1)) != 0 || atomic_exchange(&is_searching, true))
        return;
    originals.count = 0;
    if (copy_count < MAX_COPIES) {
        loader_scan_maps(line, sizeof line, note_original, &originals);
        loader_scan_maps(line, sizeof line, note_copy, &originals);
    }
    is_searching = false;
}

void code_copies_reset_after_fork(void)
{
    is_searching = false;
}

/* The copy may have been unmapped since it was found, and other code put there. */
static bool is_same_code(uintptr_t in_copy, const struct module *module, uintptr_t in_module)
{
    uint64_t copied, original;

    return memory_copy(&copied, in_copy & -(uintptr_t)COMPARED_BYTES, COMPARED_BYTES) &&
           module_read_code(module, &(struct memory_reader){0},
                            in_module & -(uintptr_t)COMPARED_BYTES, (uint8_t *)&original,
                            COMPARED_BYTES) &&
           copied == original;
}

RARE_PATH bool code_copies_resolve(live_frame *frames, size_t depth)
{
    const struct code_mapping *checked = NULL;
    bool may_search = true;

    for (size_t i = 0; i < depth; i++) {
        uintptr_t address = (uintptr_t)(frames[i] & LIVE_ADDRESS_MASK);

        if ((frames[i] & LIVE_PSEUDO) || live_frame_module(frames[i]) != LIVE_NO_MODULE)
            continue;
        if (may_search && !copy_at(address)) {
            search_now_and_then();
            may_search = false;
        }

        const struct code_mapping *copy = copy_at(address);
        if (!copy)
            continue;

        const struct elf_image *image = &copy->module->image;
        uintptr_t original =
            image->code_start + (address - copy->start + copy->file_offset - image->file_offset);
        if (!module_holds(copy->module, original) ||
            (copy != checked && !is_same_code(address, copy->module, original)))
            continue;
        checked = copy;
        frames[i] = (frames[i] & LIVE_RETURN_ADDRESS) | original |
                    (uint64_t)copy->module->id << LIVE_MODULE_SHIFT;
    }
    return checked != NULL;
}
