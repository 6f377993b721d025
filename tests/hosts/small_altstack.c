/* Tracks writes to a page with a SIGSEGV handler, on an alternate stack of one signal frame plus
 * 4 KiB (or argv[1] bytes in all).  Build: cc -O2 small_altstack.c -Wl,-z,now   (glibc 2.34 or
 * later) Right profile: about half each in mutate_page and record_dirty_page, less the cost of the
 * faults. */
#include "harness/host.h"

static char *tracked_page;
static size_t page_size;
static volatile sig_atomic_t faults;

static NOINLINE void record_dirty_page(void)
{
    SPIN(100000);
    faults++;
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (info->si_addr != tracked_page) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    record_dirty_page();
    mprotect(tracked_page, page_size, PROT_READ | PROT_WRITE);
}

static NOINLINE void mutate_page(void)
{
    SPIN(100000);
    *(volatile char *)tracked_page = 1;
}

static char *map_unreadable(size_t size)
{
    char *memory = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(memory != MAP_FAILED);
    return memory;
}

int main(int argc, char **argv)
{
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    stack_t installed = {0}, current;
    int writes = 0;

    page_size = sysconf(_SC_PAGESIZE);
    tracked_page = map_unreadable(page_size);

    installed.ss_size = number_argument(argc, argv, 1, sysconf(_SC_MINSIGSTKSZ) + 4096);
    installed.ss_sp = map_unreadable(page_size + installed.ss_size) + page_size;
    REQUIRE(mprotect(installed.ss_sp, installed.ss_size, PROT_READ | PROT_WRITE) == 0);
    REQUIRE(sigaltstack(&installed, NULL) == 0);
    REQUIRE(sigaction(SIGSEGV, &action, NULL) == 0);

    FOR_CPU_MS (1000) {
        REQUIRE(mprotect(tracked_page, page_size, PROT_READ) == 0);
        mutate_page();
        writes++;
    }

    REQUIRE(sigaltstack(NULL, &current) == 0);
    expect(current.ss_sp == installed.ss_sp && current.ss_size == installed.ss_size,
           "the alternate stack was replaced");
    expect(faults == writes, "%d faults for %d writes", (int)faults, writes);
    return verdict();
}
