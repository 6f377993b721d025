#include "symbols/symbol_table.h"

#include <stdlib.h>
#include <string.h>

#include "symbols/clones.h"
#include "symbols/go_functions.h"
#include "util/text.h"

enum { VERSION_HIDDEN = 0x8000 };

struct raw_symbol {
    const char *name;
    const char *file;        /* of a local symbol, or NULL */
    const char *source_name; /* the name without version or clone suffix, once worked out */
    uint8_t binding, type;
    bool is_old_version;
};

static bool is_code(const struct elf_file *file, const GElf_Sym *symbol, const char *name)
{
    int type = GELF_ST_TYPE(symbol->st_info);
    if (symbol->st_shndx == SHN_UNDEF || !*name)
        return false;
    if (type == STT_FUNC || type == STT_GNU_IFUNC)
        return true;
    /* Assembly often leaves the type out. "$x" and the like only mark AArch64 code and data. */
    return type == STT_NOTYPE && name[0] != '$' && name[0] != '.' &&
           range_index_find(&file->code, symbol->st_value);
}

static void add_section(struct symbol_table *table, const struct elf_file *file, Elf_Scn *section,
                        const GElf_Shdr *header)
{
    Elf_Data *symbols = elf_getdata(section, NULL);
    Elf_Data *versions =
        header->sh_type == SHT_DYNSYM ? elf_file_section_data(file, ".gnu.version") : NULL;
    const char *source_file = NULL;
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
        const char *name = elf_strptr(file->elf, header->sh_link, symbol.st_name);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FILE)
            source_file = base_name(name);
        if (!name || !is_code(file, &symbol, name))
            continue;
        GElf_Versym version = 0;
        gelf_getversym(versions, i, &version);
        bool is_local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL;
        bool is_static = is_local && GELF_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT;
        table->has_locals |= is_local;
        range_index_add(&table->index, symbol.st_value, symbol.st_value + symbol.st_size,
                        table->symbols.count);
        ARRAY_PUSH(table->symbols, (struct raw_symbol){.name = name,
                                                       .file = is_static ? source_file : NULL,
                                                       .binding = GELF_ST_BIND(symbol.st_info),
                                                       .type = GELF_ST_TYPE(symbol.st_info),
                                                       .is_old_version = version & VERSION_HIDDEN});
    }
}

static void add_go_function(const char *name, struct extent extent, void *argument)
{
    struct symbol_table *table = argument;
    range_index_add(&table->index, extent.start, extent.end, table->symbols.count);
    ARRAY_PUSH(table->symbols,
               (struct raw_symbol){.name = name, .binding = STB_WEAK, .type = STT_FUNC});
}

void symbol_table_add_file(struct symbol_table *table, const struct elf_file *file)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_file_next_section(file, section, &header));) {
        if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)
            add_section(table, file, section, &header);
        table->is_go |= strcmp(elf_file_section_name(file, &header), ".go.buildinfo") == 0;
    }
    if (table->is_go && !elf_file_section(file, ".symtab", NULL))
        visit_go_functions(file, add_go_function, table);
    table->linker_can_fold |= elf_file_section(file, ".note.gnu.gold-version", NULL) ||
                              elf_file_section(file, ".note.bolt_info", NULL) ||
                              elf_file_was_made_by(file, "LLD") ||
                              elf_file_was_made_by(file, "mold");
}

void symbol_table_sort(struct symbol_table *table)
{
    range_index_sort(&table->index);
}

void symbol_table_release(struct symbol_table *table)
{
    free(table->symbols.items);
    range_index_release(&table->index);
    key_table_release(&table->exported);
}

static const char *unversioned_name(const struct raw_symbol *symbol)
{
    return intern_bytes(symbol->name, strcspn(symbol->name, "@"));
}

/* How unlikely it is that programs call the function by this name. */
static uint64_t obscurity(const struct raw_symbol *symbol)
{
    const char *version = strchr(symbol->name, '@');
    uint64_t score = symbol->type == STT_NOTYPE;
    score = score << 1 | (symbol->binding == STB_LOCAL);
    /* glibc's alias for its own calls to a function. */
    score = score << 1 | starts_with(symbol->name, "__GI_");
    score = score << 8 | (uint8_t)strspn(symbol->name, "_");
    score = score << 1 | (symbol->is_old_version || (version && version[1] != '@'));
    return score << 32 | strcspn(symbol->name, "@");
}

static bool is_better_alias(const struct raw_symbol *a, const struct raw_symbol *b)
{
    if (obscurity(a) != obscurity(b))
        return obscurity(a) < obscurity(b);
    if (a->binding != b->binding)
        return a->binding == STB_GLOBAL;
    return strcmp(a->name, b->name) < 0;
}

/* The best of the symbols that start at `start` and end at `least_end` or later. */
static const struct range *best_alias(const struct symbol_table *table, uint64_t start,
                                      uint64_t least_end)
{
    const struct range *best = NULL, *ranges = table->index.ranges.items;
    const struct raw_symbol *symbols = table->symbols.items;
    for (size_t i = range_index_rank(&table->index, start); i-- > 0 && ranges[i].start == start;)
        if (ranges[i].end >= least_end &&
            (!best || is_better_alias(&symbols[ranges[i].item], &symbols[best->item])))
            best = &ranges[i];
    return best;
}

