/* The second unit of work.c, with a namesake, library calls and a part that is seldom run. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "work.h"

static __attribute__((noinline)) void helper(void)
{
    innermost();
    sink = 0x2001; /* in the other helper */
}

int other(int count, const char *text)
{
    helper();
    if (count > 100) {
        sink = 0x2002; /* seldom */
        abort();
    }
    return puts(text) < (int)strlen(text);
}
