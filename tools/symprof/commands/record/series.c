#include "commands/record/series.h"

#include <stdlib.h>

#include "commands/load.h"
#include "commands/options.h"
#include "commands/record/closing_message.h"
#include "input/source_changes.h"
#include "profile/identity.h"
#include "profile/kinds.h"
#include "profile/merge.h"
#include "profile/pprof_writer.h"
#include "profile/runs.h"
#include "profile/timeline.h"
#include "util/output.h"

static bool save(struct series *series, struct error *error)
{
    struct output output;

    if (!output_open(&output, series->output.path, error))
        return false;
    pprof_write(&series->profile, output.stream);
    if (!output_close(&output, true, error))
        return false;
    claim_output_name(&series->output);
    series->saved = series->count;
    return true;
}

bool load_run(struct profile *run, const char *folder, struct error *error)
{
    struct options options = OPTIONS_DEFAULT;

    options.input.keep_timeline = true;
    ARRAY_PUSH(options.input.files, folder);
    connect_stages(&options);

    bool ok = load_profile(run, &options.input, &options.symbols, error);
    free((void *)options.input.files.items);
    return ok;
}

static bool join_run(struct series *series, struct profile *run, struct error *error)
{
    renumber_runs(run, series->count, series->wanted > 1);
    if (!series->count)
        return profile_merge(&series->profile, run, &(struct merge_rules){0}, error);

    mark_identities(&series->profile);
    mark_identities(run);
    if (!profile_merge(&series->profile, run, &(struct merge_rules){.keep_labels = true}, error))
        return false;
    label_namespaces(&series->profile);
    timeline_settle(&series->profile);
    return true;
}

bool series_add(struct series *series, struct profile *run, struct error *error)
{
    save_source_facts(run);

    bool ok = join_run(series, run, error);
    profile_release(run);
    if (ok && ++series->count < series->wanted && is_special_output(series->output.path))
        return true;
    return ok && save(series, error);
}

void series_lose_run(struct series *series, const char *folder, const struct error *error)
{
    complain("%s", error->text);
    complain("the raw profiles are kept; save them with: symprof --proto -o FILE %s",
             shell_word(folder));
    /* The file still has the earlier runs. */
    series->count = series->saved = 0;
}

bool series_end(struct series *series, struct error *error)
{
    bool ok = series->saved == series->count || save(series, error);

    if (ok && series->count)
        print_closing_message(&series->profile, &series->output, series->wanted);
    if (ok && series->count && series->wants_heap &&
        default_type_of_kind(&series->profile, HEAP_KIND) == NO_ID)
        complain("the command wrote no heap profile, so %s has only its time", series->output.path);
    profile_release(&series->profile);
    return ok;
}
