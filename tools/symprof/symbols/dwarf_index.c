#include "symbols/dwarf_index.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <elfutils/version.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "symbols/dwarf_names.h"
#include "symbols/dwarf_open.h"
#include "symbols/file_search.h"
#include "symbols/line_prefetch.h"
#include "util/text.h"

/* Beyond this, reading every unit would hold up the report. */
enum { MAX_SEARCHED_BYTES = 32 << 20 };

/* A node of the tree  module > unit > function > inlined call > inlined call...
 * Its children are listed when an address first falls in it. */
struct scope {
    Dwarf_Die die;
    enum search { NOT_SEARCHED, SEARCHED, SEARCHED_THOROUGHLY } search;
    struct range_index children;
    /* Of a function or an inlined call: the function, and where it is called. Read on first use. */
    struct source_frame *call;
};

struct dwarf_index {
    const struct elf_file *file;
    struct elf_file *shared_file;
    struct dwarf_file own, shared;
    struct dwarf_names names;
    struct range_index units;
    ARRAY(struct scope) scopes;
    /* Keys of a unit's scope, or NO_ID for any, and a function's symbol, or NULL once it is read.
     */
    struct key_table definitions;
    bool has_warned_of_split;
};

static void add_scope(struct dwarf_index *index, Dwarf_Die *die, struct range_index *siblings)
{
    /* Most functions are mere declarations, which this tells much faster. */
    if (!dwarf_hasattr(die, DW_AT_low_pc) && !dwarf_hasattr(die, DW_AT_ranges))
        return;
    size_t count = siblings->ranges.count;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        /* The linker leaves what it discards at address 0 or so, where it may reach real code. */
        if (start < end && range_index_find(&index->file->code, start))
            range_index_add(siblings, start, end, index->scopes.count);
    if (siblings->ranges.count > count)
        ARRAY_PUSH(index->scopes, (struct scope){.die = *die});
}

