#include "symbols/dwarf_names.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/demangle.h"
#include "symbols/line_prefetch.h"
#include "symbols/symbol_table.h"
#include "util/text.h"

enum { MAX_REFERENCES = 16, MAX_ENCLOSING_FUNCTIONS = 8 };

int64_t dwarf_number(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &value) == 0
               ? (int64_t)value
               : 0;
}

static const char *text_attribute(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    return dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));
}

static const char *full_path(Dwarf_Die *unit, const char *entry)
{
    const char *folder = text_attribute(unit, DW_AT_comp_dir);
    /* libdw has already put the folder before some entries, which shows if it is relative too. */
    bool is_whole = entry[0] == '/' || !folder || !*folder ||
                    (starts_with(entry, folder) && entry[strlen(folder)] == '/');
    const char *path = is_whole ? intern(entry) : intern_format("%s/%s", folder, entry);
    /* Only the file system knows where ".." leads, as it may follow a link. */
    char *real = path[0] == '/' && strstr(path, "./") ? realpath(path, NULL) : NULL;
    return real ? intern_owned(real) : path;
}

const char *dwarf_names_path(struct dwarf_names *names, Dwarf_Die *unit, const char *entry)
{
    if (!entry || strcmp(entry, "???") == 0)
        return intern("");
    bool added;
    uint32_t id = key_table_add(&names->path_index, (const void *)&entry, sizeof entry, &added);
    if (added)
        ARRAY_PUSH(names->paths, full_path(unit, entry));
    return names->paths.items[id];
}

/* dwarf_decl_file would not do: it refuses file 0, which DWARF 5 allows and clang uses. */
const char *dwarf_names_file(struct dwarf_names *names, Dwarf_Attribute *attribute)
{
    Dwarf_Word number;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (dwarf_formudata(attribute, &number) != 0 ||
        !dwarf_cu_die(attribute->cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL))
        return intern("");
    Dwarf_Die twin = line_prefetch_unit(names->prefetch, &unit);
    if (dwarf_getsrcfiles(&twin, &files, NULL) != 0)
        return intern("");
    return dwarf_names_path(names, &unit, dwarf_filesrc(files, number, NULL, NULL));
}

/* A DIE has no link to its parent, so the way to it is found from the top of its unit. */
static bool step_toward(struct dwarf_names *names, Dwarf_Die *parent, Dwarf_Off target)
{
    bool added;
    uint32_t id = key_table_add(&names->parent_index, (const void *)&parent->addr,
                                sizeof parent->addr, &added);
    if (added) {
        struct range_index children = {0};
        Dwarf_Die child;
        for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child))
            range_index_add(&children, dwarf_dieoffset(&child), UINT64_MAX, 0);
        range_index_sort(&children);
        ARRAY_PUSH(names->children, children);
    }
    const struct range *child = range_index_find(&names->children.items[id], target);
    return child && dwarf_offdie(dwarf_cu_getdwarf(parent->cu), child->start, parent);
}

static Dwarf_Die declaration_of(Dwarf_Die die)
{
    for (int i = 0; i < MAX_REFERENCES; i++) {
        Dwarf_Attribute reference;
        Dwarf_Die next;
        if ((!dwarf_attr(&die, DW_AT_abstract_origin, &reference) &&
             !dwarf_attr(&die, DW_AT_specification, &reference)) ||
            !dwarf_formref_die(&reference, &next))
            break;
        die = next;
    }
    return die;
}

