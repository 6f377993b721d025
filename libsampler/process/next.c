#include "process/next.h"

#include <dlfcn.h>
#include <errno.h>
#include <stddef.h>

bool is_static_library(void)
{
    return static_libc_function != NULL;
}

void *next_function(void *_Atomic *cache, const char *name)
{
    static char absent;
    void *function = *cache;

    if (!function) {
        int saved_errno = errno;

        function = dlsym(RTLD_NEXT, name);
        if (!function) {
            /* The C library comes before us in the search order, or the program is static. */
            function = is_static_library() ? static_libc_function(name) : dlsym(RTLD_DEFAULT, name);
            dlerror();
        }
        *cache = function ? function : &absent;
        errno = saved_errno;
    }
    return function == &absent ? NULL : function;
}
