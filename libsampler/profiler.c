#include "profiler.h"

#include "control.h"
#include "format/error_text.h"
#include "format/text.h"
#include "output/message.h"
#include "process/next.h"
#include "process/signals.h"
#include "process/thread_life.h"
#include "process/thread_scan.h"
#include "process/threads.h"
#include "process/watcher.h"
#include "settings.h"
#include "sigsafe/code_copies.h"
#include "sigsafe/modules.h"

#include <errno.h>
#include <unistd.h>

static struct recording recording;
static struct settings settings;
static struct ProfilerState shown;
static bool is_verbose;
static bool watcher_stays;

static void read_settings(void)
{
    is_verbose = settings_verbose();
    settings_read(&settings);
}

void profiler_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    thread_self();
    message_note_stream();
    pthread_once(&once, read_settings);
}

bool profiler_is_running(void)
{
    return running_recording && signals_are_ours();
}

static void start_watcher(void)
{
    int error = settings.clock == CHOOSE_WALL || !signal_roles.stand_in ? watcher_start() : 0;

    if (error)
        MESSAGE("cannot start the thread that watches the others: ", error_text(error));
}

void profiler_keep_watcher(void)
{
    watcher_stays = true;
    start_watcher();
}

static void begin_sampling(void)
{
    threads_attach_all(&recording);
    clock_start(&recording);
    if (!watcher_stays)
        start_watcher();
}

static void describe(const struct place *place, const struct ProfilerOptions *options)
{
    struct live_header *description = &recording.description;
    struct text base = text_in(recording.base, sizeof recording.base);

    text_add(&base, place->base);
    recording.filter = options ? options->filter_in_thread : NULL;
    recording.filter_argument = options ? options->filter_in_thread_arg : NULL;
    recording.unwinder = settings.unwinder;
    recording.capacity = settings.capacity;
    *description = (struct live_header){
        .run = place->run,
        .process_birth = place->process_birth,
        .flags =
            (place->is_root ? LIVE_FLAG_ROOT : 0) | (recording.filter ? LIVE_FLAG_FILTERED : 0),
        .unwinder = (uint8_t)settings.unwinder,
    };

    struct text program = text_in(description->program, sizeof description->program);
    text_add(&program, program_invocation_short_name ? program_invocation_short_name : "");
    clock_plan(&recording, settings.clock, settings.frequency);
    recording_begin(&recording);
}

static int begin_file(const struct place *place, bool has_pid_suffix)
{
    struct text path = text_in(recording.path, sizeof recording.path);

    text_add(&path, place->base);
    if (has_pid_suffix) {
        text_add(&path, "_");
        text_add_number(&path, recording.description.pid, 10);
    }

    return profile_file_begin(&recording);
}

static int open_as_root(const struct place *place)
{
    int error = begin_file(place, place->has_pid_suffix);
    bool was_busy = error == -EBUSY;

    if (was_busy)
        error = begin_file(place, true);
    if (error)
        MESSAGE("cannot write ", recording.path, ": ", error_text(-error), "; not profiling");
    else if (was_busy)
        MESSAGE("another process is writing ", place->base, "; using ", recording.path);
    else if (recording.live_errno)
        MESSAGE("cannot create a live file beside ", recording.path, ": ",
                error_text(recording.live_errno), "; samples will be saved only at the end");
    return error;
}

int profiler_start(const struct place *place, const char *name,
                   const struct ProfilerOptions *options)
{
    if (running_recording || !signals_are_ours())
        return -EBUSY;
    if (!place->is_root && path_has_no_neighbours(place->base))
        return -ENOTDIR;
    describe(place, options);

    int error = place->is_root ? open_as_root(place) : 0;
    if (error)
        return error;

    struct text shown_name = text_in(shown.profile_name, sizeof shown.profile_name);
    text_add(&shown_name, name);
    if (is_verbose)
        MESSAGE("profiling into ", place->is_root ? recording.path : place->base,
                place->is_root ? "" : "_PID");
    threads_scan();
    begin_sampling();
    return 0;
}

void profiler_flush(void)
{
    if (profiler_is_running())
        profile_file_flush(&recording, settings.format);
}

static void report_losses(void)
{
    if (recording.timer_errno)
        MESSAGE("some threads got no timer and were not sampled: ",
                error_text(recording.timer_errno));
    if (recording.state == STORE_FAILED)
        MESSAGE("no memory for the samples; nothing was recorded");
    if (recording.state != STORE_OPEN)
        return;
    if (recording.store.header->lost[LIVE_STORE_FULL].nanoseconds)
        MESSAGE("the store was full, and some stacks were lost; raise CPUPROFILE_MAX_MB");
    if (recording.store.header->lost[LIVE_DISK_FULL].nanoseconds)
        MESSAGE("some stacks were lost: ", error_text(ENOSPC));
}

void profiler_stop(void)
{
    char buffer[24];
    struct text samples = text_in(buffer, sizeof buffer);

    if (!profiler_is_running())
        return;
    clock_stop(&recording);
    threads_detach_all();
    if (!watcher_stays)
        watcher_stop();
    clock_settle(&recording);
    report_losses();
    text_add_number(&samples, recording.samples, 10);
    if (profile_file_finish(&recording, settings.format) && is_verbose)
        MESSAGE("wrote ", buffer, " samples to ", recording.path);
}

void profiler_get_state(struct ProfilerState *state)
{
    if (!profiler_is_running()) {
        *state = (struct ProfilerState){0};
        return;
    }
    *state = shown;
    state->enabled = 1;
    state->start_time = (time_t)(recording.description.start_ns / NS_PER_SECOND);
    state->samples_gathered = (int)(recording.samples & INT_MAX);
}

void profiler_after_fork(void)
{
    bool was_running = running_recording != NULL;
    signal_bits mask = signals_block();
    int saved_errno = errno;

    control_reset_after_fork();
    signals_reset_after_fork();
    modules_reset_after_fork();
    code_copies_reset_after_fork();
    threads_reset_after_fork();
    message_set_quiet(!is_verbose);
    if (was_running && !path_has_no_neighbours(recording.base)) {
        recording.description.flags &= (uint8_t)~LIVE_FLAG_ROOT;
        recording_begin(&recording);
        /* Without wrappers, we would not hear of it giving up the right to make the file. */
        if ((is_static_library() || !signal_roles.stand_in) && geteuid() == 0)
            recording_is_open(&recording);
        if (!current_thread || atomic_exchange(&threads_went_unseen, false))
            threads_scan();
        begin_sampling();
    }
    if (watcher_stays)
        start_watcher();
    errno = saved_errno;
    signals_restore(mask);
}