/* A clone is always local. It is of a static function only if no exported one has its name. */
static bool has_exported(struct symbol_table *table, const char *name)
{
    if (key_table_count(&table->exported) == 0) {
        for (size_t i = 0; i < table->symbols.count; i++) {
            const struct raw_symbol *other = &table->symbols.items[i];
            if (!other->file || !*other->file)
                key_table_add(&table->exported, other->name, strlen(other->name), NULL);
        }
    }
    return key_table_find(&table->exported, name, strlen(name)) != NO_ID;
}

static bool describe(struct symbol_table *table, const struct range *range, struct symbol *symbol)
{
    if (!range)
        return false;
    struct raw_symbol *raw = &table->symbols.items[range->item];
    if (!raw->source_name) {
        const char *name = unversioned_name(raw);
        raw->source_name = table->is_go ? name : symbol_without_clone_suffix(name);
        if (raw->source_name != name && has_exported(table, raw->source_name))
            raw->file = NULL;
    }
    *symbol = (struct symbol){
        .name = raw->source_name,
        .file = intern(raw->file),
        .extent = {range->start, range->end},
        .is_local = raw->binding == STB_LOCAL,
        .is_weak = raw->binding == STB_WEAK,
        .is_label = raw->binding == STB_LOCAL && raw->type == STT_NOTYPE,
    };
    return true;
}

bool symbol_table_find(struct symbol_table *table, uint64_t address, struct symbol *symbol)
{
    const struct range *range = range_index_find(&table->index, address);
    return range && describe(table, best_alias(table, range->start, address + 1), symbol);
}

bool symbol_table_find_start(struct symbol_table *table, uint64_t address, struct symbol *symbol)
{
    return describe(table, best_alias(table, address, address), symbol);
}

bool symbol_table_next_unsized(struct symbol_table *table, struct extent extent,
                               struct symbol *symbol)
{
    const struct range_index *index = &table->index;
    size_t next = extent.start ? range_index_rank(index, extent.start - 1) : 0;
    return next < index->ranges.count && index->ranges.items[next].start < extent.end &&
           symbol_table_find_start(table, index->ranges.items[next].start, symbol);
}

struct extent symbol_table_room(const struct symbol_table *table, uint64_t address,
                                struct extent bounds)
{
    const struct range *ranges = table->index.ranges.items;
    size_t rank = range_index_rank(&table->index, address);
    for (size_t i = rank; i < table->index.ranges.count && ranges[i].start < bounds.end; i++)
        if (ranges[i].end > ranges[i].start)
            bounds.end = ranges[i].start;
    for (size_t i = rank; i-- > 0 && ranges[i].reach > bounds.start;)
        if (ranges[i].end > ranges[i].start && ranges[i].end > bounds.start)
            bounds.start = ranges[i].end;
    return bounds;
}

static int better_alias_first(const void *left, const void *right, void *symbols)
{
    const struct raw_symbol *a = (struct raw_symbol *)symbols + ((const struct range *)left)->item;
    const struct raw_symbol *b = (struct raw_symbol *)symbols + ((const struct range *)right)->item;
    return is_better_alias(b, a) - is_better_alias(a, b);
}

void symbol_table_aliases(struct symbol_table *table, uint64_t address, symbol_list *aliases)
{
    const struct range *ranges = table->index.ranges.items;
    const struct raw_symbol *symbols = table->symbols.items;
    size_t end = range_index_rank(&table->index, address), first = end;
    while (first > 0 && ranges[first - 1].start == address)
        first--;

    ARRAY(struct range) found = {0};
    for (size_t i = first; end - first > 1 && i < end; i++) {
        const struct raw_symbol *raw = &symbols[ranges[i].item];
        if (raw->type == STT_FUNC && ranges[i].end > address && !raw->is_old_version)
            ARRAY_PUSH(found, ranges[i]);
    }
    ARRAY_SORT(found, better_alias_first, symbols);
    for (size_t i = 0; i < found.count; i++) {
        /* Each of a module's files and tables may have the symbol. */
        const struct raw_symbol *raw = &symbols[found.items[i].item];
        const struct raw_symbol *last = i ? &symbols[found.items[i - 1].item] : NULL;
        struct symbol symbol;
        if ((!last || raw->file != last->file || strcmp(raw->name, last->name) != 0) &&
            describe(table, &found.items[i], &symbol))
            ARRAY_PUSH(*aliases, symbol);
    }
    free(found.items);
}

const char *symbol_table_indirect_name(const struct symbol_table *table, uint64_t address)
{
    const struct raw_symbol *best = NULL;
    const struct range *ranges = table->index.ranges.items;
    for (size_t i = range_index_rank(&table->index, address);
         i-- > 0 && ranges[i].start == address;) {
        const struct raw_symbol *symbol = &table->symbols.items[ranges[i].item];
        if (symbol->type == STT_GNU_IFUNC && (!best || is_better_alias(symbol, best)))
            best = symbol;
    }
    return best ? unversioned_name(best) : NULL;
}
