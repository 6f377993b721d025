/* C++'s operators new and delete. An exception may pass through any of this. */
#include "interpose/heap/c_functions.h"

#include <dlfcn.h>
#include <string.h>

/* The definition that the caller would have bound to, were it not for ours. */
static allocating_function *find_in_scope_of(const void *caller, const char *name)
{
    Dl_info module;
    void *handle =
        dladdr(caller, &module) ? dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *function = handle ? dlsym(handle, name) : NULL;

    if (handle)
        dlclose(handle);
    return function;
}

/* A program that was linked with us and a static C++ library lacks that library's operators. It
 * has these if it uses them. */
#define IF_LINKED(symbol) __asm__(symbol) __attribute__((weak, visibility("default")))

typedef void new_handler(void);
new_handler *get_new_handler(void) IF_LINKED("_ZSt15get_new_handlerv");
void *allocate_exception(size_t size) IF_LINKED("__cxa_allocate_exception");
void throw_exception(void *object, const void *type, void (*destroy)(void *))
    IF_LINKED("__cxa_throw");
extern const char bad_alloc_type[] IF_LINKED("_ZTISt9bad_alloc");
extern const void *const bad_alloc_table[] IF_LINKED("_ZTVSt9bad_alloc");

/* By the C++ ABI, the object is one pointer, to the third word of its class's table. */
static void throw_bad_alloc_if_linked(void)
{
    if (!allocate_exception || !throw_exception || !bad_alloc_type || !bad_alloc_table)
        return;

    const void **object = allocate_exception(sizeof *object);
    *object = bad_alloc_table + 2;
    throw_exception(object, bad_alloc_type, NULL);
}

static void *allocate(size_t size, size_t alignment, const char *name)
{
    size_t bytes = size ? size : 1;

    return strstr(name, "align") ? counted_memalign(alignment, bytes) : counted_malloc(bytes);
}

/* C cannot catch what a handler throws, so the operators that must not throw run none. */
static void *retry_or_throw(size_t size, size_t alignment, const char *name)
{
    new_handler *handler;
    void *block = NULL;

    if (strstr(name, "nothrow"))
        return NULL;
    while (!block && get_new_handler && (handler = get_new_handler())) {
        handler();
        block = allocate(size, alignment, name);
    }
    if (!block)
        throw_bad_alloc_if_linked();
    return block;
}

/* In a program without C++, for a plugin that brings it along. Only a failure needs the plugin's
 * own operator, which runs the new handler and throws. */
static void *allocate_for_plugin(size_t size, uintptr_t second, uintptr_t third, const char *name,
                                 const void *caller, allocating_function *wrapper)
{
    void *block = allocate(size, second, name);

    if (block)
        return block;

    allocating_function *real = find_in_scope_of(caller, name);
    return real && real != wrapper ? real(size, second, third) : retry_or_throw(size, second, name);
}

#define WRAP_NEW(symbol)                                                                      \
    HEAP_WRAPPER(void *, symbol, (size_t size, uintptr_t second, uintptr_t third))            \
    {                                                                                         \
        allocating_function *real = quick_way(ENTRY_##symbol, size);                          \
                                                                                              \
        if (__builtin_expect(real != NULL, 1))                                                \
            return real(size, second, third);                                                 \
        if (allocator_entry(ENTRY_##symbol))                                                  \
            return allocate_slowly(size, second, third, ENTRY_##symbol);                      \
        return allocate_for_plugin(size, second, third, #symbol, __builtin_return_address(0), \
                                   wrapper_of_##symbol);                                      \
    }

EACH_OF(OPERATORS_NEW, WRAP_NEW)
EACH_OF(OPERATORS_DELETE, WRAP_RELEASE)
