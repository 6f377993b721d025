#include "symbols/dwarf_names.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/clones.h"
#include "symbols/demangle.h"
#include "symbols/demangle_fortran.h"
#include "symbols/dwarf_lambdas.h"
#include "symbols/dwarf_regions.h"
#include "symbols/lambda_numbers.h"
#include "symbols/line_prefetch.h"
#include "util/text.h"

enum { MAX_ENCLOSING_FUNCTIONS = 8 };

static const char *full_path(Dwarf_Die *unit, const char *entry)
{
    const char *folder = dwarf_text(unit, DW_AT_comp_dir);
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

static int language_of(Dwarf_Die *die)
{
    Dwarf_Die unit;
    return dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;
}

static bool has_scopes(int language)
{
    return language != DW_LANG_C && language != DW_LANG_C89 && language != DW_LANG_C99 &&
           language != DW_LANG_C11 && language != DW_LANG_Go;
}

static bool is_fortran(int language)
{
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08;
}

static struct described_function read_function(struct dwarf_names *names, Dwarf_Die *die,
                                               int nesting);

static const char *scope_name(struct dwarf_names *names, Dwarf_Die *scope)
{
    const char *name = dwarf_diename(scope);
    if (dwarf_tag(scope) == DW_TAG_namespace || dwarf_tag(scope) == DW_TAG_module)
        return name ? name : "(anonymous namespace)";
    if (!dwarf_is_class(scope))
        return NULL;
    if (name)
        return dwarf_number_lambda_arguments(&names->tree, scope, name);
    return dwarf_is_lambda(scope) ? dwarf_lambda_name(&names->tree, scope) : "{unnamed type}";
}

/* gcc gives no linkage name to a function that is local to its file, such as a lambda. Nor does it
 * say where the functions that it makes up are, so their scope stands in for that. */
static const char *qualified_name(struct dwarf_names *names, Dwarf_Die *die, int nesting,
                                  struct described_function *described)
{
    Dwarf_Die declaration = dwarf_declaration_of(*die);
    const char *own = dwarf_text(die, DW_AT_name), *prefix = "";
    int language = language_of(&declaration);
    if (!own || nesting > MAX_ENCLOSING_FUNCTIONS || !has_scopes(language))
        return intern(own);
    described->outranks_symbol = is_fortran(language);

    struct ancestry ancestry;
    dwarf_tree_ancestry(&names->tree, &declaration, &ancestry);
    size_t depth = ancestry_up_to_function(&ancestry);
    const char *region = find_region_suffix(own);
    if (depth > 0) {
        struct described_function host =
            read_function(names, &ancestry.dies[depth - 1], nesting + 1);
        if (region) {
            described->place = host.place;
            return intern_format("%s%s", host.function.name, region);
        }
        prefix = intern_format("%s::", host.function.name);
    }
    if (region && demangle(own))
        return demangle(own);
    for (; depth < ancestry.count; depth++) {
        const char *name = scope_name(names, &ancestry.dies[depth]);
        if (name)
            prefix = intern_format("%s%s::", prefix, name);
        if (name && *name == '{' && !dwarf_hasattr_integrate(die, DW_AT_decl_line)) {
            described->place = ancestry.dies[depth];
            described->function.start_line = dwarf_number(&described->place, DW_AT_decl_line);
        }
    }
    return intern_format("%s%s", prefix,
                         dwarf_number_lambda_arguments(&names->tree, &declaration, own));
}

/* Such a symbol lacks the type arguments, and the number of a closure. */
static const char *complete_rust_name(const char *name, const char *own)
{
    const char *closure = "{{closure}}";
    if (*own == '{' && ends_with(name, closure))
        return intern_format("%.*s%s", (int)(strlen(name) - strlen(closure)), name, own);
    if (strchr(own, '<') && !ends_with(name, ">"))
        return intern_format("%s%s", name, strchr(own, '<'));
    return name;
}

/* Spelled as gcc does. */
static const char *clang_region_name(struct dwarf_names *names, struct region_origin *origin,
                                     int nesting)
{
    const char *name = read_function(names, &origin->function, nesting + 1).function.name;
    size_t length = origin->has_other_instances ? strcspn(name, "<") : strlen(name);
    return intern_format("%.*s._omp_fn.%zu", (int)length, name, origin->number);
}

static struct described_function read_function(struct dwarf_names *names, Dwarf_Die *die,
                                               int nesting)
{
    struct described_function described = {.place = *die};
    struct function *function = &described.function;
    function->start_line = dwarf_number(die, DW_AT_decl_line);
    function->system_name = dwarf_symbol(die);
    function->name = demangle(function->system_name);

    struct region_origin origin;
    if ((!function->name || find_region_suffix(function->system_name)) &&
        nesting <= MAX_ENCLOSING_FUNCTIONS && dwarf_find_region_origin(die, &origin)) {
        function->name = function->system_name = clang_region_name(names, &origin, nesting);
        described.outranks_symbol = true;
    } else if (!function->name || strcmp(function->name, FORTRAN_PROGRAM) == 0) {
        /* A linkage name that is not mangled is an assembler's alias, such as __GI_memcpy. */
        function->name = function->system_name = qualified_name(names, die, nesting, &described);
    } else if (demangle_is_legacy_rust(function->system_name)) {
        const char *own = dwarf_text(die, DW_AT_name);
        function->name = complete_rust_name(function->name, own ? own : "");
    } else if (has_clang_lambda(function->name)) {
        function->name =
            with_lambda_numbers(function->name, qualified_name(names, die, nesting, &described));
    }
    return described;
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
        ARRAY_PUSH(names->functions, read_function(names, &origin, 0));
    return id;
}

const struct described_function *dwarf_names_function(struct dwarf_names *names, Dwarf_Die *die)
{
    uint32_t id = dwarf_names_add_function(names, die);
    struct described_function *described = &names->functions.items[id];
    Dwarf_Attribute file;
    if (!described->function.file)
        described->function.file = dwarf_names_file(
            names, dwarf_attr_integrate(&described->place, DW_AT_decl_file, &file));
    return described;
}

void dwarf_names_release(struct dwarf_names *names)
{
    dwarf_tree_release(&names->tree);
    free(names->functions.items);
    free((void *)names->paths.items);
    key_table_release(&names->function_index);
    key_table_release(&names->path_index);
}
