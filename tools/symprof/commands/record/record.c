#include "commands/record/record.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands/record/closing_message.h"
#include "commands/record/command.h"
#include "commands/record/preload.h"
#include "commands/record/scratch.h"
#include "commands/record/series.h"
#include "commands/record/target.h"
#include "input/recording.h"
#include "util/error.h"
#include "util/text.h"

/* The command succeeded, but its profile could not be written, or lacks runs. As in env and
 * timeout. */
enum { STATUS_NOT_SAVED = 125 };

/* Better to learn this now than after an hour's run. */
static void check_writable(const char *output)
{
    struct stat status;
    bool exists = stat(output, &status) == 0;

    if (exists && S_ISDIR(status.st_mode))
        errno = EISDIR;
    else if (exists ? access(output, W_OK) == 0
                    : errno == ENOENT && access(directory_name(output), W_OK | X_OK) == 0)
        return;
    die("cannot write %s: %s", output, strerror(errno));
}

static bool has_profiles(const struct scratch *scratch)
{
    string_list paths = {0};

    list_recording(scratch->folder, &paths);
    free((void *)paths.items);
    return paths.count;
}

struct recorder {
    const struct request *request;
    const char *library;
    bool can_preload, has_program;
    struct series series;
    struct outcome first, latest;
    bool is_lost; /* there was a profile, and it could not be saved */
};

/* A run that was cut short, or failed where the first did not, did other work. */
static bool is_like_first(const struct recorder *recorder)
{
    const struct outcome *outcome = &recorder->latest;

    return !outcome->signal && !outcome->was_interrupted &&
           outcome->status == recorder->first.status;
}

static void tell_ending(const struct recorder *recorder)
{
    const struct outcome *outcome = &recorder->latest;

    if (outcome->timed_out)
        complain("ended the command after %g s, as --duration asks", recorder->request->duration);
    else if (outcome->signal)
        complain("the command ended by signal %d (%s)", outcome->signal,
                 strsignal(outcome->signal));
    else if (outcome->status != recorder->first.status)
        complain("the command exited with %d, and in its first run with %d", outcome->status,
                 recorder->first.status);
}

static void finish_run(struct recorder *recorder, const struct scratch *scratch)
{
    const struct outcome *outcome = &recorder->latest;
    struct series *series = &recorder->series;
    const char *folder = shell_word(scratch->folder);
    struct error error;

    tell_ending(recorder);
    yield_output_name(&series->output, scratch->folder);
    if (!has_profiles(scratch)) {
        if (series->count)
            complain("no process wrote a profile in run %ld", series->count + 1);
        else
            complain("no process wrote a profile, so %s was not written", series->output.path);
    } else if (series->count && !is_like_first(recorder)) {
        scratch_unlink(scratch);
        complain("run %ld is left out, since it did not end like the others. To see it: symprof %s "
                 "(then remove that folder)",
                 series->count + 1, folder);
        return;
    } else if (!series_add(series, scratch->folder, &outcome->exited, &error)) {
        complain("%s", error.text);
        complain("the raw profiles are kept; save them with: symprof --proto -o FILE %s", folder);
        recorder->is_lost = true;
        return;
    }

    /* They would complain, on the command's stderr, if their folder went away. */
    if (outcome->left_running) {
        scratch_unlink(scratch);
        complain("%zu of the command's processes still run%s, and later samples are not in %s. To "
                 "see those too: symprof %s (then remove that folder), or record with --duration",
                 outcome->left_running, outcome->left_running == 1 ? "s" : "", series->output.path,
                 folder);
    } else {
        scratch_remove(scratch);
    }
}

/* Returns whether another run may follow. */
static bool record_run(struct recorder *recorder)
{
    const struct request *request = recorder->request;
    struct scratch scratch = scratch_create(recorder->library, library_soname(request));
    long earlier = recorder->series.count;

    /* A mistyped command must not cost what a killed run left under this name. */
    if (recorder->has_program)
        scratch_link(&scratch, recorder->series.output.path);
    set_profiling_environment(request, recorder->can_preload ? scratch.library : NULL,
                              scratch.raw_folder);
    recorder->latest = run_command(request->command, request->duration);
    if (!earlier)
        recorder->first = recorder->latest;
    if (recorder->latest.started)
        finish_run(recorder, &scratch);
    else
        scratch_remove(&scratch);
    free(recorder->latest.exited.items);
    return recorder->series.count > earlier && is_like_first(recorder) && !is_interrupt_pending();
}

/* Input that comes from a file is given to each run anew. */
static void record_runs(struct recorder *recorder)
{
    off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);

    while (record_run(recorder) && recorder->series.count < recorder->series.wanted)
        if (input_start >= 0)
            lseek(STDIN_FILENO, input_start, SEEK_SET);
}

int run_record(const struct request *request)
{
    const char *library = find_library(request);
    const char *program = find_in_path(request->command[0]);
    struct obstacle obstacle = find_obstacle(program, library, request->heap);
    struct recorder recorder = {
        .request = request,
        .library = library,
        .can_preload = !obstacle.forbids_preload,
        .has_program = program,
        .series = {.output = choose_output_name(request->output),
                   .wanted = request->repeat,
                   .wants_heap = request->heap},
    };
    struct error error;

    check_writable(recorder.series.output.path);
    if (recorder.series.output.is_first)
        warn_of_ignored_settings(request);
    if (obstacle.explanation)
        complain("cannot profile the command: %s.", obstacle.explanation);
    record_runs(&recorder);
    if (!series_end(&recorder.series, &error)) {
        complain("%s", error.text);
        recorder.is_lost = true;
    }

    int status = recorder.latest.status ? recorder.latest.status : recorder.first.status;
    bool is_cut_short = recorder.series.count < request->repeat && request->repeat > 1;

    if (recorder.latest.by_keyboard)
        pass_on_interrupt();
    return status == STATUS_OK && (recorder.is_lost || is_cut_short) ? STATUS_NOT_SAVED : status;
}
