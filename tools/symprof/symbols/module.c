#include "symbols/module.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/demangle.h"
#include "symbols/dwarf_index.h"
#include "symbols/file_identity.h"
#include "symbols/lambda_numbers.h"
#include "symbols/shared_code.h"
#include "symbols/short_names.h"
#include "symbols/unwind_extents.h"
#include "util/text.h"

/* Runs beside the main thread, so it may neither intern nor print. */
static void *read_tables(void *argument)
{
    struct module *module = argument;
    struct elf_file *described = module->debug ? module->debug : module->binary;
    if (elf_file_has_dwarf(described))
        module->dwarf = dwarf_index_open(described, &module->dwarf_error);
    const struct elf_file *files[] = {module->binary, module->debug, module->mini_debug};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (files[i])
            symbol_table_add_file(&module->symbols, files[i]);
    symbol_table_sort(&module->symbols);
    return NULL;
}

void module_place(struct module *module, const struct mapping *mapping)
{
    /* Without real mappings, only a program at its linked addresses can be named. */
    module->bias = 0;
    if (mapping->start != 0)
        module->bias = mapping->start - elf_file_mapping_address(module->binary, mapping->offset,
                                                                 mapping->limit - mapping->start);
}

struct module *module_start_opening(const struct mapping *mapping,
                                    const struct symbol_options *options,
                                    struct search_failure *failure)
{
    struct elf_file *binary = find_binary(mapping, options, failure);
    if (!binary)
        return NULL;
    struct module *module = xcalloc(1, sizeof *module);
    module->binary = binary;
    module->label = base_name(*mapping->path ? original_path(mapping->path) : binary->path);
    module_place(module, mapping);
    if (!elf_file_has_dwarf(binary))
        module->debug = find_debug_file(binary, original_path(mapping->path), options);
    Elf_Data *packed = module->debug ? NULL : elf_file_section_data(binary, ".gnu_debugdata");
    if (packed)
        module->mini_debug = elf_file_from_bytes(binary->path, packed->d_buf, packed->d_size);
    module->has_reader = pthread_create(&module->reader, NULL, read_tables, module) == 0;
    return module;
}

void module_finish_opening(struct module *module, const struct symbol_options *options)
{
    if (module->has_reader)
        pthread_join(module->reader, NULL);
    else
        read_tables(module);
    if (module->dwarf)
        dwarf_index_attach_shared_file(module->dwarf, options);
    else if (*module->dwarf_error.text)
        complain("%s", module->dwarf_error.text);
}

void module_close(struct module *module)
{
    if (!module)
        return;
    range_index_release(&module->unwind_extents);
    unsized_release(&module->unsized);
    plt_release(&module->plt);
    symbol_table_release(&module->symbols);
    dwarf_index_close(module->dwarf);
    elf_file_close(module->mini_debug);
    elf_file_close(module->debug);
    elf_file_close(module->binary);
    free(module);
}

static const struct range *find_unwind_extent(struct module *module, uint64_t address)
{
    if (!module->has_read_unwind_extents)
        unwind_extents_read(module->binary, &module->unwind_extents);
    module->has_read_unwind_extents = true;
    return range_index_find(&module->unwind_extents, address);
}

/* The stretch of its section around the address that has no unwind data. */
static struct extent find_gap(const struct module *module, uint64_t address)
{
    const struct range *section = range_index_find(&module->binary->code, address);
    struct extent gap = {0, UINT64_MAX};
    if (section)
        gap = (struct extent){section->start, section->end};
    else
        range_index_narrow_gap(&module->binary->code, address, &gap);
    range_index_narrow_gap(&module->unwind_extents, address, &gap);
    return gap;
}

static bool find_in_gap(struct module *module, uint64_t address, struct symbol *symbol)
{
    struct extent gap = module->unsized.room;
    if (address < gap.start || address >= gap.end)
        gap = symbol_table_room(&module->symbols, address, find_gap(module, address));
    if (range_index_find(&module->binary->code, address) &&
        unsized_find(&module->unsized, &module->symbols, module->binary, gap, address, symbol))
        return true;

    /* Code that nothing describes may be many functions, so its name gives both of its ends. */
    range_index_narrow_gap(&module->unsized.index, address, &gap);
    const char *name =
        intern_format("%s+0x%" PRIx64 "..0x%" PRIx64, module->label, gap.start, gap.end);
    *symbol = (struct symbol){.name = name, .file = intern(""), .extent = gap};
    return false;
}

