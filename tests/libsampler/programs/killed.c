#include <signal.h>

#include "harness/spin.h"

int main(void)
{
    spin();
    raise(SIGKILL);
    return 1;
}
