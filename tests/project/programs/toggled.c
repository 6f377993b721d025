#include <signal.h>

#include "harness/spin.h"

int main(void)
{
    spin();
    raise(SIGUSR2);
    spin();
    raise(SIGUSR2);
    return 0;
}
