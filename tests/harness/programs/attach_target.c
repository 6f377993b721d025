/* A program to attach to. Its arguments are steps, each a word and its value. Steps that measure
 * something print "NAME VALUE", and `pause` prints "paused" and waits for a line of input. */
#include "harness/host.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#ifdef __GLIBC__
#include <ucontext.h>
#endif

#define STEP(name) NOINLINE void name(long number)

enum { PAGE = 4096 };

static char **steps;
pthread_mutex_t first_lock = PTHREAD_MUTEX_INITIALIZER, second_lock = PTHREAD_MUTEX_INITIALIZER;

/* Reading a thread's clock is a system call, so it is seldom read. */
#define COMPUTE_MS(ms)                                                        \
    for (double end = thread_cpu_ms() + (double)(ms); thread_cpu_ms() < end;) \
    SPIN(400000)

STEP(burn)
{
    COMPUTE_MS(number);
}
STEP(in_thread)
{
    COMPUTE_MS(number + 0.001);
}
STEP(in_child)
{
    COMPUTE_MS(number + 0.002);
}
STEP(later)
{
    COMPUTE_MS(number + 0.003);
}

STEP(deep)
{
    volatile char frame[1024];

    frame[0] = 0;
    if (number)
        deep(number - 1);
    else
        burn(300);
    frame[1] = frame[0];
}

STEP(read_zeros)
{
    static char buffer[1 << 20];
    int fd = open("/dev/zero", O_RDONLY);

    for (double end = thread_cpu_ms() + (double)number; thread_cpu_ms() < end;)
        REQUIRE(read(fd, buffer, sizeof buffer) > 0);
    close(fd);
}

static inline __attribute__((always_inline)) void fault_pages(long count, char mark)
{
    volatile char *page = mmap(NULL, PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    while (count--) {
        *page = mark;
        madvise((void *)page, PAGE, MADV_DONTNEED);
    }
}

STEP(fault)
{
    fault_pages(number, 1);
}
STEP(fault_more)
{
    fault_pages(number, 2);
}

/* Signal handlers, and stops by ptrace, would end these waits. */
STEP(nap)
{
    while (number--) {
        double start = clock_ms(CLOCK_MONOTONIC);

        REQUIRE(poll(NULL, 0, 1) == 0 && clock_ms(CLOCK_MONOTONIC) - start >= 1);
        SPIN(50000);
    }
}

STEP(doze)
{
    REQUIRE(usleep((useconds_t)number * 1000) == 0);
    KEEP_FRAME();
}

static void *thread_body(void *ms)
{
    prctl(PR_SET_NAME, "helper");
    in_thread((long)ms);
    return NULL;
}

STEP(thread)
{
    join_thread(start_thread(thread_body, (void *)number));
}

STEP(brief_threads)
{
    while (number--)
        thread(0);
}

static pthread_barrier_t gate;
static pthread_t crew[1000];
static long crew_size;

static void *crew_body(void *ms)
{
    pthread_barrier_wait(&gate);
    return thread_body(ms);
}

/* They share 400 ms of work once they are released. */
STEP(hire)
{
    pthread_barrier_init(&gate, NULL, (unsigned)number + 1);
    for (; crew_size < number; crew_size++)
        crew[crew_size] = start_thread(crew_body, (void *)(400 / number));
}

STEP(release)
{
    pthread_barrier_wait(&gate);
    for (number = 0; number < crew_size; number++)
        join_thread(crew[number]);
}

STEP(child)
{
    pid_t pid = fork();

    if (pid == 0) {
        in_child(number);
        _exit(0);
    }
    join_child(pid);
}

/* A child takes the remaining steps. */
STEP(descend)
{
    pid_t pid = fork();

    if (pid > 0)
        exit(status_of(pid) + (int)number);
}

STEP(replace)
{
    steps[1] = number ? "./other" : "/proc/self/exe";
    REQUIRE(execv(steps[1], steps + 1) == 0);
}

static void *replacing_body(void *unused)
{
    replace(0);
    return unused;
}

STEP(replace_in_thread)
{
    join_thread(start_thread(replacing_body, (void *)number));
}

STEP(plugin)
{
    char path[32];

    snprintf(path, sizeof path, "./plugin%ld.so", number);

    void *library = dlopen(path, RTLD_NOW);
    REQUIRE(library);
    ((void (*)(void (*)(long)))dlsym(library, "enter"))(burn);
    dlclose(library);
}

STEP(load)
{
    char path[32];

    snprintf(path, sizeof path, "./plugin%ld.so", number);
    REQUIRE(dlopen(path, RTLD_NOW));
}

static void (*generated)(void (*)(long));

/* It calls its argument with 300. */
STEP(generate)
{
    static const char code[] = "\x55\x48\x89\xe5\x48\x89\xf8\xbf\x2c\x01\0\0\xff\xd0\x5d\xc3";
    void *page =
        mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char path[32];

    generated = (void (*)(void (*)(long)))memcpy(page, code, sizeof code);
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());

    FILE *map = fopen(path, "w");
    fprintf(map, "%lx %zx made_at_run_time\n", (unsigned long)page, sizeof code + (size_t)number);
    fclose(map);
}

