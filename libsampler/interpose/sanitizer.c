#include "base/next.h"

/* AddressSanitizer refuses to run unless it is the first library, which a preloaded one always is.
 * Each of our wrappers passes its call on, so the order does no harm. A program's own
 * definition wins over this one. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
const char *__asan_default_options(void);

EXPORT const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
