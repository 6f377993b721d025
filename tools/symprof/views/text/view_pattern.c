#include "views/text/view_pattern.h"

void complain_of_no_match(const char *flag, const char *text)
{
    complain("--%s=%s matches no function that has samples; --trim=false --text lists them", flag,
             text);
}

bool compile_view_pattern(regex_t *pattern, const char *flag, const char *text)
{
    struct error error;

    if (pattern_compile(pattern, flag, text, &error))
        return true;
    complain("%s", error.text);
    return false;
}
