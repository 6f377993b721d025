/* Spends its CPU time in user code, in a system call and in page faults; no read may come back
 * short. Build: cc -O2 kernel_time.c Right profile: a third each under compute, read_zeros and
 * touch_pages, the last two in the kernel. */
#include "harness/host.h"

#include <fcntl.h>

enum { ROUNDS = 20, SLICE_MS = 33, CHUNK = 1 << 20 };

static NOINLINE void compute(void)
{
    BURN_MS(SLICE_MS);
}

static NOINLINE void read_zeros(int fd)
{
    static char buffer[CHUNK];
    long short_reads = 0;

    FOR_CPU_MS (SLICE_MS)
        short_reads += read(fd, buffer, CHUNK) != CHUNK;
    expect(short_reads == 0, "%ld short reads", short_reads);
}

static NOINLINE void touch_pages(void)
{
    FOR_CPU_MS (SLICE_MS) {
        volatile char *memory =
            mmap(NULL, CHUNK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        REQUIRE(memory != MAP_FAILED);
        for (int offset = 0; offset < CHUNK; offset += 4096)
            memory[offset] = 1;
        munmap((void *)memory, CHUNK);
    }
}

int main(void)
{
    int fd = open("/dev/zero", O_RDONLY);

    REQUIRE(fd >= 0);
    for (int round = 0; round < ROUNDS; round++) {
        compute();
        read_zeros(fd);
        touch_pages();
    }
    return verdict();
}
