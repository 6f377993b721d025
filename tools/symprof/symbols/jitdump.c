#include "symbols/jitdump.h"

#include <stdlib.h>
#include <string.h>

#include "util/key_table.h"

enum { HEADER_SIZE = 40, RECORD_HEADER_SIZE = 16, LINE_ENTRY_SIZE = 16, FLAG_CPU_COUNTER = 1 };
enum { PADDING_AT = 16, FLAGS_AT = 32 };
enum record_kind { CODE_LOAD = 0, CODE_MOVE = 1, DEBUG_INFO = 2 };
enum { MAX_LINE_ENTRIES = 1 << 16 }; /* for one block; later ones are not read */

/* V8 marks its header thus, and shifts debug addresses by the size of an ELF header. */
#define V8_PADDING UINT32_C(0xdeadbeef)
enum { V8_ADDRESS_SHIFT = 0x40, V8_ALIGNMENT = 8 };

/* A read past the end gives zeros and sets `is_cut`. */
struct cursor {
    const uint8_t *at, *end;
    bool is_big_endian, is_cut;
};

struct dump {
    struct jit_code *code;
    uint64_t address_shift;
    struct cursor last_debug_info; /* at its entries */
    uint64_t last_debug_address;
    struct key_table code_indexes;
    ARRAY(struct jit_block) loads; /* by code index, for later moves */
};

static uint64_t take_number(struct cursor *cursor, size_t size)
{
    uint64_t value = 0;
    cursor->is_cut |= (size_t)(cursor->end - cursor->at) < size;
    if (cursor->is_cut)
        return 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | cursor->at[cursor->is_big_endian ? i : size - 1 - i];
    cursor->at += size;
    return value;
}

static struct jit_text take_text(struct cursor *cursor)
{
    const uint8_t *nul = memchr(cursor->at, 0, (size_t)(cursor->end - cursor->at));
    cursor->is_cut |= !nul;
    if (cursor->is_cut)
        return (struct jit_text){"", 0};
    struct jit_text text = {(const char *)cursor->at, (size_t)(nul - cursor->at)};
    cursor->at = nul + 1;
    return text;
}

static bool is_big_endian(const uint8_t *bytes)
{
    return bytes[0] == 'J';
}

static bool read_load(struct dump *dump, struct cursor *record, struct error *error)
{
    take_number(record, 8); /* pid and tid */
    take_number(record, 8); /* vma */
    uint64_t start = take_number(record, 8), size = take_number(record, 8);
    uint64_t index = take_number(record, 8);
    struct jit_block block = {.name = take_text(record), .lines_shift = -dump->address_shift};
    if (record->is_cut)
        return true;
    if (dump->last_debug_address == start) {
        block.lines = dump->last_debug_info.at;
        block.lines_end = dump->last_debug_info.end;
    }
    dump->last_debug_info = (struct cursor){0};

    bool added;
    uint32_t id = key_table_add(&dump->code_indexes, &index, sizeof index, &added);
    if (id == MAX_JIT_BLOCKS)
        return fail(error, "it has more than %d pieces of code", MAX_JIT_BLOCKS);
    if (added)
        ARRAY_PUSH(dump->loads, block);
    dump->loads.items[id] = block;
    return jit_code_add(dump->code, start, size, block, error);
}

static bool read_move(struct dump *dump, struct cursor *record, struct error *error)
{
    take_number(record, 8); /* pid and tid */
    take_number(record, 8); /* vma */
    uint64_t from = take_number(record, 8), to = take_number(record, 8);
    uint64_t size = take_number(record, 8), index = take_number(record, 8);
    uint32_t id = key_table_find(&dump->code_indexes, &index, sizeof index);
    if (record->is_cut || id >= dump->loads.count)
        return true;
    dump->loads.items[id].lines_shift += to - from;
    return jit_code_add(dump->code, to, size, dump->loads.items[id], error);
}

