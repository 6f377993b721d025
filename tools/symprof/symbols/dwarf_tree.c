#include "symbols/dwarf_tree.h"

#include <dwarf.h>
#include <stdlib.h>

#include "symbols/clones.h"

enum { MAX_REFERENCES = 16 };

int64_t dwarf_number(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &value) == 0
               ? (int64_t)value
               : 0;
}

const char *dwarf_text(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    return dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));
}

const char *dwarf_symbol(Dwarf_Die *die)
{
    const char *name = dwarf_text(die, DW_AT_linkage_name);
    if (!name)
        name = dwarf_text(die, DW_AT_MIPS_linkage_name);
    return symbol_without_clone_suffix(name ? name : "");
}

bool dwarf_is_class(Dwarf_Die *die)
{
    int tag = dwarf_tag(die);
    return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

Dwarf_Die dwarf_declaration_of(Dwarf_Die die)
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

/* A DIE has no link to its parent, so the way to it is found from the top of its unit. */
static bool step_toward(struct dwarf_tree *tree, Dwarf_Die *parent, Dwarf_Off target)
{
    bool added;
    uint32_t id = key_table_add(&tree->parent_index, (const void *)&parent->addr,
                                sizeof parent->addr, &added);
    if (added) {
        struct range_index children = {0};
        Dwarf_Die child;
        FOR_EACH_CHILD (child, parent)
            range_index_add(&children, dwarf_dieoffset(&child), UINT64_MAX, 0);
        range_index_sort(&children);
        ARRAY_PUSH(tree->children, children);
    }
    const struct range *child = range_index_find(&tree->children.items[id], target);
    return child && dwarf_offdie(dwarf_cu_getdwarf(parent->cu), child->start, parent);
}

void dwarf_tree_ancestry(struct dwarf_tree *tree, Dwarf_Die *die, struct ancestry *ancestry)
{
    Dwarf_Off target = dwarf_dieoffset(die);
    Dwarf_Die scope;
    ancestry->count = 0;
    if (!dwarf_diecu(die, &scope, NULL, NULL))
        return;
    while (ancestry->count < MAX_ANCESTORS && step_toward(tree, &scope, target) &&
           dwarf_dieoffset(&scope) != target)
        ancestry->dies[ancestry->count++] = scope;
}

size_t ancestry_up_to_function(struct ancestry *ancestry)
{
    size_t found = 0;
    for (size_t i = 0; i < ancestry->count; i++) {
        if (dwarf_tag(&ancestry->dies[i]) != DW_TAG_subprogram)
            continue;
        const char *name = dwarf_text(&ancestry->dies[i], DW_AT_name);
        if (!found || !name || !find_region_suffix(name))
            found = i + 1;
    }
    return found;
}

void dwarf_tree_release(struct dwarf_tree *tree)
{
    for (size_t i = 0; i < tree->children.count; i++)
        range_index_release(&tree->children.items[i]);
    free(tree->children.items);
    free((void *)tree->lambda_names.items);
    key_table_release(&tree->parent_index);
    key_table_release(&tree->lambda_index);
}
