/* Usage: symbol_versions CASE
 * Calls functions whose behaviour depends on the version that a binary binds. With -DOLD it binds
 * the oldest, as do binaries that were built against glibc before 2.15 or 2.34.  (x86)
 * Right profile: 0.05 s in work. */
#include "harness/host.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>

#ifdef OLD
enum { IS_OLD = 1 };
#define BIND(name, version) __asm__(".symver " #name "," #name "@GLIBC_" version)
#ifdef __i386__
BIND(pthread_kill, "2.0");
BIND(pthread_sigmask, "2.0");
BIND(pthread_create, "2.0");
BIND(pthread_attr_init, "2.0");
BIND(dlclose, "2.0");
BIND(posix_spawn, "2.2");
BIND(posix_spawnp, "2.2");
#else
BIND(pthread_kill, "2.2.5");
BIND(pthread_sigmask, "2.2.5");
BIND(pthread_create, "2.2.5");
BIND(dlclose, "2.2.5");
BIND(posix_spawn, "2.2.5");
BIND(posix_spawnp, "2.2.5");
#endif
#else
enum { IS_OLD = 0 };
#endif

static NOINLINE void *work(void *unused)
{
    BURN_MS(50);
    return unused;
}

static void *give_tid(void *tid)
{
    __atomic_store_n((pid_t *)tid, gettid(), __ATOMIC_RELEASE);
    return NULL;
}

/* Old programs ask this way whether a thread has ended. */
static void kill_ended_thread(void)
{
    pid_t tid = 0;
    pthread_t thread = start_thread(give_tid, &tid);

    while (!__atomic_load_n(&tid, __ATOMIC_ACQUIRE) || tgkill(getpid(), tid, 0) == 0)
        usleep(1000);

    int error = pthread_kill(thread, 0);
    expect(error == (IS_OLD ? ESRCH : 0), "pthread_kill gave %d", error);
    join_thread(thread);
    work(NULL);
}

/* The old versions give a script with no #! to the shell. */
static void spawn_script_by(__typeof__(&posix_spawn) spawn)
{
    char *arguments[] = {"./script", NULL};
    char *no_preload[] = {NULL}; /* the shell may be of another word size than the library */
    int fd = creat(arguments[0], 0700);
    pid_t child;

    REQUIRE(write(fd, "true\n", 5) == 5 && close(fd) == 0);

    int error = spawn(&child, arguments[0], NULL, NULL, arguments, no_preload);
    expect(error == (IS_OLD ? 0 : ENOEXEC), "the spawn gave %d", error);
    if (!error)
        join_child(child);
    work(NULL);
}

static void spawn_script(void)
{
    spawn_script_by(posix_spawn);
}

static void spawnp_script(void)
{
    spawn_script_by(posix_spawnp);
}

/* On i386 the first pthread_attr_t was shorter, and what follows one is not the library's. */
static void create_with_attributes(void)
{
    pthread_attr_t attributes;
    pthread_t thread;

    memset(&attributes, 0x7f, sizeof attributes);
    REQUIRE(pthread_attr_init(&attributes) == 0);
    REQUIRE((errno = pthread_create(&thread, &attributes, work, NULL)) == 0);
    join_thread(thread);
}

/* Whatever the version, the call must still reach its wrapper, or this work would be unseen. */
static void block_everything(void)
{
    sigset_t all;

    sigfillset(&all);
    REQUIRE(pthread_sigmask(SIG_BLOCK, &all, NULL) == 0);
    REQUIRE(dlclose(dlopen("libm.so.6", RTLD_NOW)) == 0);
    join_thread(start_thread(work, NULL));
}

static const struct named_case cases[] = {
    {"pthread_kill", kill_ended_thread},   {"posix_spawn", spawn_script},
    {"posix_spawnp", spawnp_script},       {"pthread_create", create_with_attributes},
    {"pthread_sigmask", block_everything},
};

int main(int argc, char **argv)
{
    (void)argc;
    RUN_CASE(cases, argv[1]);
    return verdict();
}
