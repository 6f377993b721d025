#include <signal.h>

#include "../../project/programs/spin.h"

int main(void)
{
    spin();
    raise(SIGKILL);
    return 1;
}
