#include "control/heap/life.h"

#include "base/environment.h"
#include "base/process.h"
#include "control/ending.h"
#include "control/heap/dumps.h"
#include "control/heap/settings.h"
#include "control/library.h"
#include "control/lock.h"
#include "control/profiler.h"
#include "output/message.h"
#include "signals/actions.h"
#include "sources/heap/heap.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

static const struct profile_variable variable = {"HEAPPROFILE", HEAP_SUFFIX, "HEAPPROFILE_USE_PID"};
static struct destination from_environment;
static struct heap_options options;

static void read_options(void)
{
    heap_options_read(&options);
    options.source.dump = dump_now;
    heap_configure(&options.source);
    profiler_add_source(HEAP_PROFILE, &heap_source);
}

void heap_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, read_options);
}

int heap_start(const struct destination *destination, const char *name)
{
    int error = profiler_start(HEAP_PROFILE, destination, name, NULL);

    if (!error)
        dumps_begin(destination, settings_verbose());
    return error;
}

static void start_as_named(const char *name)
{
    struct control control;

    library_init();
    if (!library_prepare_for_variable(&from_environment, &variable))
        return;
    heap_prepare();
    control_enter(&control);
    if (heap_start(&from_environment, name) == 0 && from_environment.is_root &&
        options.removes_old_dumps)
        dumps_remove_old();
    control_leave(&control);

    int number = settings_signal("HEAPPROFILESIGNAL", "it will not write dumps");
    if (number > 0 && !signals_install_if_default(number, dump_on_signal))
        MESSAGE("the signal in HEAPPROFILESIGNAL is already in use; it will not write dumps");
}

void heap_start_from_environment(void)
{
    static atomic_bool was_called;

    if (was_called || atomic_exchange(&was_called, true))
        return;

    const char *name = environment_get(variable.name);
    int saved_errno = errno;
    is_in_own_work = true;
    if (name && *name)
        start_as_named(name);
    is_in_own_work = false;
    errno = saved_errno;
}

static void dump_and_stop(void)
{
    if (options.writes_dumps)
        dump_write("exit", LIVE_END_NORMAL);
    profiler_stop(HEAP_PROFILE);
}

static void finish(void)
{
    run_at_exit(dump_and_stop);
}

/* The mark is left only now, since the first malloc may come from the middle of a setenv. */
__attribute__((constructor(102))) static void on_load(void)
{
    heap_start_from_environment();
    destination_leave_mark(&from_environment);
    at_quick_exit(finish);
}

#ifdef __GLIBC__
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __cxa_atexit(void (*function)(void *), void *argument, void *module);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void finish_last(void *unused)
{
    (void)unused;
    finish();
}
#endif

/* Other libraries' destructors are still to come, and what they free is no leak. glibc runs a
 * handler that is added now, for no module, after all of them. */
__attribute__((destructor(102))) static void on_exit_finish(void)
{
#ifdef __GLIBC__
    if (profiler_is_running(HEAP_PROFILE) && __cxa_atexit(finish_last, NULL, NULL) == 0)
        return;
#endif
    finish();
}