STEP(run_generated)
{
    generated(burn);
    KEEP_FRAME();
    (void)number;
}

#ifdef __GLIBC__
static void coroutine_body(void)
{
    burn(300);
    KEEP_FRAME();
}

STEP(coroutine)
{
    ucontext_t own, other;

    getcontext(&other);
    other.uc_stack = (stack_t){.ss_sp = map_stack((size_t)number), .ss_size = (size_t)number};
    other.uc_link = &own;
    makecontext(&other, coroutine_body, 0);
    swapcontext(&own, &other);
}
#endif

static void *waiter_body(void *unused)
{
    pthread_mutex_lock(&first_lock);
    pthread_mutex_unlock(&first_lock);
    return unused;
}

STEP(contend)
{
    pthread_mutex_lock(&first_lock);

    pthread_t waiter = start_thread(waiter_body, NULL);
    doze(number);
    burn(number);
    pthread_mutex_unlock(&first_lock);
    join_thread(waiter);
}

static void *locking_body(void *is_reversed)
{
    pthread_mutex_lock(is_reversed ? &second_lock : &first_lock);
    pthread_barrier_wait(&gate);
    pthread_mutex_lock(is_reversed ? &first_lock : &second_lock);
    return NULL;
}

STEP(deadlock)
{
    pthread_barrier_init(&gate, NULL, 2);
    start_thread(locking_body, NULL);
    start_thread(locking_body, (void *)number);
}

STEP(undumpable)
{
    prctl(PR_SET_DUMPABLE, number);
}

/* Since the last time, in seconds. */
STEP(measure)
{
    static double last[3];
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);

    double now[] = {clock_ms(CLOCK_PROCESS_CPUTIME_ID) / 1e3, clock_ms(CLOCK_MONOTONIC) / 1e3,
                    (double)(usage.ru_nvcsw + usage.ru_nivcsw)};
    if (number)
        printf("cpu %f\nelapsed %f\nswitches %f\n", now[0] - last[0], now[1] - last[1],
               now[2] - last[2]);
    memcpy(last, now, sizeof now);
}

STEP(pause_here)
{
    char byte;

    puts("paused");
    fflush(stdout);
    REQUIRE(read(STDIN_FILENO, &byte, 1) >= number);
}

#define ENTRY(name) \
    {               \
#name, name \
    }

static const struct {
    const char *name;
    void (*take)(long);
} known[] = {
    ENTRY(burn),           ENTRY(later),         ENTRY(deep),       ENTRY(read_zeros),
    ENTRY(fault),          ENTRY(fault_more),    ENTRY(nap),        ENTRY(doze),
    ENTRY(thread),         ENTRY(brief_threads), ENTRY(hire),       ENTRY(release),
    ENTRY(child),          ENTRY(descend),       ENTRY(replace),    ENTRY(replace_in_thread),
    ENTRY(plugin),         ENTRY(load),          ENTRY(generate),   ENTRY(run_generated),
    ENTRY(contend),        ENTRY(deadlock),      ENTRY(undumpable), ENTRY(measure),
    {"pause", pause_here},
#ifdef __GLIBC__
    ENTRY(coroutine),
#endif
};

int main(int argc, char **argv)
{
    REQUIRE(argc % 2 == 1);
    /* Under Yama, only an ancestor could otherwise read its memory. */
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    for (steps = argv + 1; *steps; steps += 2) {
        size_t i = 0;

        while (strcmp(known[i].name, steps[0]) != 0)
            REQUIRE(++i < COUNT(known));
        known[i].take(strtol(steps[1], NULL, 10));
    }
    return 0;
}
