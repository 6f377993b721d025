#include "base/next.h"

#include "base/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <stddef.h>

bool is_static_library(void)
{
    return static_libc_function != NULL;
}

void forget_lookup_error(void)
{
#ifdef __GLIBC__
    /* There a lookup that succeeds is enough. */
    if (dlsym(RTLD_DEFAULT, "dlerror"))
        return;
#endif
    dlerror();
}

static void *find_version(const struct next *next, void *first)
{
#ifdef __GLIBC__
    void *exact = next->version ? dlvsym(RTLD_NEXT, next->name, next->version) : first;

    /* Another library's wrapper has no versions, and must not be passed over. */
    if (exact && (exact == first || dlvsym(RTLD_NEXT, next->name, next->other_version) == first))
        return exact;
    forget_lookup_error();
#else
    (void)next;
#endif
    return first;
}

static bool is_in_this_module(const void *function)
{
    Dl_info theirs, ours;

    return dladdr(function, &theirs) && dladdr((void *)is_static_library, &ours) &&
           theirs.dli_fbase == ours.dli_fbase;
}

static void *find_next(const struct next *next)
{
    void *function = dlsym(RTLD_NEXT, next->name);

    if (function)
        return find_version(next, function);
    /* The C library lacks it or comes before us in the search order, or the program is static. */
    if (is_static_library())
        function = static_libc_function(next->name);
    else if ((function = dlsym(RTLD_DEFAULT, next->name)) && is_in_this_module(function))
        function = NULL;
    forget_lookup_error();
    return function;
}

void *next_function(struct next *next)
{
    static char absent;
    void *function = next->function;

    if (!function) {
        int saved_errno = errno;
        bool was_in_own_work = is_in_own_work;

        is_in_own_work = true;
        function = find_next(next);
        is_in_own_work = was_in_own_work;
        next->function = function ? function : &absent;
        errno = saved_errno;
    }
    return function == &absent ? NULL : function;
}
