/* Never calls malloc itself, so only the linker flags can bring in the wrappers. */
#include <string.h>

enum { SIZE = 100000 };

static char text[SIZE];
static char *volatile kept;

static __attribute__((noinline)) void keep(void)
{
#ifdef __cplusplus
    kept = new char[SIZE];
#else
    kept = strdup(text);
#endif
}

int main(void)
{
    memset(text, 'x', SIZE - 1);
    keep();
    return 0;
}
