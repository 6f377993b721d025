/* A script's steps that call the library, whether it was preloaded or comes from `load`. */
#ifndef SCRIPT_API_H
#define SCRIPT_API_H

#include "script_work.h"

#include <dlfcn.h>
#include <sampler.h>

#define API(function) ((__typeof__(&(function)))dlsym(library, #function))

static void *library = RTLD_DEFAULT;
static __thread volatile int kept;

static void load(const char *path)
{
    REQUIRE((library = dlopen(path, RTLD_NOW)) != NULL);
}

static void unload(const char *unused)
{
    (void)unused;
    REQUIRE(dlclose(library) == 0);
}

static void print_result(int result)
{
    printf("%d%s%s\n", result, result || !errno ? "" : " ",
           result || !errno ? "" : strerror(errno));
}

static void start(const char *path)
{
    errno = 0;
    print_result(API(ProfilerStart)(path));
}

/* Does what a handler may: masks signals for a while, and changes errno. */
static int filter(void *argument)
{
    sigset_t all, before;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    SPIN(20000);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = ERANGE;
    return argument == &library && kept;
}

/* Keeps the samples of threads that have taken the step keep=1. */
static void start_filtered(const char *path)
{
    static struct ProfilerOptions options;

    options = (struct ProfilerOptions){filter, &library};
    print_result(API(ProfilerStartWithOptions)(path, &options));
    memset(&options, 0, sizeof options);
}

static void keep(const char *flag)
{
    kept = *flag == '1';
}

static void stop(const char *unused)
{
    (void)unused;
    API(ProfilerStop)();
}

static void flush(const char *unused)
{
    (void)unused;
    API(ProfilerFlush)();
}

static void state(const char *unused)
{
    struct ProfilerState now;

    (void)unused;
    memset(&now, 'x', sizeof now);
    API(ProfilerGetCurrentState)(&now);
    printf("%d %d %ld %d %.2000s\n", API(ProfilingIsEnabledForAllThreads)(), now.enabled,
           (long)now.start_time, now.samples_gathered, now.profile_name);
}

static void no_ops(const char *unused)
{
    (void)unused;
    API(ProfilerEnable)();
    API(ProfilerRegisterThread)();
    API(ProfilerRegisterThread)();
    API(ProfilerDisable)();
}

/* KEY:VALUE, from buffers that are overwritten afterwards. */
static void label(const char *argument)
{
    char *key = strndup(argument, strcspn(argument, ":")), *value = strdup(second_part(argument));

    print_result(API(ProfilerSetLabel)(key, value));
    explicit_bzero(key, strlen(key));
    explicit_bzero(value, strlen(value));
    free(key);
    free(value);
}

static void clear_labels(const char *unused)
{
    (void)unused;
    API(ProfilerClearLabels)();
}

#endif
