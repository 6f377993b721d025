/* dlopen is not wrapped, since it resolves $ORIGIN against its caller. dlclose does not. */
#include "process/next.h"
#include "sigsafe/modules.h"

#include <dlfcn.h>

DECLARE_NEXT(dlclose);

EXPORT int dlclose(void *handle)
{
    modules_begin_unload();
    int result = NEXT(dlclose)(handle);
    modules_end_unload();
    return result;
}
