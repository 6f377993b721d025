/* Makes reading the processor's time counter fatal, as some sandboxes do, and then works. */
#include "harness/host.h"

#include <sys/prctl.h>
#include <sys/syscall.h>

int main(void)
{
    REQUIRE(syscall(SYS_prctl, PR_SET_TSC, PR_TSC_SIGSEGV) == 0 || errno == EINVAL);
    SPIN(200000000);
    return verdict();
}
