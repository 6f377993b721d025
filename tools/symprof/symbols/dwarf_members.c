#include "symbols/dwarf_members.h"

#include <dwarf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"

enum {
    MAX_DIES_SEARCHED = 1 << 23, /* about a second's work */
    MAX_NESTING = 32,
};

struct search {
    struct key_table addresses;
    Dwarf_Die *types; /* of the variable at each */
    size_t missing, budget;
    bool enters_functions;
};

static bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type);
}

static bool static_address(Dwarf_Die *variable, Dwarf_Addr *address)
{
    Dwarf_Attribute location, indexed;
    Dwarf_Op *operation;
    size_t count;
    if (!dwarf_attr(variable, DW_AT_location, &location) ||
        dwarf_getlocation(&location, &operation, &count) != 0 || count != 1)
        return false;
    *address = operation->number;
    return operation->atom == DW_OP_addr ||
           (operation->atom == DW_OP_addrx &&
            dwarf_getlocation_attr(&location, operation, &indexed) == 0 &&
            dwarf_formaddr(&indexed, address) == 0);
}

static void search_scope(struct search *search, Dwarf_Die *scope, int depth)
{
    Dwarf_Die die;
    FOR_EACH_CHILD (die, scope) {
        if (!search->missing || !search->budget)
            return;
        search->budget--;
        int tag = dwarf_tag(&die);
        Dwarf_Addr address;
        if (tag == DW_TAG_variable && static_address(&die, &address)) {
            uint32_t id = key_table_find(&search->addresses, &address, sizeof address);
            if (id != NO_ID && !search->types[id].addr && type_of(&die, &search->types[id]))
                search->missing--;
        } else if (depth < MAX_NESTING &&
                   (tag == DW_TAG_namespace ||
                    (search->enters_functions &&
                     (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block)))) {
            search_scope(search, &die, depth + 1);
        }
    }
}

static bool is_of_library(struct dwarf_tree *tree, Dwarf_Die *type)
{
    static const char *const libraries[] = {"std",   "core", "alloc",    "__gnu_cxx",
                                            "boost", "absl", "lock_api", "once_cell"};
    struct ancestry ancestry;
    dwarf_tree_ancestry(tree, type, &ancestry);
    const char *scope = ancestry.count ? dwarf_diename(&ancestry.dies[0]) : NULL;
    for (size_t i = 0; scope && i < COUNT_OF(libraries); i++)
        if (strcmp(scope, libraries[i]) == 0)
            return true;
    return false;
}

/* By its name, so before typedefs are peeled off. */
static bool is_posix_primitive(Dwarf_Die type)
{
    static const char *const names[] = {"pthread_mutex_t",
                                        "pthread_rwlock_t",
                                        "pthread_cond_t",
                                        "pthread_barrier_t",
                                        "sem_t",
                                        "mtx_t",
                                        "cnd_t"};
    for (int i = 0; i < MAX_NESTING && dwarf_tag(&type) != DW_TAG_array_type; i++) {
        const char *name = dwarf_diename(&type);
        for (size_t k = 0; name && k < COUNT_OF(names); k++)
            if (strcmp(name, names[k]) == 0)
                return true;
        if (!type_of(&type, &type))
            break;
    }
    return false;
}

/* Moves `offset` into the member. Returns false unless exactly one holds it. */
static bool find_member(Dwarf_Die *type, uint64_t *offset, Dwarf_Die *member)
{
    Dwarf_Die die, own_type;
    size_t found = 0;
    uint64_t last_start = 0;
    FOR_EACH_CHILD (die, type) {
        Dwarf_Attribute attribute;
        Dwarf_Word start, size;
        if (dwarf_formudata(dwarf_attr(&die, DW_AT_data_member_location, &attribute), &start) ||
            !type_of(&die, &own_type) || start > *offset || start < last_start)
            continue;
        /* clang leaves out a class that another unit constructs. It reaches to the next member. */
        if (dwarf_aggregate_size(&own_type, &size) != 0)
            size = UINT64_MAX;
        found = start > last_start ? 0 : found;
        last_start = start;
        /* An empty base has a size of 1, and a futex takes 4. */
        if (size >= sizeof(uint32_t) && *offset - start < size) {
            *member = die;
            found++;
        }
    }
    if (found == 1)
        *offset -= last_start;
    return found == 1;
}

