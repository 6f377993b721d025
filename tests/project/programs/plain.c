/* Calls nothing that the library defines, so only the linker flags can keep it linked. */
#include "harness/spin.h"

int main(void)
{
    spin();
    return 0;
}
