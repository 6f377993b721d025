#include "base/next.h"

/* AddressSanitizer refuses to run unless it is the first library, which a preloaded one always is.
 * We replace none of the allocator's functions, so the order does no harm. A program's own
 * definition wins over this one. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
const char *__asan_default_options(void);

EXPORT const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
