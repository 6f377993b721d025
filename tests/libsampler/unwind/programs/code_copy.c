/* Works in a second mapping of its own file, which the loader knows nothing of, as V8 does. */
#include "harness/host.h"

#include <fcntl.h>

extern const char __ehdr_start[];

static NOINLINE void copied_work(void)
{
    SPIN(1000000);
}

int main(void)
{
    /* In the code of an ordinary executable, offsets from the header are also file offsets. */
    size_t offset = (uintptr_t)copied_work - (uintptr_t)__ehdr_start;
    size_t skipped = offset - offset % sysconf(_SC_PAGESIZE);
    int fd = open("/proc/self/exe", O_RDONLY);
    char *copy =
        mmap(NULL, offset - skipped + 256, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, skipped);

    REQUIRE(copy != MAP_FAILED);
    FOR_CPU_MS (200)
        ((void (*)(void))(copy + offset - skipped))();
    return verdict();
}
