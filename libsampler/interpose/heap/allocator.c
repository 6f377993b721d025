#include "interpose/heap/allocator.h"

#include "base/next.h"
#include "base/process.h"
#include "modules/own_modules.h"

#include <dlfcn.h>
#include <errno.h>

enum { EARLY_ALIGNMENT = 16 };

void *_Atomic next_entries[ENTRIES];

static atomic_bool is_complete;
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

static void *find(enum entry_number entry)
{
    static const char *const names[] = {EACH_ENTRY(ENTRY_NAME)};

    if (sampler_heap_real_functions)
        return (int)entry < USUAL_FUNCTIONS ? sampler_heap_real_functions[entry] : NULL;

    void *function = dlsym(RTLD_NEXT, names[entry]);
    if (!function)
        forget_lookup_error();
    return function;
}

/* A lookup that fails is slow, so a family is given up at its first. */
static void find_family(enum entry_number first, enum entry_number end)
{
    for (enum entry_number entry = first; entry < end && (entry == first || next_entries[first]);
         entry++)
        next_entries[entry] = find(entry);
}

static void find_all(void)
{
    void *usual[USUAL_FUNCTIONS];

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
    find_family(ENTRY_mallocx, (enum entry_number)FIRST_OPERATOR);
    find_family((enum entry_number)FIRST_OPERATOR, ENTRIES);
}

void *allocator_look_up(enum entry_number entry)
{
    if (!is_complete && !is_looking_up) {
        int saved_errno = errno;
        bool was_in_own_work = is_in_own_work;

        is_looking_up = is_in_own_work = true;
        find_all();
        is_complete = true;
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
