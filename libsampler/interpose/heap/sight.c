/* Finds out, at load, whose allocator is wrapped, and whether the program's calls come to us. */
#include "base/process.h"
#include "control/library.h"
#include "interpose/heap/counting.h"
#include "modules/imports.h"
#include "modules/own_modules.h"
#include "sources/heap/heap.h"

#include <dlfcn.h>
#include <sys/auxv.h>

/* By trial, since another wrapper may come first and still lead to ours. */
static bool malloc_reaches_wrapper(void)
{
    void *(*first_malloc)(size_t) = dlsym(RTLD_DEFAULT, "malloc");
    void (*first_free)(void *) = dlsym(RTLD_DEFAULT, "free");

    if (!first_malloc || !first_free)
        return false;
    first_free(first_malloc(1)); /* the wrapper counts down only after its first call */

    size_t held_bytes = hold_countdown();
    first_free(first_malloc(1));

    bool has_counted = own_countdown.bytes != SIZE_MAX;
    own_countdown.bytes = held_bytes;
    return has_counted;
}

/* The archive wraps no operator, and so sees only those that call malloc. */
static bool misses_operator_new(void)
{
    uintptr_t first = (uintptr_t)dlsym(RTLD_DEFAULT, "_Znw" SIZE_LETTER);

    if (!first)
        forget_lookup_error();
    return first && is_allocator_code(first);
}

static const char *find_blind_spot(uintptr_t real_malloc)
{
    if (sampler_heap_real_functions)
        return getauxval(AT_BASE)
                   ? "the program is linked dynamically but with --wrap, so what shared libraries "
                     "allocate and free is not counted (link libsampler_heap instead of "
                     "libsampler_heap_fully_static)"
                   : NULL;
    if (is_static_library() && misses_operator_new())
        return "the allocator has its own operator new, whose blocks libsampler_heap.a does not "
               "count (link libsampler_heap.so instead)";
    if (malloc_reaches_wrapper())
        return other_module_names("tc_malloc", real_malloc) ||
                       other_module_names("mi_malloc", real_malloc)
                   ? "the program calls tc_malloc or mi_malloc by name, and those blocks are not "
                     "counted (build it to call malloc)"
                   : NULL;
    if (module_holds(module_with_id(&own_modules, PROGRAM_MODULE),
                     (uintptr_t)dlsym(RTLD_DEFAULT, "malloc")))
        return "the program has its own malloc built in, so its blocks are not counted (link its "
               "allocator as a shared library, or set HEAP_PROFILE_ONLY_MMAP=1 to see what it "
               "maps)";
    return "another library's malloc comes before libsampler_heap's, so blocks are not counted "
           "(put libsampler_heap first in LD_PRELOAD or among the libraries linked, and do not "
           "load it with dlopen)";
}

/* After the library's other constructors, which have found the modules. */
__attribute__((constructor(103))) static void look_at_allocator(void)
{
    uintptr_t real_malloc = (uintptr_t)allocator_look_up(ENTRY_malloc);
    const struct module *module = module_at(&own_modules, real_malloc);

    is_in_own_work = true;
    heap_note_fact(HEAP_ALLOCATOR, module ? module->path : NULL);
    heap_note_fact(HEAP_ALLOCATOR_ERROR, find_blind_spot(real_malloc));
    is_in_own_work = false;
}
