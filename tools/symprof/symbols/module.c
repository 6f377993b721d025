#include "symbols/module.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/demangle.h"
#include "symbols/dwarf_index.h"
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

struct module *module_start_opening(const struct mapping *mapping,
                                    const struct symbol_options *options,
                                    struct search_failure *failure)
{
    struct elf_file *binary = find_binary(mapping, options, failure);
    if (!binary)
        return NULL;
    struct module *module = xcalloc(1, sizeof *module);
    module->binary = binary;
    module->label = base_name(*mapping->path ? mapping->path : binary->path);
    /* Without real mappings, only a program at its linked addresses can be named. */
    if (mapping->start != 0)
        module->bias = mapping->start - elf_file_mapping_address(binary, mapping->offset,
                                                                 mapping->limit - mapping->start);
    if (!elf_file_has_dwarf(binary))
        module->debug = find_debug_file(binary, mapping->path, options);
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

/* Code that nothing describes may be many functions, so its name gives both of its ends. */
static void describe_gap(const struct module *module, uint64_t address, struct symbol *symbol)
{
    const struct range *section = range_index_find(&module->binary->code, address);
    struct extent gap = {0, UINT64_MAX};
    if (section)
        gap = (struct extent){section->start, section->end};
    else
        range_index_narrow_gap(&module->binary->code, address, &gap);
    range_index_narrow_gap(&module->symbols.index, address, &gap);
    range_index_narrow_gap(&module->unwind_extents, address, &gap);
    const char *name =
        intern_format("%s+0x%" PRIx64 "..0x%" PRIx64, module->label, gap.start, gap.end);
    *symbol = (struct symbol){name, intern(""), gap};
}

bool module_find_symbol(struct module *module, uint64_t address, struct symbol *symbol)
{
    if (symbol_table_find(&module->symbols, address, symbol) ||
        plt_find(&module->plt, module->binary, &module->symbols, address, symbol))
        return true;
    const struct range *function = find_unwind_extent(module, address);
    if (!function) {
        describe_gap(module, address, symbol);
        return false;
    }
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

static const char *name_for_symbol(const char *symbol)
{
    const char *suffix = ends_with(symbol, PLT_SUFFIX) ? PLT_SUFFIX : "";
    const char *name = demangle(intern_bytes(symbol, strlen(symbol) - strlen(suffix)));
    return name ? intern_format("%s%s", name, suffix) : symbol;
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

bool module_find_frames(struct module *module, uint64_t address, source_frames *frames,
                        struct function *inlined_as)
{
    const char *none = intern("");
    frames->count = 0;
    if (module->dwarf)
        dwarf_index_find(module->dwarf, address, frames);
    if (frames->count == 0)
        ARRAY_PUSH(*frames, (struct source_frame){{none, none, none, 0}, none, 0});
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
    if (function->system_name != symbol.name) {
        if (module->last_symbol != symbol.name)
            module->last_name = name_for_symbol(symbol.name);
        module->last_symbol = symbol.name;
        function->name = module->last_name;
        function->system_name = symbol.name;
    }
    if (!*function->file)
        function->file = symbol.file;
    return has_symbol;
}
