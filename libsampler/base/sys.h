/* base/ is the machine and the kernel. All of it is signal-safe but next.c and environment.c.
 *
 * System calls without libc: they leave errno alone, are no cancellation points, and pass by the
 * functions that sanitizers, fakeroot and the host itself replace. Failures are negative errnos. */
#ifndef SAMPLER_BASE_SYS_H
#define SAMPLER_BASE_SYS_H

#include "base/arch/arch.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>

#define SYS_PADDED(number, a, b, c, d, e, f, ...) \
    arch_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define SYS(...) SYS_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

/* The calls on user and group ids, which i386 also has in 16 bits. */
#ifdef SYS_getuid32
#define SYS_ID_CALL(name) SYS_##name##32
#else
#define SYS_ID_CALL(name) SYS_##name
#endif

/* For arch_clone: a thread of which the C library knows nothing. */
#define THREAD_CLONE_FLAGS                                                              \
    (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM | \
     CLONE_CHILD_CLEARTID)

/* Initial-exec, since other kinds of TLS may call malloc on first use. musl's never do, and it
 * could not load an initial-exec library by dlopen. */
#ifdef __GLIBC__
#define SIGNAL_SAFE_TLS __attribute__((tls_model("initial-exec")))
#else
#define SIGNAL_SAFE_TLS
#endif

#define NS_PER_SECOND INT64_C(1000000000)

/* No page is smaller, so what holds for one byte of such a block holds for all of it. */
enum { SMALLEST_PAGE = 4096 };

/* For madvise, since Linux 5.14. */
enum { POPULATE_READ = 22, POPULATE_WRITE = 23 };

/* The kernel's signal set, and its timespec for the calls that every kernel has. */
typedef uint64_t signal_bits;

struct sys_time {
    long seconds;
    long nanoseconds;
};

static inline signal_bits signal_bit(int number)
{
    return (signal_bits)1 << (number - 1);
}

static inline signal_bits bits_of(const sigset_t *set)
{
    signal_bits bits;

    __builtin_memcpy(&bits, set, sizeof bits);
    return bits;
}

/* Only the kernel's part of a set is touched: some callers pass no more than that. */
static inline void put_bits(sigset_t *set, signal_bits bits)
{
    __builtin_memcpy(set, &bits, sizeof bits);
}

/* The kernel's struct sigaction. */
struct sys_sigaction {
    uintptr_t handler;
    unsigned long flags;
    uintptr_t restorer;
    uint32_t mask[2];
};

static inline void sys_sigaction(int number, const struct sys_sigaction *action,
                                 struct sys_sigaction *old)
{
    SYS(SYS_rt_sigaction, number, action, old, sizeof(signal_bits));
}

static inline signal_bits sys_sigmask(int how, signal_bits bits)
{
    signal_bits old = 0;

    SYS(SYS_rt_sigprocmask, how, &bits, &old, sizeof bits);
    return old;
}

static inline signal_bits sys_sigpending(void)
{
    signal_bits pending = 0;

    SYS(SYS_rt_sigpending, &pending, sizeof pending);
    return pending;
}

/* Takes one of these signals, which must be blocked, if any is pending. `info` may be NULL. */
static inline bool sys_take_signal(signal_bits wanted, siginfo_t *info)
{
    const struct sys_time no_wait = {0};

    return SYS(SYS_rt_sigtimedwait, &wanted, info, &no_wait, sizeof wanted) > 0;
}

static inline struct sys_time sys_time_of(int64_t nanoseconds)
{
    return (struct sys_time){(long)(nanoseconds / NS_PER_SECOND),
                             (long)(nanoseconds % NS_PER_SECOND)};
}

/* Negative if the clock does not exist (any more). */
static inline int64_t sys_clock_ns(clockid_t clock)
{
    struct sys_time now = {0};

    return SYS(SYS_clock_gettime, clock, &now) < 0 ? -1
                                                   : now.seconds * NS_PER_SECOND + now.nanoseconds;
}

/* The first two count whole ticks; the last is exact. */
enum cpu_clock { CPU_CLOCK_TICKS, CPU_CLOCK_USER_TICKS, CPU_CLOCK_EXACT };

/* The kernel's encoding of the CPU clock of any thread in this process. */
static inline clockid_t thread_clock(int tid, enum cpu_clock kind)
{
    const unsigned per_thread = 4;

    return (clockid_t)(~(unsigned)tid << 3 | per_thread | kind);
}

/* For waits that nearly never happen. It sleeps, since yielding would starve a lower priority. */
static inline void sys_pause_briefly(void)
{
    const struct sys_time pause = {0, 20000};

    SYS(SYS_nanosleep, &pause, NULL);
}

/* Not the private kind, which the kernel's wake-up at a thread's end would miss. */
static inline void sys_futex_wait(const volatile void *word, int expected,
                                  const struct sys_time *timeout)
{
    SYS(SYS_futex, word, 0, expected, timeout);
}

static inline void sys_futex_wake(const volatile void *word)
{
    SYS(SYS_futex, word, 1, INT32_MAX);
}

/* The soft limit, or UINT64_MAX. */
static inline uint64_t sys_limit(int resource)
{
    uint64_t limits[2] = {UINT64_MAX, UINT64_MAX};

    SYS(SYS_prlimit64, 0, resource, NULL, limits);
    return limits[0];
}

static inline uint32_t sys_geteuid(void)
{
    return (uint32_t)SYS(SYS_ID_CALL(geteuid));
}

static inline bool has_seccomp_filter(void)
{
    return SYS(SYS_prctl, PR_GET_SECCOMP) > 0;
}

static inline int sys_getpid(void)
{
    return (int)SYS(SYS_getpid);
}

static inline int sys_gettid(void)
{
    return (int)SYS(SYS_gettid);
}

static inline int sys_open(const char *path, int flags)
{
    return (int)SYS(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC | O_NOCTTY, 0666);
}

static inline void sys_close(int fd)
{
    SYS(SYS_close, fd);
}

static inline void sys_unlink(const char *path)
{
    SYS(SYS_unlinkat, AT_FDCWD, path, 0);
}

static inline int sys_take_address(void **address, long result)
{
    if ((unsigned long)result > -4096UL)
        return (int)result;
    *address = (void *)result;
    return 0;
}

static inline int sys_mmap(void **address, size_t size, int protection, int flags, int fd)
{
#ifdef SYS_mmap2
    long result = SYS(SYS_mmap2, NULL, size, protection, flags, fd, 0);
#else
    long result = SYS(SYS_mmap, NULL, size, protection, flags, fd, 0);
#endif
    return sys_take_address(address, result);
}

static inline int sys_map_memory(void **address, size_t size)
{
    return sys_mmap(address, size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
}

/* The mapping may move. */
static inline int sys_remap(void **address, size_t old_size, size_t size)
{
    return sys_take_address(address, SYS(SYS_mremap, *address, old_size, size, MREMAP_MAYMOVE));
}

/* Reads the start of a file as a string. Returns its length. */
static inline long sys_read_text(const char *path, char *text, size_t capacity)
{
    int fd = sys_open(path, O_RDONLY);
    long length = fd < 0 ? fd : SYS(SYS_read, fd, text, capacity - 1);

    if (fd >= 0)
        sys_close(fd);
    text[length > 0 ? length : 0] = '\0';
    return length;
}

#endif
