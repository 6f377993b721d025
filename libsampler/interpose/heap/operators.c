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

/* In a program without C++, for a plugin that brings it along. Only a failure needs the plugin's
 * own operator, which runs the new handler and throws. */
static void *allocate_for_plugin(size_t size, uintptr_t second, uintptr_t third, const char *name,
                                 const void *caller, allocating_function *wrapper)
{
    size_t bytes = size ? size : 1;
    void *block = strstr(name, "align") ? counted_memalign(second, bytes) : counted_malloc(bytes);
    allocating_function *real = block ? NULL : find_in_scope_of(caller, name);

    return real && real != wrapper ? real(size, second, third) : block;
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
