#include "symbols/shared_code.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "profile/sharers.h"
#include "symbols/demangle.h"
#include "util/text.h"

struct candidates {
    symbol_list symbols; /* the one that programs call first */
    struct dwarf_index *dwarf;
    uint64_t start;
    bool linker_can_fold, are_all_mangled;
};

/* As __libc_malloc is of malloc. */
static bool is_internal_name(const char *name, const char *public)
{
    public += strspn(public, "_");
    return *name == '_' && strlen(name) > strlen(public) && ends_with(name, public) &&
           name[strlen(name) - strlen(public) - 1] == '_';
}

static bool is_function_of_its_own(const struct candidates *all, const struct symbol *symbol)
{
    /* These languages have no aliases to speak of. */
    if (all->are_all_mangled || demangle_is_rust(symbol->name))
        return true;
    const struct symbol *first = &all->symbols.items[0];
    if (symbol != first && is_internal_name(symbol->name, first->name))
        return false;
    /* Other than by the linker, only what is static in one file is folded, or is so under LTO. */
    if (!all->linker_can_fold && !symbol->is_local)
        return false;
    enum definition definition =
        all->dwarf ? dwarf_index_defines(all->dwarf, all->start, symbol->name, all->linker_can_fold)
                   : DEFINITION_UNKNOWN;
    if (definition != DEFINITION_UNKNOWN)
        return definition == DEFINITION_FOUND;
    return all->linker_can_fold ? !symbol->is_weak : *symbol->file;
}

struct sharer {
    const char *name, *parameters, *file;
    const char *instance; /* a legacy Rust symbol, which alone tells the instances of a generic */
};

static struct sharer describe(const struct symbol *symbol)
{
    const char *name = demangle(symbol->name);
    return (struct sharer){name ? name : symbol->name, demangle_parameters(symbol->name),
                           symbol->file, demangle_is_legacy_rust(symbol->name) ? symbol->name : ""};
}

static int compare_sharers(const void *left, const void *right, void *unused)
{
    const struct sharer *a = left, *b = right;
    (void)unused;
    int order = strcmp(a->name, b->name);
    if (!order)
        order = strcmp(a->parameters, b->parameters);
    if (!order)
        order = strcmp(a->instance, b->instance);
    return order ? order : strcmp(a->file, b->file);
}

/* Neighbours of one name get what sets them apart. */
static void put_sharer(FILE *out, const struct sharer *sharers, size_t count, size_t index)
{
    const struct sharer *own = &sharers[index];
    bool needs_parameters = false, needs_file = false;
    for (size_t i = index ? index - 1 : 0; i < count && i <= index + 1; i++) {
        if (sharers[i].name == own->name) {
            needs_parameters |= sharers[i].parameters != own->parameters;
            needs_file |= sharers[i].parameters == own->parameters && sharers[i].file != own->file;
        }
    }
    fprintf(out, "%s%s%s", index ? SHARER_SEPARATOR : "", own->name,
            needs_parameters ? own->parameters : "");
    if (needs_file && *own->file && !*own->instance)
        fprintf(out, " (%s)", own->file);
}

/* The two variants of a constructor have different symbols, but are one function. */
static const char *list_distinct(struct sharer *sharers, size_t count)
{
    size_t kept = 0, size;
    sort_items(sharers, count, sizeof *sharers, compare_sharers, NULL);
    for (size_t i = 0; i < count; i++)
        if (!kept || compare_sharers(&sharers[kept - 1], &sharers[i], NULL) != 0)
            sharers[kept++] = sharers[i];
    if (kept < 2)
        return NULL;

    char *text;
    FILE *out = open_memstream(&text, &size);
    for (size_t i = 0; out && i < kept; i++)
        put_sharer(out, sharers, kept, i);
    if (!out || fclose(out) != 0)
        die("out of memory");
    return intern_owned(text);
}

const char *find_sharers(struct symbol_table *table, struct dwarf_index *dwarf, uint64_t start)
{
    struct candidates all = {.dwarf = dwarf,
                             .start = start,
                             .linker_can_fold = table->linker_can_fold,
                             .are_all_mangled = true};
    symbol_table_aliases(table, start, &all.symbols);
    for (size_t i = 0; i < all.symbols.count; i++)
        all.are_all_mangled &= starts_with(all.symbols.items[i].name, "_Z");

    ARRAY(struct sharer) sharers = {0};
    for (size_t i = 0; all.symbols.count > 1 && i < all.symbols.count; i++)
        if (is_function_of_its_own(&all, &all.symbols.items[i]))
            ARRAY_PUSH(sharers, describe(&all.symbols.items[i]));
    const char *list = list_distinct(sharers.items, sharers.count);
    free(sharers.items);
    free(all.symbols.items);
    return list;
}
