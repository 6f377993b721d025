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
typedef void new_handler(void);
__attribute__((weak, visibility("default"))) new_handler *
get_new_handler(void) __asm__("_ZSt15get_new_handlerv");
__attribute__((weak, visibility("default"))) void
throw_bad_alloc(void) __asm__("_ZSt17__throw_bad_allocv");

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
    if (!block && throw_bad_alloc)
        throw_bad_alloc();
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
