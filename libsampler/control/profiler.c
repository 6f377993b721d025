#include "control/profiler.h"

#include "base/error_text.h"
#include "base/process.h"
#include "format/live_header.h"
#include "output/message.h"
#include "sources/cpu/cpu.h"
#include "sources/wall/wall.h"
#include "store/process_facts.h"
#include "store/room.h"
#include "threads/scan.h"
#include "threads/watcher.h"

#include <errno.h>

enum {
    SCAN_PERIOD_NS = 10000000,
    SCAN_NS_PER_THREAD = 100000, /* keeps scans of many threads to a small part of a core */
};

struct profile {
    const struct source *source;
    struct profile_file file;
    atomic_bool is_running;
    bool was_running_in_parent;
    struct ProfilerState shown;
};

static struct profile profiles[PROFILE_ROLES];
static const struct settings *settings;
static atomic_bool is_stopping;

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares its argument */
#define FOR_EACH_RUNNING(profile)                                                           \
    for (struct profile *profile = profiles; profile < profiles + PROFILE_ROLES; profile++) \
        if (profile->is_running)
/* NOLINTEND(bugprone-macro-parentheses) */

static void note_watcher_failure(int error)
{
    FOR_EACH_RUNNING (profile) {
        struct recording *recording = profile->source->recording;

        if (profile == &profiles[HEAP_PROFILE] ||
            (profile->source != &wall_source && stand_in_signal()))
            continue;
        if (error)
            recording->troubles.watcher_errno = error;
        else
            recording->troubles.conditions |= LIVE_WATCHER_GAVE_UP;
        recording_refresh(recording);
    }
}

void profiler_configure(const struct settings *given)
{
    settings = given;
    profiles[MAIN_PROFILE].source = settings->is_realtime ? &wall_source : &cpu_source;
    profiles[WALL_PROFILE].source = &wall_source;
    watcher_set_listener(note_watcher_failure);
}

void profiler_add_source(enum profile_role role, const struct source *source)
{
    profiles[role].source = source;
}

bool profiler_is_running(enum profile_role role)
{
    return profiles[role].is_running && process_is_owner();
}

bool profiler_measures_time(void)
{
    return profiler_is_running(MAIN_PROFILE) || profiler_is_running(WALL_PROFILE);
}

bool profiler_any_is_running(void)
{
    return profiler_measures_time() || profiler_is_running(HEAP_PROFILE);
}

bool profiler_is_busy(void)
{
    return profiler_any_is_running() || (is_stopping && process_is_owner());
}

static int64_t scan_for_threads(int64_t now_ns)
{
    int64_t period_ns = (int64_t)threads_scan() * SCAN_NS_PER_THREAD;

    (void)now_ns;
    return period_ns > SCAN_PERIOD_NS ? period_ns : SCAN_PERIOD_NS;
}

static void begin_sampling(struct profile *profile)
{
    /* Without wrappers, we would not hear of root giving up the right to change the file. */
    if (!settings->hears_of_privileges && sys_geteuid() == 0)
        recording_secure_file(profile->source->recording);
    /* The link beside the profile is made now, so that no sample has to wait for that disk. */
    if (settings->limits.folder)
        recording_ensure_store(profile->source->recording, WAITING_IF_NEED_BE);
    profile->is_running = true;
    profile->source->start();
    if (!profile->source->threads.attach)
        return;
    threads_attach_all(&profile->source->threads);
    if (!stand_in_signal())
        watcher_set_duty(DUTY_SCAN, scan_for_threads);
}

/* By now the host may have written a title over the C library's copy. */
static const char *program_name(void)
{
    const char *at_load = process_fact_value(PROCESS_PROGRAM);

    return *at_load || !program_invocation_short_name ? at_load : program_invocation_short_name;
}

