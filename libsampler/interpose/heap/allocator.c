#include "interpose/heap/allocator.h"

#include "base/next.h"
#include "base/process.h"
#include "interpose/heap/withdrawal.h"
#include "modules/imports.h"
#include "modules/own_modules.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { EARLY_ALIGNMENT = 16 };

void *_Atomic next_entries[ENTRIES];

static atomic_bool has_c_functions, is_complete;
static __thread bool is_looking_up SIGNAL_SAFE_TLS;

/* Each block has its size before it. */
_Alignas(EARLY_ALIGNMENT) char early_space[EARLY_SPACE];
static atomic_size_t early_used;
static void (*real_free)(void *);

void *early_allocate(size_t size)
{
    size_t whole = (size / EARLY_ALIGNMENT + 2) * EARLY_ALIGNMENT;
    size_t start = size < EARLY_SPACE ? atomic_fetch_add(&early_used, whole) : EARLY_SPACE;

    if (start + whole > EARLY_SPACE || start >= EARLY_SPACE)
        return NULL;
    __builtin_memcpy(early_space + start, &(size_t){whole - EARLY_ALIGNMENT}, sizeof(size_t));
    return early_space + start + EARLY_ALIGNMENT;
}

size_t early_size_of(const void *block)
{
    size_t size = 0;

    if (is_early(block))
        __builtin_memcpy(&size, (const char *)block - EARLY_ALIGNMENT, sizeof size);
    return size;
}

static void free_unless_early(void *block)
{
    if (!is_early(block))
        real_free(block);
}

#define ENTRY_NAME(name) #name,
#define COUNT_ONE(name) +1 /* NOLINT(bugprone-macro-parentheses): a term of a sum */

enum {
    USUAL_FUNCTIONS = 0 EACH_USUAL_FUNCTION(COUNT_ONE),
    FIRST_OPERATOR = ENTRIES - (0 EACH_OPERATOR(COUNT_ONE)),
};

static const char *const names[] = {EACH_ENTRY(ENTRY_NAME)};

static void *find(enum entry_number entry)
{
    if (sampler_heap_real_functions)
        return (int)entry < USUAL_FUNCTIONS ? sampler_heap_real_functions[entry] : NULL;

    void *function = dlsym(RTLD_NEXT, names[entry]);
    if (!function)
        forget_lookup_error();
    return function;
}

/* A lookup that fails is slow, so a family is given up at its first. */
static bool find_family(enum entry_number first, enum entry_number end, const char *common)
{
    for (enum entry_number entry = first; entry < end && (entry == first || next_entries[first]);
         entry++)
        next_entries[entry] = find(entry);
    if (!next_entries[first] && withdraw_unused)
        withdraw_unused(names + first, end - first, common);
    return next_entries[first];
}

/* A program that was linked with us may have taken our operators for the C++ library's. Like those,
 * they must lead to the basic ones that it has replaced. */
static void find_replaced_operators(void)
{
    static const char *const basic_names[2][2] = {
        {"_Znw" SIZE_LETTER, "_Znw" SIZE_LETTER "St11align_val_t"},
        {"_ZdlPv", "_ZdlPvSt11align_val_t"},
    };
    Dl_info theirs, ours;

    if (!other_module_mentions("_Z") || !dladdr((void *)find_replaced_operators, &ours))
        return;
    for (int entry = FIRST_OPERATOR; entry < ENTRIES; entry++) {
        const char *name = names[entry];
        void *basic =
            dlsym(RTLD_DEFAULT, basic_names[name[2] == 'd'][strstr(name, "align") != NULL]);

        if (basic && dladdr(basic, &theirs) && theirs.dli_fbase != ours.dli_fbase)
            next_entries[entry] = basic;
    }
    forget_lookup_error();
}

static void find_c_functions(void)
{
    void *usual[ENTRY_realloc + 1];

    /* None is used before all are there, or an early block could reach the real free. */
    for (int entry = 0; entry <= ENTRY_realloc; entry++)
        usual[entry] = find((enum entry_number)entry);
    real_free = usual[ENTRY_free];
    if (early_used)
        usual[ENTRY_free] = free_unless_early;
    for (int entry = ENTRY_realloc; entry >= 0; entry--)
        next_entries[entry] = usual[entry];

    for (enum entry_number entry = ENTRY_realloc + 1; entry < ENTRY_mallocx; entry++)
        next_entries[entry] = find(entry);
}

static void find_families(void)
{
    find_family(ENTRY_mallocx, (enum entry_number)FIRST_OPERATOR, "allocx");
    if (!find_family((enum entry_number)FIRST_OPERATOR, ENTRIES, "_Z") && withdraw_unused)
        find_replaced_operators();
}

void *allocator_look_up(enum entry_number entry)
{
    if (!is_complete && !is_looking_up) {
        int saved_errno = errno;
        bool was_in_own_work = is_in_own_work, is_first = !has_c_functions;

        is_looking_up = is_in_own_work = true;
        if (is_first)
            find_c_functions();
        has_c_functions = true;
        /* Before the C library has started, a sanitizer may be setting up its own wrappers, which
         * this would call. It is left to the next lookup. */
        if (!is_first || environ) {
            find_families();
            is_complete = true;
        }
        is_looking_up = false;
        is_in_own_work = was_in_own_work;
        errno = saved_errno;
    }
    return next_entries[entry];
}

bool is_allocator_code(uintptr_t address)
{
    const struct module *module = module_at(&own_modules, (uintptr_t)entry_if_found(ENTRY_malloc));

    return module && module->id != PROGRAM_MODULE && module_holds(module, address);
}
