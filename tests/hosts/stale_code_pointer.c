/* Spins with rbp at what looks like a frame record, whose return address is in a library that
 * another thread keeps unloading.  Build: cc -O2 -pthread stale_code_pointer.c -ldl   (x86-64)
 * Right profile: reload_library 0.4 s; the rest in spin_until. */
#include "harness/host.h"

#include <dlfcn.h>

static void *volatile record[2];
static volatile int finished;

/* Has no unwind data. */
void spin_until(volatile int *flag, void *volatile *frame_register);
__asm__(".pushsection .text\n"
        ".type spin_until, @function\n"
        "spin_until:\n"
        "    push %rbp\n"
        "    mov  %rsi, %rbp\n"
        "1:  cmpl $0, (%rdi)\n"
        "    je   1b\n"
        "    pop  %rbp\n"
        "    ret\n"
        ".size spin_until, . - spin_until\n"
        ".popsection\n");

static void *spin(void *unused)
{
    spin_until(&finished, record);
    return unused;
}

static NOINLINE void reload_library(void)
{
    FOR_CPU_MS (400) {
        void *library = dlopen("libresolv.so.2", RTLD_NOW);

        REQUIRE(library != NULL && (record[1] = dlsym(library, "ns_initparse")) != NULL);
        REQUIRE(dlclose(library) == 0);
    }
}

int main(void)
{
    pthread_t spinner = start_thread(spin, NULL);

    reload_library();
    finished = 1;
    join_thread(spinner);
    return verdict();
}
