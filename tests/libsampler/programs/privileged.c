/* Prints whether it runs with raised privileges, and whether it is being profiled. */
#include <sampler.h>
#include <stdio.h>
#include <sys/auxv.h>

int main(void)
{
    printf("%lu %d\n", getauxval(AT_SECURE), ProfilingIsEnabledForAllThreads());
    return 0;
}
