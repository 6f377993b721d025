/* Usage: holders CASE
 * Threads hold locks in known functions while others wait. Each has its role for its name. */
#include "harness/host.h"

#include <linux/futex.h>
#include <semaphore.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum { HOLD_MS = 250 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER, other = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_mutex_t *lock = &mutex;
static pthread_barrier_t both;

struct role {
    const char *name;
    void (*play)(void);
    pthread_t thread;
};

static sem_t started;

static void *play(void *argument)
{
    struct role *role = argument;

    prctl(PR_SET_NAME, role->name);
    sem_post(&started);
    role->play();
    return NULL;
}

static void start(struct role *role)
{
    role->thread = start_thread(play, role);
    sem_wait(&started);
}

NOINLINE static void sleep_holding(void)
{
    usleep(HOLD_MS * 1000);
    KEEP_FRAME();
}

NOINLINE static void work_holding(void)
{
    BURN_MS(HOLD_MS);
}

NOINLINE static void work_after(void)
{
    BURN_MS(HOLD_MS / 2.0);
}

NOINLINE static void take(void)
{
    pthread_mutex_lock(lock);
    pthread_mutex_unlock(lock);
    KEEP_FRAME();
}

NOINLINE static void take_in_time(void)
{
    pthread_mutex_timedlock(lock, &(struct timespec){time(NULL) + 1000, 0});
    pthread_mutex_unlock(lock);
    KEEP_FRAME();
}

static void hold_against(void (*wait)(void))
{
    struct role waiter = {"waiter", wait, 0};

    pthread_mutex_lock(lock);
    start(&waiter);
    sleep_holding();
    work_holding();
    pthread_mutex_unlock(lock);
    work_after();
    join_thread(waiter.thread);
}

static void plain(void)
{
    hold_against(take);
}

static void timed(void)
{
    hold_against(take_in_time);
}

static void on_heap(void)
{
    REQUIRE((lock = calloc(1, sizeof(pthread_mutex_t))));
    printf("%p\n", (void *)lock);
    plain();
}

static void set_attribute(int (*set)(pthread_mutexattr_t *, int), int value)
{
    pthread_mutexattr_t attributes;

    pthread_mutexattr_init(&attributes);
    REQUIRE(set(&attributes, value) == 0 && pthread_mutex_init(lock, &attributes) == 0);
}

static void with_attribute(int (*set)(pthread_mutexattr_t *, int), int value)
{
    set_attribute(set, value);
    plain();
}

static void recursive(void)
{
    with_attribute(pthread_mutexattr_settype, PTHREAD_MUTEX_RECURSIVE);
}

static void robust(void)
{
    with_attribute(pthread_mutexattr_setrobust, PTHREAD_MUTEX_ROBUST);
}

static void inheriting(void)
{
    with_attribute(pthread_mutexattr_setprotocol, PTHREAD_PRIO_INHERIT);
}

static void shared(void)
{
    with_attribute(pthread_mutexattr_setpshared, PTHREAD_PROCESS_SHARED);
}

static void take_to_read(void)
{
    pthread_rwlock_rdlock(&rwlock);
    pthread_rwlock_unlock(&rwlock);
}

static void take_to_write(void)
{
    pthread_rwlock_wrlock(&rwlock);
    pthread_rwlock_unlock(&rwlock);
}

static void hold_rwlock(int (*hold)(pthread_rwlock_t *), void (*wait)(void))
{
    struct role waiter = {"waiter", wait, 0};

    hold(&rwlock);
    start(&waiter);
    sleep_holding();
    work_holding();
    pthread_rwlock_unlock(&rwlock);
    work_after();
    join_thread(waiter.thread);
}

static void writer_before_reader(void)
{
    hold_rwlock(pthread_rwlock_wrlock, take_to_read);
}

static void writer_before_writer(void)
{
    hold_rwlock(pthread_rwlock_wrlock, take_to_write);
}

static void reader_before_writer(void)
{
    take_to_write(); /* so that a writer's tid has once been in it */
    hold_rwlock(pthread_rwlock_rdlock, take_to_write);
}

