#include "input/run_counter.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "input/siblings.h"
#include "profile/identity.h"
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
        return intern_format("process %s %" PRId64 " %" PRId64 " %d", first->run, first->pid,
                             first->time_ns, is_heap_record(first));
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        return intern_format("file %ju %ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    return intern_format("path %s", path);
}

/* The file that has this process's time if this one has its heap, or the reverse; or NULL. */
static const struct counted_file *find_other_kind(struct run_counter *counter,
                                                  const struct process *root, const char *path)
{
    const char *process = intern_format("root %d %" PRId64 " %s", counter->of_base, root->pid,
                                        process_identity(root));
    const char *other = intern_format("%s %d", process, !is_heap_record(root));
    uint32_t id = key_table_find(&counter->keys, other, strlen(other));
    bool is_first =
        !find_earlier(counter, intern_format("%s %d", process, is_heap_record(root)), path);

    return is_first && id != NO_ID ? &counter->files.items[id] : NULL;
}

/* A wildcard names all of a process's dumps, each of which counts from its start. */
static void warn_of_summed_dumps(struct run_counter *counter, const struct profile *file,
                                 const char *path)
{
    if (!file->processes.count || !is_heap_record(file->processes.items) || counter->has_warned)
        return;

    const struct counted_file *twin = find_earlier(
        counter, intern_format("side %d %s", counter->of_base, recording_key(file, path)), path);
    counter->has_warned = twin && strcmp(twin->path, path) != 0;
    if (counter->has_warned)
        complain("%s and %s are snapshots of one process, so their sum counts blocks twice. Give "
                 "the last alone, or an earlier one as --diff_base",
                 twin->path, path);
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
        if (first->root == 1)
            relative = find_other_kind(counter, first, path);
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
    warn_of_summed_dumps(counter, file, path);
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
