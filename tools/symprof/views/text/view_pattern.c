#include "views/text/view_pattern.h"

#include "util/error.h"

void complain_of_no_match(const char *flag, const char *text)
{
    complain("--%s=%s matches no function that has samples; --trim=false --text lists them", flag,
             text);
}
