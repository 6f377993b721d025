#include "commands/record/record.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/build.h"
#include "commands/load.h"
#include "commands/options.h"
#include "commands/record/closing_message.h"
#include "commands/record/command.h"
#include "commands/record/output_name.h"
#include "commands/record/preload.h"
#include "commands/record/raw_exits.h"
#include "commands/record/scratch.h"
#include "commands/record/target.h"
#include "input/recording.h"
#include "input/source_changes.h"
#include "profile/pprof_writer.h"
#include "util/output.h"
#include "util/text.h"

/* The command succeeded, but its profile could not be written. As in env and timeout. */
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

static bool write_profile(struct profile *profile, const char *path, struct error *error)
{
    struct output output;

    save_source_facts(profile);
    if (!output_open(&output, path, error))
        return false;
    pprof_write(profile, output.stream);
    return output_close(&output, true, error);
}

static bool save_recording(const struct scratch *scratch, const struct outcome *outcome,
                           const struct output_name *output, struct error *error)
{
    struct options options = OPTIONS_DEFAULT;
    struct profile profile = {0};
    struct report report = {0};

    options.input.keep_labels = true;
    ARRAY_PUSH(options.input.files, scratch->folder);
    connect_stages(&options);

    bool saved = load_profile(&profile, &options.input, &options.symbols, error);
    mark_raw_exits(&profile, &outcome->exited);
    saved = saved && write_profile(&profile, output->path, error);
    if (saved && report_build(&report, &profile, &options.analysis, error))
        print_closing_message(&report, output);
    report_release(&report);
    profile_release(&profile);
    free((void *)options.input.files.items);
    return saved;
}

static bool has_profiles(const struct scratch *scratch)
{
    string_list paths = {0};

    list_recording(scratch->folder, &paths);
    free((void *)paths.items);
    return paths.count;
}

/* Returns false if there was a profile and it could not be saved. */
static bool finish(const struct request *request, const struct scratch *scratch,
                   const struct outcome *outcome, struct output_name *output)
{
    const char *folder = shell_word(scratch->folder);
    struct error error;

    if (outcome->timed_out)
        complain("ended the command after %g s, as --duration asks", request->duration);
    else if (outcome->signal)
        complain("the command ended by signal %d (%s)", outcome->signal,
                 strsignal(outcome->signal));

    yield_output_name(output, scratch->folder);
    if (!has_profiles(scratch)) {
        complain("no process wrote a profile, so %s was not written", output->path);
    } else if (!save_recording(scratch, outcome, output, &error)) {
        complain("%s", error.text);
        complain("the raw profiles are kept; save them with: symprof --proto -o FILE %s", folder);
        return false;
    }

    /* They would complain, on the command's stderr, if their folder went away. */
    if (outcome->left_running) {
        scratch_unlink(scratch);
        complain("%zu of the command's processes still run%s, and later samples are not in %s. To "
                 "see those too: symprof %s (then remove that folder), or record with --duration",
                 outcome->left_running, outcome->left_running == 1 ? "s" : "", output->path,
                 folder);
    } else {
        scratch_remove(scratch);
    }
    return true;
}

int run_record(const struct request *request)
{
    const char *library = find_library(request);
    const char *program = find_in_path(request->command[0]);
    struct obstacle obstacle = find_obstacle(program, library);
    struct output_name output = choose_output_name(request->output);

    check_writable(output.path);
    if (output.is_first)
        warn_of_ignored_settings();
    if (obstacle.explanation)
        complain("cannot profile the command: %s.", obstacle.explanation);

    struct scratch scratch = scratch_create(library);
    /* A mistyped command must not cost what a killed run left under this name. */
    if (program)
        scratch_link(&scratch, output.path);
    set_profiling_environment(request, obstacle.forbids_preload ? NULL : scratch.library,
                              scratch.raw_name);

    struct outcome outcome = run_command(request->command, request->duration);
    bool is_lost = outcome.started && !finish(request, &scratch, &outcome, &output);

    free(outcome.exited.items);
    if (!outcome.started)
        scratch_remove(&scratch);
    if (is_lost && outcome.status == STATUS_OK)
        return STATUS_NOT_SAVED;
    if (outcome.by_keyboard)
        pass_on_interrupt();
    return outcome.status;
}
