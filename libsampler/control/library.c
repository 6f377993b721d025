#include "control/library.h"

#include "base/environment.h"
#include "base/error_text.h"
#include "base/next.h"
#include "base/process.h"
#include "control/ending.h"
#include "control/lock.h"
#include "control/profiler.h"
#include "control/signal_choice.h"
#include "modules/code_copies.h"
#include "modules/imports.h"
#include "modules/layout.h"
#include "modules/own_modules.h"
#include "output/message.h"
#include "signals/actions.h"
#include "threads/life.h"
#include "threads/scan.h"
#include "threads/watcher.h"

#include <dlfcn.h>
#include <errno.h>

static atomic_bool is_awake, wrapper_was_reached;
static bool has_slept;
static struct settings settings;

/* The process that has dropped its parent's state without the fork handler's help. */
static int early_reset_pid;

void library_note_wrapper_reached(void)
{
    if (!wrapper_was_reached)
        wrapper_was_reached = true;
}

/* Not if we were loaded by dlopen. */
static bool host_calls_reach_wrappers(void)
{
    if (module_holds(module_with_id(&own_modules, PROGRAM_MODULE), (uintptr_t)library_init))
        return true;

    /* By trial, since a sanitizer's wrapper may come first and still lead to ours. */
    __typeof__(&pthread_sigmask) first = dlsym(RTLD_DEFAULT, "pthread_sigmask");
    first(SIG_BLOCK, NULL, NULL);
    return wrapper_was_reached;
}

static void run_once(pthread_once_t *once, void (*action)(void))
{
    int saved_errno = errno;
    bool was_in_own_work = is_in_own_work;

    is_in_own_work = true;
    pthread_once(once, action);
    is_in_own_work = was_in_own_work;
    errno = saved_errno;
}

void library_find_modules(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (!is_awake)
        run_once(&once, layout_init);
}

static void wake_once(void)
{
    process_take_ownership();
    thread_life_init();
    signal_choice_install(host_calls_reach_wrappers(), has_slept);
    thread_self();
    is_awake = true;
}

static void wake(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    run_once(&once, wake_once);
}

/* "ProfilerStart" is also a part of "HeapProfilerStart". */
static bool is_wanted(void)
{
    return is_static_library() || environment_has_prefix("CPUPROFILE") ||
           environment_has_prefix("WALLPROFILE") ||
           (library_has_heap() && environment_has_prefix("HEAPPROFILE")) ||
           other_module_mentions("ProfilerStart") || other_module_mentions("ProfilerGetStackTrace");
}

static void wake_if_wanted(void)
{
    has_slept = library_superseder() || !is_wanted();
    describe_this_process();
    /* Asleep too: a signal handler may be the first to call ProfilerGetStackTrace. */
    library_find_modules();
    if (!has_slept)
        wake();
}

void library_init(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    run_once(&once, wake_if_wanted);
}

/* For the API. */
static void wake_in_any_case(void)
{
    if (library_is_awake())
        return;
    library_init();
    wake();
}

static void drop_parent_state(void)
{
    control_reset_after_fork();
    ending_reset_after_fork();
    signals_reset_after_fork();
    modules_reset_after_fork(&own_modules);
    code_copies_reset_after_fork();
    watcher_reset_after_fork();
    threads_reset_after_fork();
    profiler_forget();
    process_take_ownership();
}

bool library_is_awake(void)
{
    if (!is_awake)
        return false;
    if (process_is_unowned_copy()) {
        signal_bits mask = signals_block();

        if (process_is_unowned_copy())
            drop_parent_state();
        early_reset_pid = sys_getpid();
        signals_restore(mask);
    }
    return true;
}

struct thread *library_thread_self(void)
{
    if (current_thread)
        return current_thread;
    wake_in_any_case();
    return thread_self();
}

static void read_settings(void)
{
    settings_read(&settings);
    settings.hears_of_privileges = stand_in_signal() && !is_static_library();
    profiler_configure(&settings);
}

void library_prepare_to_profile(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    wake_in_any_case();
    thread_self();
    message_note_stream();
    run_once(&once, read_settings);
}

bool library_prepare_for_variable(struct destination *destination,
                                  const struct profile_variable *variable)
{
    int error = destination_from_environment(destination, variable);
    bool is_quiet = !destination->is_root && !settings_verbose();

    message_set_quiet(is_quiet || destination->follows_exec);
    library_prepare_to_profile();
    message_set_quiet(is_quiet);
    if (error)
        MESSAGE("cannot write ", environment_get(variable->name), ": ", error_text(-error),
                "; not profiling");
    return !error;
}

void library_after_fork_in_parent(void)
{
    if (!profiler_any_is_running())
        return;

    signal_bits mask = signals_block();
    profiler_note_child();
    signals_restore(mask);
}

void library_after_fork_in_child(void)
{
    struct control control;

    if (!is_awake)
        return;

    signal_bits mask = signals_block();
    /* Another fork handler may have called a wrapper, and even have started threads. */
    if (process_is_unowned_copy() || early_reset_pid != sys_getpid())
        drop_parent_state();
    early_reset_pid = 0;
    control_enter(&control);
    profiler_restart_in_child();
    if ((threads_went_unseen() || !current_thread) && profiler_measures_time())
        threads_scan();
    control_leave(&control);
    signals_restore(mask);
}