static bool is_mere_container(int tag)
{
    return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_lexical_block ||
           tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

struct gathering {
    int tag;
    bool is_thorough; /* also looks inside functions and types */
    bool is_cxx;
    struct range_index found;
};

/* Classes are most of a C++ unit, but only local and unnamed ones define their methods inside. */
static bool may_hold_code(const struct gathering *gathering, Dwarf_Die *parent, Dwarf_Die *die)
{
    if (is_mere_container(dwarf_tag(die)))
        return true;
    if (!gathering->is_thorough || !dwarf_haschildren(die))
        return false;
    if (!gathering->is_cxx || dwarf_tag(die) == DW_TAG_subprogram ||
        !dwarf_hasattr(die, DW_AT_name))
        return true;
    return dwarf_tag(parent) != DW_TAG_namespace && dwarf_tag(parent) != DW_TAG_compile_unit;
}

static void gather(struct dwarf_index *index, struct gathering *gathering, Dwarf_Die *parent,
                   int depth)
{
    Dwarf_Die die;
    FOR_EACH_CHILD (die, parent) {
        if (dwarf_tag(&die) == gathering->tag)
            add_scope(index, &die, &gathering->found);
        if (depth < MAX_DIE_DEPTH && may_hold_code(gathering, parent, &die))
            gather(index, gathering, &die, depth + 1);
    }
}

static bool is_cxx(int language)
{
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_11 ||
           language == DW_LANG_C_plus_plus_14;
}

static void warn_of_split(const struct dwarf_index *index)
{
    const char *path = index->file->path, *package = intern_format("%s.dwp", path);
    if (access(package, F_OK) != 0)
        complain("%s: inlined functions are not shown, since .dwo files are missing or out of "
                 "date. Put them where they were built%s",
                 path, _ELFUTILS_PREREQ(0, 191) ? ", or their .dwp package beside this file" : "");
    else if (_ELFUTILS_PREREQ(0, 191))
        complain("%s: inlined functions are not shown, since %s is damaged or of another build. "
                 "Make it again, or put the .dwo files where they were built",
                 path, package);
    else
        complain(
            "%s: inlined functions are not shown, since %s cannot be read: that needs elfutils "
            "0.191 or later, and symprof was built with 0.%d. Put the .dwo files where they "
            "were built, or build without -gsplit-dwarf",
            path, package, _ELFUTILS_VERSION);
}

/* For a unit that is split into a .dwo file, the part that is there. */
static Dwarf_Die contents_of(struct dwarf_index *index, Dwarf_Die die)
{
    uint8_t type;
    Dwarf_Die split;
    if (dwarf_cu_info(die.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) != 0 ||
        type != DW_UT_skeleton)
        return die;
    if (split.addr)
        return split;
    if (!index->has_warned_of_split)
        warn_of_split(index);
    index->has_warned_of_split = true;
    return die;
}

/* The child of a scope that holds the address, or NO_ID. */
static uint32_t find_child(struct dwarf_index *index, uint32_t parent, int tag, enum search search,
                           uint64_t address)
{
    if (index->scopes.items[parent].search < search) {
        struct gathering gathering = {.tag = tag, .is_thorough = search == SEARCHED_THOROUGHLY};
        Dwarf_Die die = index->scopes.items[parent].die;
        if (tag == DW_TAG_subprogram) {
            die = contents_of(index, die);
            gathering.is_cxx = is_cxx(dwarf_srclang(&die));
        }
        gather(index, &gathering, &die, 0);
        range_index_sort(&gathering.found);

        struct scope *scope = &index->scopes.items[parent];
        range_index_release(&scope->children);
        scope->children = gathering.found;
        scope->search = search;
    }
    const struct range *child = range_index_find(&index->scopes.items[parent].children, address);
    return child ? (uint32_t)child->item : NO_ID;
}

static uint32_t find_function(struct dwarf_index *index, uint32_t unit, uint64_t address)
{
    uint32_t function = find_child(index, unit, DW_TAG_subprogram, SEARCHED, address);
    if (function != NO_ID)
        return function;
    return find_child(index, unit, DW_TAG_subprogram, SEARCHED_THOROUGHLY, address);
}

static const struct source_frame *describe_call(struct dwarf_index *index, struct scope *scope)
{
    if (scope->call)
        return scope->call;
    Dwarf_Attribute file;
    scope->call = xcalloc(1, sizeof *scope->call);
    const struct described_function *described = dwarf_names_function(&index->names, &scope->die);
    *scope->call = (struct source_frame){
        described->function,
        dwarf_names_file(&index->names, dwarf_attr(&scope->die, DW_AT_call_file, &file)),
        dwarf_number(&scope->die, DW_AT_call_line), described->outranks_symbol};
    return scope->call;
}

static void locate_address(struct dwarf_index *index, Dwarf_Die *unit, uint64_t address,
                           struct source_frame *frame)
{
    Dwarf_Die twin = line_prefetch_unit(index->names.prefetch, unit);
    Dwarf_Line *row = dwarf_getsrc_die(&twin, address);
    int number = 0;
    dwarf_lineno(row, &number);
    frame->file = dwarf_names_path(&index->names, unit, dwarf_linesrc(row, NULL, NULL));
    frame->line = number;
}

static void reverse(source_frames *frames)
{
    for (size_t i = 0, j = frames->count - 1; i < j; i++, j--) {
        struct source_frame outer = frames->items[i];
        frames->items[i] = frames->items[j];
        frames->items[j] = outer;
    }
}

void dwarf_index_find(struct dwarf_index *index, uint64_t address, source_frames *frames)
{
    const struct range *unit = range_index_find(&index->units, address);
    if (!unit)
        return;
    uint32_t scope = find_function(index, (uint32_t)unit->item, address);
    while (scope != NO_ID && frames->count < MAX_DIE_DEPTH) {
        const struct source_frame *call = describe_call(index, &index->scopes.items[scope]);
        if (frames->count > 0) {
            frames->items[frames->count - 1].file = call->file;
            frames->items[frames->count - 1].line = call->line;
        }
        ARRAY_PUSH(*frames, (struct source_frame){.function = call->function,
                                                  .outranks_symbol = call->outranks_symbol});
        scope = find_child(index, scope, DW_TAG_inlined_subroutine, SEARCHED, address);
    }
    if (frames->count == 0)
        ARRAY_PUSH(*frames, (struct source_frame){
                                .function = {intern(""), intern(""), intern(""), 0, NULL}});
    reverse(frames);
    locate_address(index, &index->scopes.items[unit->item].die, address, &frames->items[0]);
}

const char *dwarf_index_complete_path(struct dwarf_index *index, uint64_t address, const char *name)
{
    const struct range *range = range_index_find(&index->units, address);
    Dwarf_Die *unit = range ? &index->scopes.items[range->item].die : NULL;
    const char *path = unit ? dwarf_diename(unit) : NULL;
    return path && strcmp(base_name(path), name) == 0 ? dwarf_names_path(&index->names, unit, path)
                                                      : name;
}

static bool add_definition(struct dwarf_index *index, uint32_t unit, const char *symbol)
{
    uint64_t key[] = {unit, (uintptr_t)symbol};
    bool added;
    key_table_add(&index->definitions, key, sizeof key, &added);
    return added;
}

static void add_definitions(struct dwarf_index *index, uint32_t unit, Dwarf_Die *parent, int depth)
{
    Dwarf_Die die;
    FOR_EACH_CHILD (die, parent) {
        if (dwarf_tag(&die) == DW_TAG_subprogram && !dwarf_hasattr(&die, DW_AT_declaration)) {
            const char *symbol = dwarf_symbol(&die);
            add_definition(index, unit, *symbol ? symbol : intern(dwarf_text(&die, DW_AT_name)));
        } else if (is_mere_container(dwarf_tag(&die)) && depth < MAX_DIE_DEPTH) {
            add_definitions(index, unit, &die, depth + 1);
        }
    }
}

static bool is_defined(struct dwarf_index *index, uint32_t unit, const char *symbol)
{
    bool is_unread = add_definition(index, unit, NULL);
    Dwarf_Die die;
    if (is_unread && unit != NO_ID) {
        die = contents_of(index, index->scopes.items[unit].die);
        add_definitions(index, unit, &die, 0);
    }
    /* The linker may have left a unit without any code, and so out of the index. */
    for (Dwarf_CU *next = NULL;
         is_unread && unit == NO_ID &&
         dwarf_get_units(index->own.dwarf, next, &next, NULL, NULL, &die, NULL) == 0;) {
        if (die.addr) {
            die = contents_of(index, die);
            add_definitions(index, unit, &die, 0);
        }
    }
    uint64_t key[] = {unit, (uintptr_t)symbol};
    return key_table_find(&index->definitions, key, sizeof key) != NO_ID;
}

enum definition dwarf_index_defines(struct dwarf_index *index, uint64_t address, const char *symbol,
                                    bool in_any_unit)
{
    const struct range *range = range_index_find(&index->units, address);
    if (!range)
        return DEFINITION_UNKNOWN;
    uint32_t unit = (uint32_t)range->item;
    Dwarf_Die die = index->scopes.items[unit].die;
    /* An assembler describes each name of a function as a function. */
    if (dwarf_srclang(&die) == DW_LANG_Mips_Assembler)
        return DEFINITION_ABSENT;
    if (find_function(index, unit, address) == NO_ID)
        return DEFINITION_UNKNOWN;
    if (is_defined(index, unit, symbol))
        return DEFINITION_FOUND;
    const char *name = dwarf_diename(&die);
    if (!in_any_unit && !(name && strcmp(name, "<artificial>") == 0))
        return DEFINITION_ABSENT;
    Elf_Data *all = elf_file_section_data(index->file, ".debug_info");
    if (all && all->d_size > MAX_SEARCHED_BYTES)
        return DEFINITION_UNKNOWN;
    return is_defined(index, NO_ID, symbol) ? DEFINITION_FOUND : DEFINITION_ABSENT;
}

/* The work that can go on while the line tables are parsed. */
static void read_functions(struct dwarf_index *index, uint64_t address)
{
    const struct range *unit = range_index_find(&index->units, address);
    for (uint32_t scope = unit ? find_function(index, (uint32_t)unit->item, address) : NO_ID;
         scope != NO_ID;
         scope = find_child(index, scope, DW_TAG_inlined_subroutine, SEARCHED, address))
        if (index->scopes.items[scope].search == NOT_SEARCHED)
            dwarf_names_add_function(&index->names, &index->scopes.items[scope].die);
}

void dwarf_index_expect(struct dwarf_index *index, const struct range_index *addresses)
{
    /* Later addresses are few, and the tables that were parsed for the first must stay. */
    if (index->names.prefetch)
        return;
    struct key_table units = {0};
    for (size_t i = 0; i < addresses->ranges.count; i++) {
        const struct range *unit =
            range_index_find(&index->units, addresses->ranges.items[i].start);
        if (!unit)
            continue;
        Dwarf_Off offset = dwarf_dieoffset(&index->scopes.items[unit->item].die);
        key_table_add(&units, &offset, sizeof offset, NULL);
    }
    index->names.prefetch = line_prefetch_start(index->own.dwarf, &units);
    for (size_t i = 0; i < addresses->ranges.count; i++)
        read_functions(index, addresses->ranges.items[i].start);
}

void dwarf_index_find_members(struct dwarf_index *index, struct member_query *queries, size_t count)
{
    dwarf_find_members(index->own.dwarf, &index->names.tree, queries, count);
}

void dwarf_index_attach_shared_file(struct dwarf_index *index, const struct symbol_options *options)
{
    struct error error;
    const char *name;
    const void *id;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(index->own.dwarf, &name, &id);
    if (size <= 0)
        return;
    index->shared_file =
        find_shared_debug_file(index->file, name, build_id_text(id, (size_t)size), options);
    if (!index->shared_file)
        complain("%s: some inlined functions are not shown, since %s is missing or out of date. "
                 "Give it with --debug-file",
                 index->file->path, name);
    else if (dwarf_file_open(&index->shared, index->shared_file, &error))
        dwarf_setalt(index->own.dwarf, index->shared.dwarf);
    else
        complain("%s", error.text);
}

struct dwarf_index *dwarf_index_open(struct elf_file *file, struct error *error)
{
    struct dwarf_index *index = xcalloc(1, sizeof *index);
    index->file = file;
    if (!dwarf_file_open(&index->own, file, error)) {
        dwarf_index_close(index);
        return NULL;
    }
    /* Units are asked for their own ranges, since clang writes no .debug_aranges. */
    Dwarf_Die die;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(index->own.dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;)
        if (die.addr)
            add_scope(index, &die, &index->units);
    range_index_sort(&index->units);
    return index;
}

void dwarf_index_close(struct dwarf_index *index)
{
    if (!index)
        return;
    for (size_t i = 0; i < index->scopes.count; i++) {
        range_index_release(&index->scopes.items[i].children);
        free(index->scopes.items[i].call);
    }
    free(index->scopes.items);
    range_index_release(&index->units);
    key_table_release(&index->definitions);
    line_prefetch_release(index->names.prefetch);
    dwarf_names_release(&index->names);
    dwarf_file_close(&index->own);
    dwarf_file_close(&index->shared);
    elf_file_close(index->shared_file);
    free(index);
}
