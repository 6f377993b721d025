#include "workloads.h"

#include <alloca.h>
#include <assert.h>
#include <dlfcn.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__((noinline)) static
#define ESCAPE(pointer) __asm__ volatile("" ::"r"(pointer) : "memory")

static volatile int sink, some = 5;
static int (*plugin_run)(int (*)(int), int);
static const char *plugin_file;

FRAME int leaf(int value)
{
    return value * some + sink;
}

FRAME int tail_call(int value)
{
    return leaf(value + 1);
}

/* The early return comes before the prologue, and the others each have an epilogue. */
FRAME int many_exits(int value)
{
    if (value == 0)
        return some;

    int a = leaf(value), b = leaf(a), c = tail_call(b), d = leaf(c);
    if (value & 1)
        return tail_call(a + b + c + d);
    return leaf(d) * a + b * c;
}

FRAME int recursive(int depth)
{
    if (depth == 0)
        return many_exits(some);
    sink = recursive(depth - 1);
    return leaf(depth) + 1;
}

FRAME int variadic(int count, ...)
{
    va_list list;
    int sum = 0;

    va_start(list, count);
    while (count--)
        sum += leaf(va_arg(list, int));
    va_end(list);
    return sum;
}

FRAME int growing(int (*callee)(int))
{
    int sum = 0;

    for (int i = 0; i < 3; i++) {
        char *space = alloca((size_t)some * 40);

        ESCAPE(space);
        sum += callee(i);
    }
    return sum;
}

FRAME int realigned(int (*callee)(int))
{
    _Alignas(128) char space[128];

    ESCAPE(space);
    return callee(some) + 1;
}

/* With both, gcc on x86 addresses the caller's frame through a register of its own. */
FRAME int realigned_and_growing(int (*callee)(int))
{
    _Alignas(128) char space[128];
    char more[some * 16];

    ESCAPE(space);
    ESCAPE(more);
    return callee(some) + variadic(9, 1, 2, 3, 4, 5, 6, 7, 8, 9);
}

FRAME int huge(int (*callee)(int))
{
    char space[70000];

    ESCAPE(space);
    return callee(some) + 1;
}

static void in_every_frame(int (*callee)(int))
{
    sink = callee(0);
    sink = growing(callee);
    sink = realigned(callee);
    sink = realigned_and_growing(callee);
    sink = huge(callee);
}

static void frames(void)
{
    in_every_frame(many_exits);
    in_every_frame(recursive);
}

static int by_text(const void *left, const void *right)
{
    sink = leaf(0);
    return strcmp(left, right);
}

static void c_library(void)
{
    char words[12][32];

    for (int i = 0; i < 12; i++) {
        char *block = malloc((size_t)500 << i);

        snprintf(words[i], sizeof *words, i % 6 ? "%d %s" : "%x %s %g", i * 7919 % 13, "text", 0.1);
        assert(block);
        memset(block, i, (size_t)some * 20);
        memcpy(block, words[i], strlen(words[i]) + 1);
        sink = (int)strtol(block, NULL, 16) + (strstr(block, "xt") != NULL);
        free(block);
    }
    qsort(words, 12, sizeof *words, by_text);
    sink = (int)strtod("12.5e3", NULL);
}

/* As some kernels build the vDSO: with no unwind data, and clearing registers before the return. */
#if defined(__i386__)
__asm__(".pushsection .text\n"
        "like_the_vdso: call 1f; add $0x1000, %eax; push %ebp; mov %esp, %ebp\n"
        "nop; leave; xor %edx, %edx; xor %ecx, %ecx; ret\n"
        "1: mov (%esp), %eax; ret\n"
        ".popsection");
#elif defined(__x86_64__)
__asm__(".pushsection .text\n"
        "like_the_vdso: push %rbp; mov %rsp, %rbp\n"
        "nop; leave; xor %edx, %edx; xor %esi, %esi; xor %r8d, %r8d; ret\n"
        ".popsection");
#else
__asm__(".pushsection .text; like_the_vdso: ret; .popsection");
#endif
__attribute__((visibility("hidden"))) void like_the_vdso(void);

static void clocks(void)
{
    struct timespec now;
    struct timeval today;

    for (int i = 0; i < 4; i++) {
        clock_gettime(CLOCK_MONOTONIC, &now);
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
        gettimeofday(&today, NULL);
        sink = (int)time(NULL);
        like_the_vdso();
    }
}

FRAME int wait_briefly(int value)
{
    char byte;

    nanosleep(&(struct timespec){0, 1}, NULL);
    return poll(NULL, 0, 0) + (int)read(STDIN_FILENO, &byte, 0) + (int)syscall(SYS_getpid) + value;
}

static void waits(void)
{
    in_every_frame(wait_briefly);
}

static void plugin(void)
{
    sink = plugin_run(many_exits, some);
}

/* Passes through the loader, and the start-up code that has no unwind data. */
static void loading(void)
{
    void *library = dlopen(plugin_file, RTLD_LAZY);

    assert(library);
    dlclose(library);
}

static void everything(void)
{
    frames();
    c_library();
    clocks();
    plugin();
}

workload *workload_named(const char *name, const char *plugin_path)
{
    static const struct {
        const char *name;
        workload *run;
    } all[] = {
        {"frames", frames}, {"c_library", c_library}, {"clocks", clocks},         {"waits", waits},
        {"plugin", plugin}, {"loading", loading},     {"everything", everything},
    };
    size_t i = 0;

    while (strcmp(all[i].name, name) != 0) {
        i++;
        assert(i < sizeof all / sizeof *all);
    }
    plugin_file = plugin_path;
    if (all[i].run != loading) {
        plugin_run = dlsym(dlopen(plugin_path, RTLD_LAZY), "plugin_run");
        assert(plugin_run);
    }
    return all[i].run;
}
