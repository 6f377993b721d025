#include "commands/record/record.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands/record/closing_message.h"
#include "commands/record/command.h"
#include "commands/record/escort.h"
#include "commands/record/preload.h"
#include "commands/record/raw_exits.h"
#include "commands/record/scratch.h"
#include "commands/record/series.h"
#include "commands/record/target.h"
#include "input/recording.h"
#include "outside/permissions.h"
#include "util/error.h"
#include "util/text.h"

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
    bool is_outside; /* the command is sampled by perf events, and not by the library */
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
        complain("ended the command after %g s, as --duration asks",
                 recorder->request->delay + recorder->request->duration);
    else if (outcome->signal)
        complain("the command ended by signal %d (%s)", outcome->signal,
                 strsignal(outcome->signal));
    else if (outcome->status != recorder->first.status)
        complain("the command exited with %d, and in its first run with %d", outcome->status,
                 recorder->first.status);
}

/* What one run has left: in its folder, or else with a witness. */
struct run_output {
    struct scratch scratch;
    struct witness witness;
    struct escort escort;
    bool has_witness;
};

static bool add_run(struct recorder *recorder, struct run_output *output, struct error *error)
{
    struct profile run = {0};
    bool ok = true;

    if (output->has_witness)
        witness_finish(&output->witness, &run);
    else
        ok = load_run(&run, output->scratch.folder, error);
    mark_raw_exits(&run, &recorder->latest.exited);
    ok = ok && series_add(&recorder->series, &run, error);
    profile_release(&run);
    return ok;
}

static void finish_run(struct recorder *recorder, struct run_output *output)
{
    const struct outcome *outcome = &recorder->latest;
    const struct scratch *scratch = &output->scratch;
    struct series *series = &recorder->series;
    const char *folder = shell_word(scratch->folder);
    struct error error;

    tell_ending(recorder);
    yield_output_name(&series->output, scratch->folder);
    if (output->has_witness && output->escort.state == ESCORT_WAITS) {
        complain("the command ended within the %g s of --delay, so nothing was recorded",
                 recorder->request->delay);
    } else if (recorder->is_outside ? output->escort.state == ESCORT_FAILED
                                    : !has_profiles(scratch)) {
        if (series->count)
            complain("no process wrote a profile in run %ld", series->count + 1);
        else
            complain("no process wrote a profile, so %s was not written", series->output.path);
    } else if (series->count && !is_like_first(recorder)) {
        witness_keep(&output->witness, NULL);
        scratch_unlink(scratch);
        complain("run %ld is left out, since it did not end like the others. To see it: symprof %s "
                 "(then remove that folder)",
                 series->count + 1, folder);
        return;
    } else if (!add_run(recorder, output, &error)) {
        witness_keep(&output->witness, &series->profile);
        series_lose_run(series, scratch->folder, &error);
        recorder->is_lost = true;
        return;
    }

    if (outcome->left_running && recorder->is_outside)
        complain("%zu of the command's processes still run%s, and later samples are not in %s. To "
                 "see those too, record with --duration, or attach with -p",
                 outcome->left_running, outcome->left_running == 1 ? "s" : "", series->output.path);
    /* They would complain, on the command's stderr, if their folder went away. */
    if (outcome->left_running && !recorder->is_outside) {
        scratch_unlink(scratch);
        complain("%zu of the command's processes still run%s, and later samples are not in %s. To "
                 "see those too: symprof %s (then remove that folder), or record with --duration",
                 outcome->left_running, outcome->left_running == 1 ? "s" : "", series->output.path,
                 folder);
    } else {
        scratch_remove(scratch);
    }
}

static void prepare_run(struct recorder *recorder, struct run_output *output)
{
    const struct request *request = recorder->request;
    struct scratch *scratch = &output->scratch;
    struct error error;

    if (recorder->is_outside && !witness_open(&output->witness, request, &error))
        die("%s.", error.text);
    *scratch = scratch_create(recorder->library, library_soname(request));
    /* A mistyped command must not cost what a killed run left under this name. */
    if (recorder->has_program)
        scratch_link(scratch, recorder->series.output.path);
    if (recorder->is_outside)
        witness_save_in(&output->witness, scratch);
    else
        set_profiling_environment(request, recorder->can_preload ? scratch->library : NULL,
                                  scratch->raw_folder);
    output->has_witness = recorder->is_outside || request->delay > 0;
    if (output->has_witness && !recorder->is_outside)
        output->witness = witness_of_window(window_on_name(
            intern_format("%s/" RAW_PROFILE_NAME, scratch->raw_folder), request->wall));
    output->escort = escort_of(&output->witness, request);
}

/* Returns whether another run may follow. */
static bool record_run(struct recorder *recorder)
{
    const struct request *request = recorder->request;
    long earlier = recorder->series.count;
    struct run_output output = {0};

    prepare_run(recorder, &output);
    recorder->latest = run_command(request->command,
                                   request->duration > 0 ? request->delay + request->duration : 0,
                                   output.has_witness ? &output.escort.companion : NULL);
    if (!earlier)
        recorder->first = recorder->latest;
    if (recorder->latest.started)
        finish_run(recorder, &output);
    else
        scratch_remove(&output.scratch);
    if (output.has_witness)
        witness_close(&output.witness);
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

/* The library is the better way wherever it can enter: it needs no permission, and gives kernel
 * time a stack without any. Says what stands in the way. */
static bool needs_outside(const struct request *request, struct obstacle obstacle)
{
    bool wants_perf = obstacle.yields_to_perf && !request->heap;
    struct error refusal;

    if (request->event || (wants_perf && request->wall))
        return true;
    if ((wants_perf || request->kernel) && may_use_perf(&refusal) &&
        (wants_perf || may_sample_kernel(&refusal)))
        return true;
    if (wants_perf)
        complain("cannot profile the command from outside: %s.", refusal.text);
    else if (request->kernel)
        complain("kernel functions are left out: %s.", refusal.text);
    if (obstacle.explanation)
        complain("cannot profile the command: %s.", obstacle.explanation);
    return false;
}

int run_record(const struct request *request)
{
    const char *library = request->event ? NULL : find_library(request);
    const char *program = find_in_path(request->command[0]);
    struct obstacle obstacle =
        library ? find_obstacle(program, library, request->heap) : (struct obstacle){0};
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
    recorder.is_outside = needs_outside(request, obstacle);
    if (recorder.is_outside && program && privilege_of(program))
        complain("cannot profile the command: %s %s, and the kernel lets no perf event follow it. "
                 "Record a plain copy of it, or attach to it as root.",
                 program, privilege_of(program));
    if (recorder.series.output.is_first && !recorder.is_outside)
        warn_of_ignored_settings(request);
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
