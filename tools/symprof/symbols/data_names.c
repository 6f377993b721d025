#include "symbols/data_names.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/clones.h"
#include "symbols/demangle.h"
#include "symbols/dwarf_index.h"
#include "symbols/short_names.h"
#include "util/text.h"

struct variable {
    const char *symbol;
    const char *file; /* of a static one, or NULL */
    uint64_t start;
};

struct variables {
    ARRAY(struct variable) all;
    struct range_index index;
};

static void add_variables(struct variables *variables, const struct elf_file *file)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_file_next_section(file, section, &header));) {
        if (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM)
            continue;
        Elf_Data *symbols = elf_getdata(section, NULL);
        const char *source = NULL;
        GElf_Sym symbol;
        for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
            const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);
            int type = GELF_ST_TYPE(symbol.st_info);
            if (name && type == STT_FILE)
                source = *name ? base_name(name) : NULL;
            /* Compilers make up names that begin with a dot, as for variables that they merge. */
            if (!name || !*name || *name == '.' || type != STT_OBJECT ||
                symbol.st_shndx == SHN_UNDEF)
                continue;
            range_index_add(&variables->index, symbol.st_value, symbol.st_value + symbol.st_size,
                            variables->all.count);
            ARRAY_PUSH(variables->all,
                       (struct variable){name,
                                         GELF_ST_BIND(symbol.st_info) == STB_LOCAL ? source : NULL,
                                         symbol.st_value});
        }
    }
}

/* Without a version, a suffix of link-time optimization, or the number that gcc gives a function's
 * static variable. */
static const char *source_name(const char *symbol)
{
    const char *name = symbol_without_clone_suffix(intern_bytes(symbol, strcspn(symbol, "@")));
    const char *dot = strrchr(name, '.');
    if (dot && dot[1] && !dot[1 + strspn(dot + 1, "0123456789")])
        name = intern_bytes(name, (size_t)(dot - name));
    const char *demangled = demangle(name);
    return demangled ? short_name(demangled) : name;
}

/* Demangling every symbol would be slow, but a namesake's holds the last word of the name. */
static const char *last_word(const char *name)
{
    size_t start = strlen(name);
    while (start && !strchr(":>) ", name[start - 1]))
        start--;
    return name + start;
}

static const char *find_distinction(const struct variables *variables, const struct variable *own,
                                    const char *name)
{
    const char *distinction = intern(""), *word = last_word(name);
    for (size_t i = 0; i < variables->all.count; i++) {
        const struct variable *other = &variables->all.items[i];
        if (other->start == own->start || !strstr(other->symbol, word) ||
            source_name(other->symbol) != name)
            continue;
        if (!own->file || intern(own->file) == intern(other->file))
            return intern_format("at 0x%" PRIx64, own->start);
        distinction = intern(own->file);
    }
    return distinction;
}

void name_data(struct module *module, data_names *names)
{
    const struct elf_file *files[] = {module->binary, module->debug, module->mini_debug};
    struct variables variables = {0};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (files[i])
            add_variables(&variables, files[i]);
    range_index_sort(&variables.index);

    const char **distinctions = (const char **)xcalloc(variables.all.count, sizeof *distinctions);
    ARRAY(struct member_query) queries = {0};
    for (size_t i = 0; i < names->count; i++) {
        struct data_name *name = &names->items[i];
        const struct range *range = range_index_find(&variables.index, name->address);
        if (!range)
            continue;
        const struct variable *variable = &variables.all.items[range->item];
        name->path = source_name(variable->symbol);
        if (!distinctions[range->item])
            distinctions[range->item] = find_distinction(&variables, variable, name->path);
        name->distinction = distinctions[range->item];
        bool may_be_in_function =
            starts_with(variable->symbol, "_ZZ") || strchr(variable->symbol, '.');
        ARRAY_PUSH(queries, (struct member_query){variable->start, may_be_in_function,
                                                  name->address - variable->start, name->path});
    }
    if (module->dwarf && queries.count)
        dwarf_index_find_members(module->dwarf, queries.items, queries.count);
    for (size_t i = 0, next = 0; next < queries.count; i++) {
        if (names->items[i].path) {
            names->items[i].path = queries.items[next].path;
            names->items[i].offset = queries.items[next++].offset;
        }
    }
    free(queries.items);
    free((void *)distinctions);
    free(variables.all.items);
    range_index_release(&variables.index);
}
