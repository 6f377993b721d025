#include "input/run_counter.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "input/siblings.h"
#include "profile/runs.h"
#include "util/text.h"

void run_counter_begin_side(struct run_counter *counter, bool of_base)
{
    counter->of_base = of_base;
    counter->runs.count = 0;
}

void run_counter_begin_name(struct run_counter *counter, const char *name)
{
    counter->name = name;
    counter->earlier_runs = (int64_t)counter->runs.count;
    counter->has_begun_name = true;
}

/* The first file with this key, or NULL if that is this one. */
static const struct counted_file *find_earlier(struct run_counter *counter, const char *key,
                                               const char *path)
{
    uint32_t id = key_table_add(&counter->keys, key, strlen(key), NULL);

    if (id < counter->files.count)
        return &counter->files.items[id];
    ARRAY_PUSH(counter->files, (struct counted_file){path, counter->earlier_runs});
    return NULL;
}

/* Copies and snapshots of a recording have the same. */
static const char *recording_key(const struct profile *file, const char *path)
{
    const struct process *first = file->processes.items;
    struct stat status;

    if (first && *first->run)
        return intern_format("process %s %" PRId64 " %" PRId64, first->run, first->pid,
                             first->time_ns);
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        return intern_format("file %ju %ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    return intern_format("path %s", path);
}

/* A wildcard names the files of a run's other ranks and processes too. */
static void join_relatives(struct run_counter *counter, const struct profile *file,
                           const char *path)
{
    const struct process *first = file->processes.items;
    const struct counted_file *relative = NULL;

    if (rank_in_name(path) >= 0) {
        const char *name = base_name(path), *suffix = strstr(name, RANK_SUFFIX);

        suffix = suffix ? suffix : strstr(name, SLURM_RANK_SUFFIX);
        relative = find_earlier(
            counter,
            intern_format("job %d %.*s", counter->of_base, suffix ? (int)(suffix - path) : 0, path),
            path);
    } else if (first && *first->run) {
        relative =
            find_earlier(counter, intern_format("tree %d %s", counter->of_base, first->run), path);
        relative = first->root == 1 ? NULL : relative;
    }
    if (relative && counter->has_begun_name)
        counter->earlier_runs = relative->earlier_runs;
}

bool run_counter_add(struct run_counter *counter, struct profile *file, const char *path,
                     struct error *error)
{
    if (counter->each_name_is_a_run) {
        const struct counted_file *twin = find_earlier(counter, recording_key(file, path), path);

        if (twin)
            return fail(error,
                        "it has the samples of %s, so it is no other run. Snapshots of one run "
                        "are compared without --runs",
                        twin->path);
        join_relatives(counter, file, path);
    }
    counter->has_begun_name = false;

    int64_t highest = renumber_runs(file, counter->earlier_runs, counter->each_name_is_a_run);
    while ((int64_t)counter->runs.count < highest)
        ARRAY_PUSH(counter->runs, counter->name);
    return highest <= MAX_RUNS || fail(error, "there are more than %d runs", MAX_RUNS);
}

void warn_of_empty_runs(const struct run_counter *counter, const struct profile *sum, bool as_base)
{
    const string_list *runs = &counter->runs;
    bool *has_samples = xcalloc(runs->count + 1, sizeof(*has_samples));
    bool is_counted = false;

    for (size_t i = 0; runs->count && i < sum->samples.count; i++) {
        int64_t number = run_number(sum, sum->samples.items[i].labels);

        if ((sum->samples.items[i].is_base || !as_base) && (size_t)number <= runs->count)
            has_samples[number] = true;
    }
    for (size_t i = 0; i < runs->count; i++) {
        is_counted |= has_samples[i + 1];
        if (i + 1 < runs->count && runs->items[i + 1] == runs->items[i])
            continue;
        if (!is_counted)
            complain("%s has no samples, so it does not count as a run", runs->items[i]);
        is_counted = false;
    }
    free(has_samples);
}

void run_counter_release(struct run_counter *counter)
{
    key_table_release(&counter->keys);
    free(counter->files.items);
    free((void *)counter->runs.items);
}