static bool is_type(int tag)
{
    return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

static const char *linkage_name(Dwarf_Die *die)
{
    const char *name = text_attribute(die, DW_AT_linkage_name);
    if (!name)
        name = text_attribute(die, DW_AT_MIPS_linkage_name);
    return symbol_without_clone_suffix(name ? name : "");
}

/* gcc gives no linkage name to a function that is local to its file, such as a lambda. */
static const char *qualified_name(struct dwarf_names *names, Dwarf_Die *function, int nesting)
{
    Dwarf_Die declaration = declaration_of(*function), scope;
    const char *own = text_attribute(function, DW_AT_name), *prefix = "";
    if (!own || nesting > MAX_ENCLOSING_FUNCTIONS || !dwarf_diecu(&declaration, &scope, NULL, NULL))
        return intern(own);
    int language = dwarf_srclang(&scope);
    if (language == DW_LANG_C || language == DW_LANG_C89 || language == DW_LANG_C99 ||
        language == DW_LANG_C11 || language == DW_LANG_Go)
        return intern(own);

    Dwarf_Off target = dwarf_dieoffset(&declaration);
    for (int depth = 0; depth < MAX_DIE_DEPTH && step_toward(names, &scope, target) &&
                        dwarf_dieoffset(&scope) != target;
         depth++) {
        const char *name = dwarf_diename(&scope);
        int tag = dwarf_tag(&scope);
        if (tag == DW_TAG_subprogram) {
            name = demangle(linkage_name(&scope));
            prefix =
                intern_format("%s::", name ? name : qualified_name(names, &scope, nesting + 1));
        } else if (tag == DW_TAG_namespace || tag == DW_TAG_module) {
            prefix = intern_format("%s%s::", prefix, name ? name : "(anonymous namespace)");
        } else if (is_type(tag) && name) {
            prefix = intern_format("%s%s::", prefix, name);
        } else if (is_type(tag)) {
            prefix = intern_format("%s{%s}::", prefix,
                                   starts_with(own, "operator()") ? "lambda" : "unnamed type");
        }
    }
    return intern_format("%s%s", prefix, own);
}

static struct function read_function(struct dwarf_names *names, Dwarf_Die *die)
{
    struct function function = {.start_line = dwarf_number(die, DW_AT_decl_line)};
    function.system_name = linkage_name(die);
    function.name = demangle(function.system_name);
    /* A linkage name that is not mangled is an assembler's alias, such as glibc's __GI_memcpy. */
    if (!function.name) {
        function.name = function.system_name = qualified_name(names, die, 0);
    } else if (demangle_is_legacy_rust(function.system_name) && !ends_with(function.name, ">")) {
        const char *own = text_attribute(die, DW_AT_name);
        if (own && strchr(own, '<'))
            function.name = intern_format("%s%s", function.name, strchr(own, '<'));
    }
    return function;
}

/* All inlined copies of a function share one origin. */
static Dwarf_Die origin_of(Dwarf_Die *die)
{
    Dwarf_Attribute reference;
    Dwarf_Die origin;
    return dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &reference), &origin) ? origin
                                                                                          : *die;
}

uint32_t dwarf_names_add_function(struct dwarf_names *names, Dwarf_Die *die)
{
    Dwarf_Die origin = origin_of(die);
    bool added;
    uint32_t id = key_table_add(&names->function_index, (const void *)&origin.addr,
                                sizeof origin.addr, &added);
    if (added)
        ARRAY_PUSH(names->functions, read_function(names, &origin));
    return id;
}

struct function dwarf_names_function(struct dwarf_names *names, Dwarf_Die *die)
{
    uint32_t id = dwarf_names_add_function(names, die);
    struct function *function = &names->functions.items[id];
    if (!function->file) {
        Dwarf_Die origin = origin_of(die);
        Dwarf_Attribute file;
        function->file =
            dwarf_names_file(names, dwarf_attr_integrate(&origin, DW_AT_decl_file, &file));
    }
    return *function;
}

void dwarf_names_release(struct dwarf_names *names)
{
    for (size_t i = 0; i < names->children.count; i++)
        range_index_release(&names->children.items[i]);
    free(names->children.items);
    free(names->functions.items);
    free((void *)names->paths.items);
    key_table_release(&names->parent_index);
    key_table_release(&names->function_index);
    key_table_release(&names->path_index);
}
