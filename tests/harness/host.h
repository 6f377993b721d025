/* Shared by the host programs: CPU-bounded work and invariant checks.
 * Include before any system header. */
#ifndef HOST_H
#define HOST_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __clang__
#define NOINLINE __attribute__((noinline))
#else
#define NOINLINE __attribute__((noipa))
#endif

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Placed after a call, stops it from becoming a tail call. */
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")

/* Ends the program with status 2 when a set-up step fails. */
#define REQUIRE(condition)                                                                   \
    do {                                                                                     \
        if (!(condition)) {                                                                  \
            fprintf(stderr, "%s:%d: %s failed (errno %d)\n", __FILE__, __LINE__, #condition, \
                    errno);                                                                  \
            exit(2);                                                                         \
        }                                                                                    \
    } while (0)

/* The work loops are macros so that their time belongs to the function that uses them. */
#define SPIN(steps)                                      \
    do {                                                 \
        uint64_t state_ = 1;                             \
        for (long left_ = (steps); left_ > 0; left_--) { \
            state_ = state_ * 0x9e3779b97f4a7c15u + 1;   \
            __asm__ volatile("" : "+r"(state_));         \
        }                                                \
    } while (0)

/* Repeats the next statement until this thread has used `ms` more milliseconds of CPU. */
#define FOR_CPU_MS(ms) \
    for (struct budget budget_ = {thread_cpu_ms() + (ms), 0}; has_time_left(&budget_);)

#define BURN_MS(ms) \
    FOR_CPU_MS (ms) \
    SPIN(50000)

static int broken_invariants;

static inline double clock_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static inline double thread_cpu_ms(void)
{
    return clock_ms(CLOCK_THREAD_CPUTIME_ID);
}

struct budget {
    double end_cpu_ms;
    double earliest_end_ms;
};

/* Reading the CPU clock lets the scheduler preempt a thread between ticks, and on a busy machine
 * it may then never meet one. So the clock is read only when the time could be up. */
static inline int has_time_left(struct budget *budget)
{
    double now_ms = clock_ms(CLOCK_MONOTONIC);

    if (now_ms >= budget->earliest_end_ms)
        budget->earliest_end_ms = now_ms + budget->end_cpu_ms - thread_cpu_ms();
    return now_ms < budget->earliest_end_ms;
}

/* Reports a broken invariant and carries on. */
/* NOLINTNEXTLINE(cert-dcl50-cpp): C programs share it. */
__attribute__((format(printf, 2, 3))) static inline void expect(int holds, const char *format, ...)
{
    char message[200];
    va_list args;

    if (holds)
        return;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    fprintf(stderr, "FAIL: %s\n", message);
    __atomic_add_fetch(&broken_invariants, 1, __ATOMIC_RELAXED);
}

/* Prints "ok" if every invariant held, and returns the exit status. */
static inline int verdict(void)
{
    if (broken_invariants)
        return 1;
    puts("ok");
    return 0;
}

static inline pthread_t start_thread(void *(*body)(void *), void *argument)
{
    pthread_t thread;
    REQUIRE((errno = pthread_create(&thread, NULL, body, argument)) == 0);
    return thread;
}

static inline void join_thread(pthread_t thread)
{
    REQUIRE((errno = pthread_join(thread, NULL)) == 0);
}

/* Returns the wait status of the child `pid`. */
static inline int status_of(pid_t pid)
{
    int status;

    REQUIRE(pid > 0 && waitpid(pid, &status, 0) == pid);
    return status;
}

/* Runs `body` in a forked child, which exits with 1 if it breaks an invariant. */
static inline pid_t start_child(void (*body)(void))
{
    pid_t pid = fork();

    REQUIRE(pid >= 0);
    if (pid == 0) {
        broken_invariants = 0;
        body();
        exit(broken_invariants != 0);
    }
    return pid;
}

static inline void join_child(pid_t pid)
{
    int status = status_of(pid);

    expect(status == 0, "a child ended with wait status %#x", status);
}

static inline void mask_one_signal(int how, int number)
{
    sigset_t one;

    sigemptyset(&one);
    sigaddset(&one, number);
    REQUIRE(pthread_sigmask(how, &one, NULL) == 0);
}

static inline int is_blocked(int number)
{
    sigset_t mask;

    REQUIRE(pthread_sigmask(SIG_SETMASK, NULL, &mask) == 0);
    return sigismember(&mask, number);
}

static inline int is_pending(int number)
{
    sigset_t pending;

    REQUIRE(sigpending(&pending) == 0);
    return sigismember(&pending, number);
}

static inline sighandler_t handler_of(int number)
{
    struct sigaction action;

    REQUIRE(sigaction(number, NULL, &action) == 0);
    return action.sa_handler;
}

/* False for SIGKILL, SIGSTOP and the numbers that the C library keeps for itself. */
static inline int is_catchable(int number)
{
    return number != SIGKILL && number != SIGSTOP && (number <= SIGSYS || number >= SIGRTMIN);
}

/* Returns `size` bytes of stack, with an unreadable page on either side. */
static inline char *map_stack(size_t size)
{
    size_t page = sysconf(_SC_PAGESIZE);
    void *area = mmap(NULL, size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    REQUIRE(area != MAP_FAILED);
    REQUIRE(mprotect((char *)area + page, size, PROT_READ | PROT_WRITE) == 0);
    return (char *)area + page;
}

static inline void unmap_stack(char *stack, size_t size)
{
    size_t page = sysconf(_SC_PAGESIZE);

    REQUIRE(munmap(stack - page, size + 2 * page) == 0);
}

static inline long number_argument(int argc, char **argv, int position, long otherwise)
{
    return position < argc ? strtol(argv[position], NULL, 0) : otherwise;
}

/* A program that holds several cases takes the name of one as its first argument. */
struct named_case {
    const char *name;
    void (*run)(void);
};

#define RUN_CASE(cases, name) run_case(cases, COUNT(cases), name)

static inline void run_case(const struct named_case *cases, size_t count, const char *name)
{
    size_t i = 0;

    REQUIRE(name != NULL);
    while (strcmp(cases[i].name, name) != 0)
        REQUIRE(++i < count);
    cases[i].run();
}

/* Counted page by page, since the kernel's running counters lag. */
static inline long resident_bytes(void)
{
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    char line[200] = "";

    REQUIRE(file != NULL);
    while (strncmp(line, "Rss:", 4) != 0)
        REQUIRE(fgets(line, sizeof line, file) != NULL);
    fclose(file);
    return strtol(line + 4, NULL, 10) * 1024;
}

#endif
