#include "base/next.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

bool is_static_library(void)
{
    return static_libc_function != NULL;
}

static void *find_next(const char *name)
{
#if defined(__GLIBC__) && __GLIBC_MINOR__ < 36
    /* Here dlsym gives a function's oldest version, and these have changed their behaviour. */
    const char *version = strncmp(name, "posix_spawn", 11) == 0 ? "GLIBC_2.15" : "GLIBC_2.1";
    void *newer = dlvsym(RTLD_NEXT, name, version);

    if (newer)
        return newer;
    dlerror();
#endif
    return dlsym(RTLD_NEXT, name);
}

void *next_function(void *_Atomic *cache, const char *name)
{
    static char absent;
    void *function = *cache;

    if (!function) {
        int saved_errno = errno;

        function = find_next(name);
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
