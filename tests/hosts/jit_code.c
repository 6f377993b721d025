/* Runs assembly that has no unwind data and keeps plain data in rbp, in place and as a copy in
 * anonymous memory; errno must survive each call.  Build: cc -O2 jit_code.c   (x86-64)
 * Right profile: half in count_down, half at anonymous addresses; callers may be missing, never
 * invented. */
#include "harness/host.h"

typedef uintptr_t routine(long steps, uintptr_t value);

/* Counts `steps` down while `value` sits in rbp and on top of the stack, then returns it. */
routine count_down;
extern const char count_down_end[];
__asm__(".pushsection .text\n"
        ".type count_down, @function\n"
        "count_down:\n"
        "    push %rbp\n"
        "    push %rsi\n"
        "    mov  %rsi, %rbp\n"
        "1:  dec  %rdi\n"
        "    jnz  1b\n"
        "    mov  %rbp, %rax\n"
        "    pop  %rsi\n"
        "    pop  %rbp\n"
        "    ret\n"
        "count_down_end:\n"
        ".size count_down, . - count_down\n"
        ".popsection\n");

static void *map_page(int protection)
{
    void *page = mmap(NULL, 4096, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(page != MAP_FAILED);
    return page;
}

static routine *copy_of_count_down(void)
{
    void *page = map_page(PROT_READ | PROT_WRITE);

    memcpy(page, (const void *)count_down, (uintptr_t)count_down_end - (uintptr_t)count_down);
    REQUIRE(mprotect(page, 4096, PROT_READ | PROT_EXEC) == 0);
    return (routine *)page;
}

static NOINLINE void drive_routine(routine *code, int ms)
{
    uintptr_t ring[2] = {(uintptr_t)ring, (uintptr_t)code + 6};
    uintptr_t unreadable = (uintptr_t)map_page(PROT_NONE);
    const uintptr_t values[] = {
        0,
        8,
        UINTPTR_MAX - 15,
        (uintptr_t)1 << 60,
        unreadable,
        (uintptr_t)ring,
        (uintptr_t)ring + 0x1000,
        (uintptr_t)ring + 0x4000,
        (uintptr_t)ring + 0x10000,
    };
    volatile int *error = &errno;
    long wrong_results = 0, changed_errno = 0;

    FOR_CPU_MS (ms) {
        for (size_t i = 0; i < COUNT(values); i++) {
            *error = EDOM;
            wrong_results += code(200000, values[i]) != values[i];
            changed_errno += *error != EDOM;
        }
    }
    expect(wrong_results == 0, "%ld wrong results", wrong_results);
    expect(changed_errno == 0, "errno changed %ld times", changed_errno);
}

int main(void)
{
    drive_routine(count_down, 500);
    drive_routine(copy_of_count_down(), 500);
    return verdict();
}