/* The kernel wakes the waiters in order, so the last one sleeps through a change of holder. */
static void relay(void)
{
    pthread_mutex_lock(lock);
    sleep_holding();
    pthread_mutex_unlock(lock);
}

static void handed_on(void)
{
    struct role next = {"next", relay, 0}, waiter = {"waiter", take, 0};

    pthread_mutex_lock(lock);
    start(&next);
    while (__atomic_load_n((int *)lock, __ATOMIC_RELAXED) != 2)
        usleep(1000);
    usleep(50000);
    start(&waiter);
    sleep_holding();
    pthread_mutex_unlock(lock);
    join_thread(next.thread);
    join_thread(waiter.thread);
}

/* A home-made lock, followed by data that reads as a mutex of the first thread's. */
static void wait_on_decoy(void)
{
    static _Alignas(8) int decoy[10];

    decoy[0] = 2;
    decoy[2] = getpid();
    decoy[sizeof(long) == 8 ? 3 : 4] = 1;
    syscall(SYS_futex, decoy, FUTEX_WAIT_PRIVATE, 2, NULL);
    KEEP_FRAME();
}

static void print(void)
{
    fputs("", stdout);
    fflush(stdout);
}

static void wait_behind(void (*wait)(void))
{
    static struct role waiter;

    waiter = (struct role){"waiter", wait, 0};
    start(&waiter);
    sleep_holding();
}

static void decoy(void)
{
    wait_behind(wait_on_decoy);
}

static void stdio(void)
{
    flockfile(stdout);
    wait_behind(print);
    funlockfile(stdout);
}

static void take_and_end(void)
{
    pthread_mutex_lock(lock);
}

static void abandoned(void)
{
    struct role holder = {"holder", take_and_end, 0};

    start(&holder);
    join_thread(holder.thread);
    wait_behind(take);
    sleep(1);
}

static void take_twice(void)
{
    take_and_end();
    take();
}

static void relocked(void)
{
    wait_behind(take_twice);
    sleep(1);
}

static void as_signal(void)
{
    wait_behind(take_twice);
    pthread_mutex_unlock(lock);
}

static void take_both(pthread_mutex_t *first, pthread_mutex_t *second, int has_limit)
{
    pthread_mutex_lock(first);
    pthread_barrier_wait(&both);
    if (has_limit)
        pthread_mutex_timedlock(second, &(struct timespec){time(NULL) + 1000, 0});
    else
        pthread_mutex_lock(second);
}

static void forwards(void)
{
    take_both(&mutex, &other, 0);
}

static void backwards(void)
{
    take_both(&other, &mutex, 0);
}

static void backwards_in_time(void)
{
    take_both(&other, &mutex, 1);
}

static void cross(void (*second)(void))
{
    static struct role roles[2];

    roles[0] = (struct role){"forwards", forwards, 0};
    roles[1] = (struct role){"backwards", second, 0};
    pthread_barrier_init(&both, NULL, 2);
    start(&roles[0]);
    start(&roles[1]);
    sleep_holding();
    wait_behind(take);
}

static void deadlock(void)
{
    cross(backwards);
}

static void timed_crossing(void)
{
    cross(backwards_in_time);
}

static void join_own_waiter(void)
{
    struct role inner = {"inner", take, 0};

    pthread_mutex_lock(lock);
    start(&inner);
    join_thread(inner.thread);
}

static void deadlock_by_join(void)
{
    wait_behind(join_own_waiter);
}

NOINLINE static void work_between(void)
{
    SPIN(20000);
}

static void hold_briefly(pthread_mutex_t *own)
{
    for (int i = 0; i < 3000; i++) {
        pthread_mutex_lock(own);
        SPIN(40000);
        pthread_mutex_unlock(own);
        work_between();
    }
}

static void use_mutex(void)
{
    hold_briefly(&mutex);
}

static void use_other(void)
{
    hold_briefly(&other);
}