bool module_find_symbol(struct module *module, uint64_t address, struct symbol *symbol)
{
    if (symbol_table_find(&module->symbols, address, symbol) ||
        plt_find(&module->plt, module->binary, &module->symbols, address, symbol))
        return true;
    const struct range *function = find_unwind_extent(module, address);
    if (!function)
        return find_in_gap(module, address, symbol);
    /* Assembly without .size has a symbol of no extent, which the unwind data then supplies. */
    bool is_named = symbol_table_find_start(&module->symbols, function->start, symbol) &&
                    symbol->extent.end == function->start;
    if (!is_named) {
        symbol->name = intern_format("%s+0x%" PRIx64, module->label, function->start);
        symbol->file = intern("");
    }
    symbol->extent = (struct extent){function->start, function->end};
    return is_named;
}

static const char *demangle_stub_or_function(const char *symbol)
{
    const char *suffix = ends_with(symbol, PLT_SUFFIX) ? PLT_SUFFIX : "";
    const char *name = demangle(intern_bytes(symbol, strlen(symbol) - strlen(suffix)));
    return name ? intern_format("%s%s", name, suffix) : symbol;
}

static const char *name_by_symbol(struct module *module, const char *symbol, const char *in_dwarf)
{
    if (module->last_symbol != symbol || module->last_in_dwarf != in_dwarf)
        module->last_name = with_lambda_numbers(demangle_stub_or_function(symbol), in_dwarf);
    module->last_symbol = symbol;
    module->last_in_dwarf = in_dwarf;
    return module->last_name;
}

/* Their cost then goes to the line of the call. */
static void drop_nameless_inlines(source_frames *frames)
{
    size_t kept = 0;
    for (size_t i = 0; i < frames->count; i++)
        if (*frames->items[i].function.name || i == frames->count - 1)
            frames->items[kept++] = frames->items[i];
    frames->count = kept;
}

static const char *sharers_at(struct module *module, uint64_t start)
{
    if (module->last_start != start)
        module->last_sharers = find_sharers(&module->symbols, module->dwarf, start);
    module->last_start = start;
    return module->last_sharers;
}

/* DWARF describes shared code as one of its functions. What that one inlined says nothing about the
 * others, unless all are instances of one template. */
static void keep_what_sharers_share(source_frames *frames)
{
    struct source_frame physical = frames->items[frames->count - 1];
    if (frames->count > 1 && !are_instances_of_one(physical.function.sharers)) {
        frames->items[0] = physical;
        frames->count = 1;
    }
}

bool module_find_frames(struct module *module, uint64_t address, source_frames *frames,
                        struct function *inlined_as)
{
    const char *none = intern("");
    frames->count = 0;
    if (module->dwarf)
        dwarf_index_find(module->dwarf, address, frames);
    if (frames->count == 0)
        ARRAY_PUSH(*frames,
                   (struct source_frame){.function = {none, none, none, 0, NULL}, .file = none});
    drop_nameless_inlines(frames);

    struct source_frame *physical = &frames->items[frames->count - 1];
    struct function *function = &physical->function;
    if (inlined_as)
        *inlined_as = *function;
    /* The symbol is preferred, since it is what callers use: malloc, where DWARF has
     * __libc_malloc. */
    struct symbol symbol;
    bool has_symbol = module_find_symbol(module, address, &symbol);
    if (!has_symbol && *function->name)
        return true;
    if (function->system_name != symbol.name && !physical->outranks_symbol)
        function->name = name_by_symbol(module, symbol.name, function->name);
    function->system_name = symbol.name;
    /* The symbol's file has no folder, so it would differ from DWARF's for the inlined copies. */
    if (!*function->file && *symbol.file)
        function->file = module->dwarf
                             ? dwarf_index_complete_path(module->dwarf, address, symbol.file)
                             : symbol.file;
    function->sharers = has_symbol ? sharers_at(module, symbol.extent.start) : NULL;
    if (function->sharers)
        keep_what_sharers_share(frames);
    return has_symbol;
}
