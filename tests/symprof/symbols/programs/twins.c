/* Two functions with the same code, and one function with two names. */
#ifndef LINKAGE
#define LINKAGE
#endif

volatile long sink;

static inline __attribute__((always_inline)) void unused_step(void)
{
    sink = 0x5001;
}

static inline __attribute__((always_inline)) void checksum_step(void)
{
    sink = 0x5001;
}

__attribute__((noinline)) LINKAGE void never_run(void)
{
    unused_step();
}

__attribute__((noinline)) LINKAGE void checksum_rows(void)
{
    checksum_step();
}

__attribute__((noinline)) void parse(void)
{
    sink = 0x5002;
}

void read_input(void) __attribute__((alias("parse")));

int main(int count, char **arguments)
{
    (void)arguments;
    if (count > 5)
        never_run();
    checksum_rows();
    read_input();
    return 0;
}
