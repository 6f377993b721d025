#include "symbols/dwarf_lambdas.h"

#include <dwarf.h>
#include <string.h>

#include "symbols/name_syntax.h"
#include "util/text.h"

enum { MAX_LAMBDA_ARGUMENTS = 16, MAX_TYPES_VISITED = 256 };

bool dwarf_is_lambda(Dwarf_Die *type)
{
    if (!dwarf_is_class(type) || dwarf_hasattr(type, DW_AT_name))
        return false;
    /* clang makes it a class, and lists only the members that have code. */
    if (dwarf_tag(type) == DW_TAG_class_type)
        return true;
    Dwarf_Die member;
    FOR_EACH_CHILD (member, type) {
        const char *name = dwarf_tag(&member) == DW_TAG_subprogram ? dwarf_diename(&member) : NULL;
        if (name && (starts_with(name, "operator()") || strstr(name, "<lambda>")))
            return true;
    }
    return false;
}

static int compare_places(Dwarf_Die *a, Dwarf_Die *b)
{
    int order = COMPARE(dwarf_number(a, DW_AT_decl_line), dwarf_number(b, DW_AT_decl_line));
    if (!order)
        order = COMPARE(dwarf_number(a, DW_AT_decl_column), dwarf_number(b, DW_AT_decl_column));
    return order ? order : COMPARE(dwarf_dieoffset(a), dwarf_dieoffset(b));
}

/* Functions that are nested without a class between are OpenMP regions. */
static size_t count_lambdas_before(Dwarf_Die *lambda, Dwarf_Die *scope, int depth)
{
    size_t count = 0;
    Dwarf_Die child;
    FOR_EACH_CHILD (child, scope) {
        int tag = dwarf_tag(&child);
        if (dwarf_is_lambda(&child))
            count += compare_places(&child, lambda) < 0;
        else if ((tag == DW_TAG_lexical_block || tag == DW_TAG_subprogram) && depth < MAX_ANCESTORS)
            count += count_lambdas_before(lambda, &child, depth + 1);
    }
    return count;
}

const char *dwarf_lambda_name(struct dwarf_tree *tree, Dwarf_Die *type)
{
    bool added;
    uint32_t id =
        key_table_add(&tree->lambda_index, (const void *)&type->addr, sizeof type->addr, &added);
    if (added) {
        struct ancestry ancestry;
        dwarf_tree_ancestry(tree, type, &ancestry);
        size_t depth = ancestry_up_to_function(&ancestry);
        size_t number = depth ? count_lambdas_before(type, &ancestry.dies[depth - 1], 0) + 1 : 0;
        ARRAY_PUSH(tree->lambda_names, number ? intern_format("{lambda#%zu}", number) : "{lambda}");
    }
    return tree->lambda_names.items[id];
}

struct lambda_arguments {
    Dwarf_Die types[MAX_LAMBDA_ARGUMENTS];
    size_t count, visited;
    bool are_all_one;
};

static bool find_type_of(Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Attribute reference;
    return dwarf_formref_die(dwarf_attr(die, DW_AT_type, &reference), type);
}

/* In the order in which the name has them. */
static void gather_arguments(struct lambda_arguments *found, Dwarf_Die *instance)
{
    Dwarf_Die child, type;
    FOR_EACH_CHILD (child, instance) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_GNU_template_parameter_pack && found->visited++ < MAX_TYPES_VISITED)
            gather_arguments(found, &child);
        if (tag != DW_TAG_template_type_parameter || !find_type_of(&child, &type))
            continue;
        /* Through references, pointers and qualifiers. */
        while (found->visited++ < MAX_TYPES_VISITED && !dwarf_is_class(&type) &&
               find_type_of(&type, &type)) {
        }
        if (found->visited > MAX_TYPES_VISITED || found->count == MAX_LAMBDA_ARGUMENTS)
            return;
        const char *name = dwarf_diename(&type);
        if (name && strstr(name, UNNUMBERED_LAMBDA)) {
            gather_arguments(found, &type);
        } else if (dwarf_is_lambda(&type)) {
            found->types[found->count++] = type;
            found->are_all_one &= type.addr == found->types[0].addr;
        }
    }
}

const char *dwarf_number_lambda_arguments(struct dwarf_tree *tree, Dwarf_Die *instance,
                                          const char *name)
{
    if (!strstr(name, UNNUMBERED_LAMBDA))
        return name;
    struct lambda_arguments found = {.are_all_one = true};
    gather_arguments(&found, instance);

    const char *result = "", *rest = name;
    size_t used = 0;
    for (const char *at = name, *end; (at = strstr(at, UNNUMBERED_LAMBDA)); at = end) {
        end = skip_list(name, at);
        if (!end || used == MAX_LAMBDA_ARGUMENTS)
            return name;
        if (starts_with(end, "::"))
            continue; /* it is only the scope of an argument */
        size_t index = found.are_all_one ? 0 : used;
        if (index >= found.count)
            return name;
        result = intern_format("%s%.*s%s", result, (int)(at - rest), rest,
                               dwarf_lambda_name(tree, &found.types[index]));
        rest = end;
        used++;
    }
    return found.are_all_one || used == found.count ? intern_format("%s%s", result, rest) : name;
}
