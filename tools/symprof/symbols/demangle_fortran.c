#include "symbols/demangle_fortran.h"

#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

/* Both compilers fold names to lower case, which leaves the capitals for their own marks. */
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_$"
#define MODULE_MARK "_MOD_"

/* __MODULE_MOD_PROCEDURE */
static const char *demangle_gfortran(const char *module)
{
    const char *mark = strstr(module, MODULE_MARK);
    if (!mark || mark == module || module + strspn(module, NAME_CHARACTERS ".") != mark + 1)
        return NULL;
    return intern_format("%.*s::%s", (int)(mark - module), module, mark + strlen(MODULE_MARK));
}

/* Each name follows a letter for its kind: Module, Submodule, host Function or Procedure. */
static const char *demangle_flang(const char *scopes)
{
    enum { MAX_SCOPES = 8 };
    const char *prefix = "";
    for (int i = 0; i < MAX_SCOPES && *scopes && strchr("MSFP", *scopes); i++) {
        char kind = *scopes++;
        int length = (int)strspn(scopes, NAME_CHARACTERS);
        if (kind == 'P')
            return length && !scopes[length] ? intern_format("%s%s", prefix, scopes) : NULL;
        if (length)
            prefix = intern_format("%s%.*s::", prefix, length, scopes);
        scopes += length;
    }
    return NULL;
}

const char *demangle_fortran(const char *symbol)
{
    if (strcmp(symbol, "MAIN__") == 0 || strcmp(symbol, "_QQmain") == 0)
        return intern(FORTRAN_PROGRAM);
    if (starts_with(symbol, "__"))
        return demangle_gfortran(symbol + 2);
    return starts_with(symbol, "_Q") ? demangle_flang(symbol + 2) : NULL;
}