/* Moves `offset` into the element. Returns its indices, such as "[2][5]", or NULL. */
static const char *find_element(Dwarf_Die *array, uint64_t *offset)
{
    Dwarf_Word stride;
    Dwarf_Die range;
    const char *indices = "";
    if (dwarf_aggregate_size(array, &stride) != 0 || *offset >= stride)
        return NULL;
    uint64_t rest = *offset;
    FOR_EACH_CHILD (range, array) {
        uint64_t count = dwarf_hasattr(&range, DW_AT_count)
                             ? (uint64_t)dwarf_number(&range, DW_AT_count)
                             : (uint64_t)dwarf_number(&range, DW_AT_upper_bound) + 1;
        if (!count || stride < count)
            return NULL;
        stride /= count;
        indices = intern_format("%s[%" PRIu64 "]", indices, rest / stride);
        rest %= stride;
    }
    *offset = rest;
    return indices;
}

/* Whether a library's type is a lock or the like, rather than a container. */
static bool is_library_primitive(Dwarf_Die *type)
{
    static const char *const words[] = {"mutex", "rwlock", "cond"};
    const char *name = dwarf_diename(type);
    name = name ? intern_bytes(name, strcspn(name, "<")) : "";
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasestr(name, words[i]))
            return true;
    return false;
}

/* What a library's members add to the offset stays in it, so that its locks differ in name. */
static void follow_path(struct dwarf_tree *tree, Dwarf_Die type, struct member_query *query)
{
    uint64_t offset = query->offset;
    for (int i = 0; i < MAX_NESTING; i++) {
        if (is_posix_primitive(type)) {
            query->offset -= offset;
            return;
        }
        if (dwarf_peel_type(&type, &type) != 0)
            return;

        const char *step = NULL;
        uint64_t before = offset;
        Dwarf_Die next = type;
        if (dwarf_tag(&type) == DW_TAG_array_type) {
            if (!(step = find_element(&type, &offset)))
                return;
        } else if (dwarf_is_class(&type)) {
            bool has_member = find_member(&type, &offset, &next);
            bool is_hidden = is_of_library(tree, &type);
            const char *name = has_member ? dwarf_diename(&next) : NULL;
            /* What a Rust lock guards may hold other locks. */
            if (is_hidden && is_library_primitive(&type) && intern(name) != intern("data")) {
                query->offset -= before;
                return;
            }
            if (!has_member)
                return;
            step = name && !is_hidden ? intern_format(".%s", name) : NULL;
        } else {
            return;
        }
        if (step) {
            uint64_t hidden = query->offset - before;
            query->path = hidden ? intern_format("%s+0x%" PRIx64 "%s", query->path, hidden, step)
                                 : intern_format("%s%s", query->path, step);
            query->offset = offset;
        }
        if (!type_of(&next, &type))
            return;
    }
}

void dwarf_find_members(Dwarf *dwarf, struct dwarf_tree *tree, struct member_query *queries,
                        size_t count)
{
    struct search search = {.types = xcalloc(count, sizeof(Dwarf_Die)),
                            .budget = MAX_DIES_SEARCHED};
    for (size_t i = 0; i < count; i++) {
        key_table_add(&search.addresses, &queries[i].variable, sizeof(uint64_t), NULL);
        search.enters_functions |= queries[i].may_be_in_function;
    }
    search.missing = key_table_count(&search.addresses);

    Dwarf_Die unit, split;
    uint8_t unit_type;
    for (Dwarf_CU *next = NULL;
         search.missing && search.budget &&
         dwarf_get_units(dwarf, next, &next, NULL, &unit_type, &unit, &split) == 0;)
        if (unit.addr)
            search_scope(&search, unit_type == DW_UT_skeleton && split.addr ? &split : &unit, 0);

    for (size_t i = 0; i < count; i++) {
        uint32_t id = key_table_find(&search.addresses, &queries[i].variable, sizeof(uint64_t));
        if (search.types[id].addr)
            follow_path(tree, search.types[id], &queries[i]);
    }
    key_table_release(&search.addresses);
    free(search.types);
}
