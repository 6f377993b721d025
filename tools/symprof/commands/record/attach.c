#include "commands/record/attach.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

#include "commands/record/series.h"
#include "commands/record/witness.h"
#include "outside/permissions.h"
#include "outside/proc_files.h"
#include "util/clock.h"
#include "util/printable.h"

struct attachment {
    const struct request *request;
    pid_t pid;
    const char *name;
    sigset_t stops;
    double start;
};

/* They stay blocked, so that a second Ctrl-C cannot lose the profile. One that a shell has us
 * ignore in the background is heeded all the same, but a hangup under nohup is not. */
static void block_stops(sigset_t *stops)
{
    struct sigaction hangup;

    sigemptyset(stops);
    sigaddset(stops, SIGINT);
    sigaddset(stops, SIGTERM);
    sigaddset(stops, SIGQUIT);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(stops, SIGHUP);
    sigprocmask(SIG_BLOCK, stops, NULL);
    signal(SIGPIPE, SIG_IGN);
}

static bool is_stopped_within(const struct attachment *attachment, double seconds)
{
    struct timespec timeout = to_timespec(fmax(seconds, 0));

    return sigtimedwait(&attachment->stops, NULL, &timeout) > 0;
}

static pid_t find_target(pid_t given)
{
    pid_t pid = (pid_t)read_task_status(given).pid;
    struct error error;

    if (pid == getpid())
        die("process %d is symprof itself", given);
    if (!may_inspect(pid > 0 ? pid : given, &error))
        die("%s.", error.text);
    if (pid != given)
        complain("%d is a thread of process %d, all of which is recorded", given, pid);
    return pid;
}

static void tell_beginning(const struct attachment *attachment)
{
    double duration = attachment->request->duration;

    if (duration > 0)
        complain("recording process %d (%s) for %g s; Ctrl-C ends that sooner", attachment->pid,
                 attachment->name, duration);
    else
        complain("recording process %d (%s) until Ctrl-C or its end", attachment->pid,
                 attachment->name);
}

static void tell_news(struct attachment *attachment, struct target_news news)
{
    double seconds = monotonic_seconds() - attachment->start;

    if (news.became && printable(news.became) != attachment->name)
        complain("process %d replaced its program by %s after %.1f s; the recording goes on",
                 attachment->pid, attachment->name = printable(news.became), seconds);
    if (news.has_ended && is_out_of_reach(attachment->pid))
        complain("process %d started a set-user-ID or otherwise privileged program after %.1f s, "
                 "which the kernel lets no recording follow; what was recorded is kept. To go on, "
                 "attach again as root",
                 attachment->pid, seconds);
    else if (news.has_ended)
        complain("process %d ended after %.1f s; what was recorded is kept", attachment->pid,
                 seconds);
}

static void watch_target(struct attachment *attachment, struct witness *witness)
{
    double duration = attachment->request->duration;
    double end = duration > 0 ? attachment->start + duration : INFINITY;

    tell_beginning(attachment);
    for (bool goes_on = true; goes_on;) {
        double rest = witness_work(witness);
        struct target_news news = witness_news(witness);

        tell_news(attachment, news);
        goes_on = !news.has_ended &&
                  !is_stopped_within(attachment, fmin(rest, end - monotonic_seconds())) &&
                  monotonic_seconds() < end;
    }
}

static void open_witness(struct witness *witness, const struct request *request, pid_t pid)
{
    struct store_window *window =
        request->kernel || request->event ? NULL : window_on_process(pid, request->wall);
    struct error error;

    if (window)
        *witness = witness_of_window(window);
    else if (!witness_open(witness, request, &error))
        die("%s.%s", error.text,
            request->event ? ""
                           : " A program that is started by symprof record needs no perf events.");
}

int run_attach(const struct request *request)
{
    struct attachment attachment = {.request = request, .pid = find_target(request->pid)};
    struct series series = {.output = choose_output_name(request->output), .wanted = 1};
    struct profile profile = {0};
    struct witness witness;
    struct error error;

    check_writable(series.output.path);
    open_witness(&witness, request, attachment.pid);
    for (double end = monotonic_seconds() + request->delay; monotonic_seconds() < end;) {
        struct timespec rest = to_timespec(fmax(end - monotonic_seconds(), 0));

        nanosleep(&rest, NULL);
    }
    block_stops(&attachment.stops);
    attachment.name = printable(read_thread_name(attachment.pid, attachment.pid));
    if (!witness_begin(&witness, &(pid_list){&attachment.pid, 1, 1}, false, &error)) {
        witness_close(&witness);
        die("%s.", error.text);
    }
    attachment.start = monotonic_seconds();

    struct scratch scratch = scratch_create(NULL, NULL);
    if (witness.observer)
        scratch_link(&scratch, series.output.path);
    witness_save_in(&witness, &scratch);
    watch_target(&attachment, &witness);
    witness_finish(&witness, &profile);
    yield_output_name(&series.output, scratch.folder);

    bool is_saved = series_add(&series, &profile, &error);
    if (is_saved) {
        scratch_remove(&scratch);
    } else {
        witness_keep(&witness, &series.profile);
        series_lose_run(&series, scratch.folder, &error);
    }
    series_end(&series, &error);
    witness_close(&witness);
    return is_saved ? STATUS_OK : STATUS_NOT_SAVED;
}