static void describe(enum profile_role role, const struct destination *destination,
                     const struct ProfilerOptions *options)
{
    struct profile *profile = &profiles[role];
    struct recording *recording = profile->source->recording;
    struct live_header *description = &recording->description;

    *description = (struct live_header){.run = destination->run,
                                        .flags = destination->is_root ? LIVE_FLAG_ROOT : 0};
    text_copy(description->program, sizeof description->program, program_name());
    text_copy(recording->base, sizeof recording->base, destination->base);
    recording->limits = settings->limits;
    profile->file = (struct profile_file){
        .recording = recording, .format = role < TIME_ROLES ? settings->format : FORMAT_PPROF};
    profile->source->describe(&(struct source_settings){
        .frequency = role == MAIN_PROFILE ? settings->frequency : settings->wall_frequency,
        .clock = settings->clock,
        .unwinder = settings->unwinder,
        .libunwind = &settings->libunwind,
        .filter = options ? options->filter_in_thread : NULL,
        .filter_argument = options ? options->filter_in_thread_arg : NULL,
    });
}

/* Other containers' processes may have our pid, and may have finished under it already. */
static int begin_under_own_name(struct profile_file *file, unsigned attempt)
{
    enum { MAX_ATTEMPTS = 1000 };
    struct file_status status;
    int error = -EBUSY;

    for (; error == -EBUSY && attempt <= MAX_ATTEMPTS; attempt++) {
        recording_name_by_pid(file->recording, attempt);
        if (status_of_link(file->recording->path, &status) != 0)
            error = profile_file_begin(file);
    }
    return error;
}

static int begin_as_root(struct profile_file *file, const struct destination *destination)
{
    struct recording *recording = file->recording;

    text_copy(recording->path, sizeof recording->path, recording->base);
    if (destination->has_pid_suffix)
        recording_name_by_pid(recording, 1);

    int error = profile_file_begin(file);
    bool was_busy = error == -EBUSY;
    if (was_busy)
        error = begin_under_own_name(file, destination->has_pid_suffix ? 2 : 1);
    if (error)
        MESSAGE("cannot write ", recording->path, ": ", error_text(-error), "; not profiling");
    else if (was_busy)
        MESSAGE("another process is writing ", recording->base, "; using ", recording->path);
    else if (recording->file_errno)
        MESSAGE("cannot create a live file ", recording->limits.folder ? "for " : "beside ",
                recording->path, ": ", error_text(recording->file_errno),
                "; samples will be saved only at the end");
    return error;
}

int profiler_start(enum profile_role role, const struct destination *destination, const char *name,
                   const struct ProfilerOptions *options)
{
    struct profile *profile = &profiles[role];
    struct recording *recording = profile->source->recording;

    if (recording->state != RECORDING_ENDED || !process_is_owner())
        return -EBUSY;
    if (!destination->is_root && path_has_no_neighbours(destination->base))
        return -ENOTDIR;
    describe(role, destination, options);
    recording_begin(recording);

    int error = destination->is_root ? begin_as_root(&profile->file, destination) : 0;
    if (error) {
        recording_end(recording);
        return error;
    }
    profile->was_running_in_parent = false;
    profile->shown.start_time = (time_t)(recording->description.start_ns / NS_PER_SECOND);
    text_copy(profile->shown.profile_name, sizeof profile->shown.profile_name, name);
    if (settings->is_verbose)
        MESSAGE("profiling into ", destination->is_root ? recording->path : destination->base,
                destination->is_root ? "" : "_PID");
    if (profile->source->threads.attach)
        threads_scan();
    begin_sampling(profile);
    return 0;
}

void profiler_flush(enum profile_role role)
{
    if (profiler_is_running(role))
        profile_file_flush(&profiles[role].file);
}

