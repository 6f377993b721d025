#include "base/process.h"
#include "interpose/wrapper.h"
#include "modules/own_modules.h"

WRAPPER(int, dlclose, (void *handle))
{
    if (!library_is_awake() || !process_is_owner())
        return REAL(dlclose)(handle);
    modules_begin_unload(&own_modules);

    int result = REAL(dlclose)(handle);
    modules_end_unload(&own_modules);
    return result;
}
