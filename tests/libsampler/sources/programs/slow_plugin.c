/* A library that takes half a second to unload. */
#include <unistd.h>

__attribute__((destructor)) static void linger(void)
{
    usleep(500000);
}