static void report_losses(struct recording *recording)
{
    const struct recording_troubles *troubles = &recording->troubles;

    if (troubles->timer_errno)
        MESSAGE("some threads got no timer and were not sampled: ",
                error_text(troubles->timer_errno));
    if (troubles->watcher_errno)
        MESSAGE("cannot start the thread that watches the others: ",
                error_text(troubles->watcher_errno));
    if (recording->state == RECORDING_OUT_OF_MEMORY)
        MESSAGE("no memory for the samples; nothing was recorded");
    if (!recording_enter(recording, WAITING_IF_NEED_BE))
        return;

    const struct live_header *header = recording->store.header;
    size_t amount = live_is_of_heap(header) ? LIVE_ALLOC_OBJECTS : LIVE_VALUE_NANOSECONDS;
    if (header->lost[LIVE_LOSS_STORE_FULL][amount])
        MESSAGE("the store was full, and some stacks were lost; raise CPUPROFILE_MAX_MB");
    if (header->lost[LIVE_LOSS_DISK_FULL][amount])
        MESSAGE("some stacks were lost: ", error_text(ENOSPC));
    if (header->lost[LIVE_LOSS_NO_MEMORY][amount])
        MESSAGE("some stacks were lost: ", error_text(ENOMEM));
    recording_leave(recording);
}

void profiler_stop(enum profile_role role)
{
    struct profile *profile = &profiles[role];
    char buffer[40];
    struct text samples = text_in(buffer, sizeof buffer);

    if (!profiler_is_running(role))
        return;
    is_stopping = true;
    profile->is_running = false;
    if (!profiler_measures_time())
        watcher_set_duty(DUTY_SCAN, NULL);
    if (profile->source->threads.attach)
        threads_detach_all(&profile->source->threads);
    profile->source->stop();
    report_losses(profile->source->recording);
    if (profile->source->sample_count) {
        text_add_number(&samples, profile->source->sample_count(), 10);
        text_add(&samples, " samples to ");
    }
    if (profile_file_finish(&profile->file) && settings->is_verbose)
        MESSAGE("wrote ", buffer, profile->source->recording->path);
    is_stopping = false;
}

void profiler_stop_at_bare_exit(void)
{
    FOR_EACH_RUNNING (profile) {
        if (recording_is_newly_sandboxed(profile->source->recording))
            profile_file_leave(&profile->file, LIVE_END_NORMAL);
        else
            profiler_stop((enum profile_role)(profile - profiles));
    }
}

void profiler_get_state(enum profile_role role, struct ProfilerState *state)
{
    *state = (struct ProfilerState){0};
    if (!profiler_is_running(role))
        return;
    *state = profiles[role].shown;
    state->enabled = 1;
    state->samples_gathered = (int)(profiles[role].source->sample_count() & INT_MAX);
}

/* The calling thread is detached, since the signal of its perf event would reach a new program. */
void profiler_leave(enum live_end end)
{
    if (current_thread)
        thread_set_sampled(current_thread, false);
    FOR_EACH_RUNNING (profile) {
        profile->source->set_suspended(true);
        profile_file_leave(&profile->file, end);
    }
}

void profiler_return(void)
{
    FOR_EACH_RUNNING (profile) {
        profile_file_return(&profile->file);
        profile->source->set_suspended(false);
    }
    if (current_thread)
        thread_set_sampled(current_thread, true);
}

void profiler_secure_files(void)
{
    FOR_EACH_RUNNING (profile)
        recording_secure_file(profile->source->recording);
}

void profiler_note_child(void)
{
    FOR_EACH_RUNNING (profile) {
        struct recording *recording = profile->source->recording;

        if (!recording_check_folder(recording)) {
            recording->troubles.unsaved_children++;
            recording_refresh(recording);
        }
    }
}

void profiler_forget(void)
{
    for (struct profile *profile = profiles; profile < profiles + PROFILE_ROLES; profile++) {
        profile->was_running_in_parent |= atomic_exchange(&profile->is_running, false);
        if (profile->source && profile->source->note_fork)
            profile->source->note_fork();
        if (profile->source)
            recording_forget(profile->source->recording);
    }
    is_stopping = false;
    message_set_quiet(!settings || !settings->is_verbose);
}

void profiler_restart_in_child(void)
{
    for (struct profile *profile = profiles; profile < profiles + PROFILE_ROLES; profile++) {
        if (!profile->was_running_in_parent ||
            path_has_no_neighbours(profile->source->recording->base))
            continue;
        profile->was_running_in_parent = false;
        profile->source->recording->description.flags &= (uint8_t)~LIVE_FLAG_ROOT;
        recording_begin(profile->source->recording);
        begin_sampling(profile);
    }
}
