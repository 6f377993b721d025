#include <signal.h>

#include "spin.h"

int main(void)
{
    spin();
    raise(SIGUSR2);
    spin();
    raise(SIGUSR2);
    return 0;
}