static void two_busy_locks(void)
{
    struct role roles[6];

    for (size_t i = 0; i < COUNT(roles); i++) {
        roles[i] =
            i % 2 ? (struct role){"mutex", use_mutex, 0} : (struct role){"other", use_other, 0};
        start(&roles[i]);
    }
    for (size_t i = 0; i < COUNT(roles); i++)
        join_thread(roles[i].thread);
}

static void two_busy_locks_inheriting(void)
{
    set_attribute(pthread_mutexattr_setprotocol, PTHREAD_PRIO_INHERIT);
    two_busy_locks();
}

/* The holder is asleep before anyone waits, time after time. */
static void come_late(void)
{
    for (int i = 0; i < 4; i++) {
        pthread_barrier_wait(&both);
        usleep(30000);
        take();
        pthread_barrier_wait(&both);
    }
}

static void late_waiter(void)
{
    struct role waiter = {"waiter", come_late, 0};

    pthread_barrier_init(&both, NULL, 2);
    start(&waiter);
    for (int i = 0; i < 4; i++) {
        pthread_mutex_lock(lock);
        pthread_barrier_wait(&both);
        sleep_holding();
        pthread_mutex_unlock(lock);
        pthread_barrier_wait(&both);
    }
    join_thread(waiter.thread);
}

static void meet_twice(void)
{
    pthread_barrier_wait(&both);
    pthread_barrier_wait(&both);
}

/* In its second round, a barrier of two waits for the value that a mutex does. */
static void barrier(void)
{
    struct role waiter = {"waiter", meet_twice, 0};

    pthread_barrier_init(&both, NULL, 2);
    start(&waiter);
    pthread_barrier_wait(&both);
    usleep(HOLD_MS * 1000);
    pthread_barrier_wait(&both);
    join_thread(waiter.thread);
}

static void hold_in_child(void)
{
    struct role waiter = {"waiter", take, 0};

    printf("%d\n", getpid());
    start(&waiter);
    for (int i = 0; i < 5; i++)
        sleep_holding();
    pthread_mutex_unlock(lock);
    join_thread(waiter.thread);
}

static void locked_before_fork(void)
{
    pthread_mutex_lock(lock);
    join_child(start_child(hold_in_child));
}

static void take_turns(void)
{
    for (int i = 0; i < 8; i++) {
        pthread_mutex_lock(lock);
        usleep(500);
        pthread_mutex_unlock(lock);
        usleep(100);
    }
}

static void crowd(void)
{
    static struct role roles[150];

    for (size_t i = 0; i < COUNT(roles); i++) {
        roles[i] = (struct role){"crowd", take_turns, 0};
        start(&roles[i]);
    }
    for (size_t i = 0; i < COUNT(roles); i++)
        join_thread(roles[i].thread);
}

/* The lock's memory is unmapped while its last holder still looks for it. */
static void unmapped(void)
{
    lock = mmap(NULL, sizeof(pthread_mutex_t), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                -1, 0);
    plain();
    munmap(lock, sizeof(pthread_mutex_t));
    work_after();
}

int main(int argc, char **argv)
{
#define CASE(name)  \
    {               \
#name, name \
    }
    /* clang-format off */
    static const struct named_case cases[] = {
        CASE(plain), CASE(timed), CASE(on_heap), CASE(recursive), CASE(robust), CASE(inheriting),
        CASE(shared), CASE(writer_before_reader), CASE(writer_before_writer),
        CASE(reader_before_writer), CASE(handed_on), CASE(decoy), CASE(stdio), CASE(abandoned),
        CASE(deadlock), CASE(timed_crossing), CASE(deadlock_by_join), CASE(two_busy_locks),
        CASE(unmapped), CASE(relocked), CASE(as_signal), CASE(late_waiter), CASE(barrier),
        CASE(two_busy_locks_inheriting), CASE(locked_before_fork), CASE(crowd),
    };
    /* clang-format on */

    REQUIRE(argc == 2 && sem_init(&started, 0, 0) == 0);
    RUN_CASE(cases, argv[1]);
    return 0;
}