static bool read_records(struct dump *dump, struct cursor *file, uint64_t end_ns,
                         struct error *error)
{
    for (;;) {
        struct cursor record = *file;
        uint64_t kind = take_number(&record, 4), size = take_number(&record, 4);
        uint64_t time = take_number(&record, 8);
        if (record.is_cut || size < RECORD_HEADER_SIZE || size > (size_t)(file->end - file->at))
            return true;
        record.end = file->at += size;
        if (time > end_ns)
            continue;
        if (kind == DEBUG_INFO) {
            dump->last_debug_address = take_number(&record, 8);
            dump->last_debug_info = record;
        }
        if ((kind == CODE_LOAD && !read_load(dump, &record, error)) ||
            (kind == CODE_MOVE && !read_move(dump, &record, error)))
            return false;
    }
}

static uint64_t header_field(const uint8_t *bytes, size_t offset, size_t size)
{
    struct cursor field = {bytes + offset, bytes + HEADER_SIZE, is_big_endian(bytes), false};
    return take_number(&field, size);
}

bool jitdump_read(struct jit_code *code, const uint8_t *bytes, size_t size, uint64_t end_ns,
                  struct error *error)
{
    if (size < HEADER_SIZE || (memcmp(bytes, "JiTD", 4) != 0 && memcmp(bytes, "DTiJ", 4) != 0))
        return fail(error, "it is not a jitdump file");
    uint64_t header_size = header_field(bytes, 8, 4);
    if (header_size < HEADER_SIZE || header_size > size)
        return fail(error, "its header is damaged");
    if (header_field(bytes, FLAGS_AT, 8) & FLAG_CPU_COUNTER)
        end_ns = UINT64_MAX;

    struct cursor file = {bytes + header_size, bytes + size, is_big_endian(bytes), false};
    struct dump dump = {.code = code};
    if (header_field(bytes, PADDING_AT, 4) == V8_PADDING)
        dump.address_shift = V8_ADDRESS_SHIFT;
    bool ok = read_records(&dump, &file, end_ns, error);
    key_table_release(&dump.code_indexes);
    free(dump.loads.items);
    return ok;
}

/* V8 often writes stray bytes, NULs among them, over the script's name in each entry. The code's
 * name, as in "JS:*run /app.js:1:13", has it too, and the entries' size shows which part that is.
 * Gives an empty text if none fits, as when the entries are of several scripts. */
static struct jit_text v8_script(struct jit_text name, uint64_t count, size_t entries_size)
{
    const char *end = name.bytes + name.size;
    for (int numbers = 0; numbers < 2 && end; numbers++)
        end = memrchr(name.bytes, ':', (size_t)(end - name.bytes));
    for (const char *at = name.bytes; end && count <= MAX_LINE_ENTRIES && at < end; at++)
        if (*at == ' ' &&
            entries_size - count * (LINE_ENTRY_SIZE + (size_t)(end - at)) < V8_ALIGNMENT)
            return (struct jit_text){at + 1, (size_t)(end - at - 1)};
    return (struct jit_text){"", 0};
}

uint32_t jitdump_find_line(const uint8_t *bytes, const struct jit_block *block, uint64_t address,
                           struct jit_text *file)
{
    if (!block->lines)
        return 0;
    struct cursor entries = {block->lines, block->lines_end, is_big_endian(bytes), false};
    uint64_t count = take_number(&entries, 8);
    struct jit_text script = {"", 0};
    if (header_field(bytes, PADDING_AT, 4) == V8_PADDING)
        script = v8_script(block->name, count, (size_t)(entries.end - entries.at));
    uint32_t found = 0;
    for (uint64_t i = 0; i < count && i < MAX_LINE_ENTRIES; i++) {
        uint64_t start = take_number(&entries, 8) + block->lines_shift;
        uint32_t line = (uint32_t)take_number(&entries, 4);
        take_number(&entries, 4); /* discriminator */
        struct jit_text name = script;
        if (script.size > 0)
            entries.at += script.size + 1;
        else
            name = take_text(&entries);
        if (entries.is_cut || start > address)
            break;
        found = line;
        /* A lone 0xff stands for the file of the entry before. */
        if (name.size != 1 || name.bytes[0] != '\xff')
            *file = name;
    }
    return found;
}
