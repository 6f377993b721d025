/* dlopen is not wrapped, since it resolves $ORIGIN against its caller. dlclose has no such habit.
 */
#include "clock/wall.h"
#include "process/next.h"

#include <dlfcn.h>

DECLARE_NEXT(dlclose);

EXPORT int dlclose(void *handle)
{
    wall_hold_walks();
    int result = NEXT(dlclose)(handle);
    wall_resume_walks();
    return result;
}
