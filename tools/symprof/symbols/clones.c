#include "symbols/clones.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

#define COROUTINE_FRAME ".Frame"

static bool is_clone_suffix(const char *dot)
{
    static const char *const suffixes[] = {
        "cold",  "part",   "isra",    "constprop",   "lto_priv", "localalias", /* gcc */
        "llvm",  "__uniq", "__part",  "specialized", "argelim",  "argprom",    /* LLVM */
        "warm",  "org",    "icf",                                              /* BOLT */
        "actor", "resume", "destroy", "cleanup",                               /* coroutines */
    };
    size_t length = strcspn(dot + 1, ".");
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (strlen(suffixes[i]) == length && memcmp(dot + 1, suffixes[i], length) == 0)
            return true;
    return false;
}

/* gcc moves a coroutine's body to a function whose parameter has the type SYMBOL.Frame, which is
 * mangled with its length in front. Returns that symbol, or NULL. */
static const char *coroutine_of(const char *body)
{
    if (!ends_with(body, COROUTINE_FRAME))
        return NULL;
    const char *end = body + strlen(body);
    for (const char *at = end; --at > body;) {
        char *name;
        if (at[-1] == 'E' && *at >= '1' && *at <= '9' &&
            strtoul(at, &name, 10) == (size_t)(end - at) - strspn(at, "0123456789"))
            return intern_bytes(name, (size_t)(end - name) - strlen(COROUTINE_FRAME));
    }
    return NULL;
}

const char *symbol_without_clone_suffix(const char *symbol)
{
    for (const char *dot = strchr(symbol, '.'); dot; dot = strchr(dot + 1, '.')) {
        if (dot > symbol && is_clone_suffix(dot)) {
            const char *original = intern_bytes(symbol, (size_t)(dot - symbol));
            const char *coroutine = coroutine_of(original);
            return coroutine ? coroutine : original;
        }
    }
    return intern(symbol);
}

const char *find_region_suffix(const char *symbol)
{
    for (const char *dot = strchr(symbol, '.'); dot; dot = strchr(dot + 1, '.'))
        if (starts_with(dot, "._omp_") || starts_with(dot, ".omp_"))
            return dot;
    return NULL;
}
