#include "symbols/dwarf_regions.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"

/* A region is two functions: a wrapper on the line of the pragma, and the body. */
enum kind { ORDINARY, WRAPPER, BODY, OTHER_HELPER };

struct search {
    Dwarf_Files *files;
    const char *file;
    int64_t line;
    int64_t origin_line;
    struct region_origin *origin;
    ARRAY(int64_t) wrapper_lines;
};

static enum kind kind_of(Dwarf_Die *function)
{
    const char *name = dwarf_text(function, DW_AT_name);
    if (!name)
        name = dwarf_text(function, DW_AT_linkage_name);
    if (name && strstr(name, ".omp_outlined"))
        return strstr(name, "_debug__") ? BODY : WRAPPER;
    if (name && starts_with(name, ".omp_task_entry."))
        return BODY;
    return name && !strstr(name, ".omp") ? ORDINARY : OTHER_HELPER;
}

/* The unit's own file has two numbers, and may be spelled in two ways. */
static const char *file_of(const struct search *search, Dwarf_Die *function)
{
    size_t number = (size_t)dwarf_number(function, DW_AT_decl_file);
    const char *path = dwarf_filesrc(search->files, number, NULL, NULL);
    return path ? base_name(path) : "";
}

static void consider(struct search *search, Dwarf_Die *function)
{
    int64_t line = dwarf_number(function, DW_AT_decl_line);
    if (dwarf_hasattr(function, DW_AT_declaration) || line == 0 || line > search->line ||
        strcmp(file_of(search, function), search->file) != 0)
        return;
    enum kind kind = kind_of(function);
    if (kind == WRAPPER)
        ARRAY_PUSH(search->wrapper_lines, line);
    if (kind != ORDINARY || line < search->origin_line)
        return;
    /* DWARF does not say where a function ends, and a lambda has mostly ended by then. */
    const char *name = dwarf_text(function, DW_AT_name);
    if (name && starts_with(name, "operator()") && strstr(dwarf_symbol(function), "_ZZ"))
        return;
    if (line > search->origin_line)
        *search->origin = (struct region_origin){.function = *function};
    else if (dwarf_symbol(function) != dwarf_symbol(&search->origin->function))
        search->origin->has_other_instances = true;
    search->origin_line = line;
}

static void search_scope(struct search *search, Dwarf_Die *scope, int depth)
{
    Dwarf_Die child;
    FOR_EACH_CHILD (child, scope) {
        if (dwarf_tag(&child) == DW_TAG_subprogram)
            consider(search, &child);
        else if (dwarf_tag(&child) == DW_TAG_namespace && depth < MAX_ANCESTORS)
            search_scope(search, &child, depth + 1);
    }
}

bool dwarf_find_region_origin(Dwarf_Die *region, struct region_origin *origin)
{
    enum kind kind = kind_of(region);
    Dwarf_Die unit;
    if ((kind != WRAPPER && kind != BODY) || !dwarf_diecu(region, &unit, NULL, NULL))
        return false;
    struct search search = {.line = dwarf_number(region, DW_AT_decl_line), .origin = origin};
    if (dwarf_getsrcfiles(&unit, &search.files, NULL) != 0)
        return false;
    search.file = file_of(&search, region);
    search_scope(&search, &unit, 0);

    struct key_table lines = {0};
    for (size_t i = 0; i < search.wrapper_lines.count; i++)
        if (search.wrapper_lines.items[i] >= search.origin_line)
            key_table_add(&lines, &search.wrapper_lines.items[i], sizeof(int64_t), NULL);
    size_t count = key_table_count(&lines);
    key_table_release(&lines);
    free(search.wrapper_lines.items);
    origin->number = count - 1;
    return search.origin_line > 0 && count > 0;
}
