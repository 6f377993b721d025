#include "input/gather.h"

#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/base_processes.h"
#include "input/file.h"
#include "input/kept.h"
#include "input/kinship.h"
#include "input/loader.h"
#include "input/part_files.h"
#include "input/recording.h"
#include "input/siblings.h"
#include "profile/counterparts.h"
#include "profile/facts.h"
#include "profile/identity.h"
#include "profile/inheritance.h"
#include "profile/kinds.h"
#include "profile/timeline.h"
#include "util/progress.h"
#include "util/text.h"

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static bool stands_for_itself(const char *name)
{
    return strcmp(name, "-") == 0 || exists(name) || exists(live_name(name));
}

/* Of NAME or NAME.live; 0 if there is neither. */
static int64_t time_written(const char *name)
{
    struct stat status;

    if (lstat(live_name(name), &status) != 0 && stat(name, &status) != 0)
        return 0;
    return modified_ns(&status);
}

/* The process that was asked for, by the name that was given. */
struct root {
    struct process process;
    const char *name;
};

static bool is_related(const struct root *root, struct process *other, const char *path)
{
    int64_t window = window_in_name(root->name);

    if (window < 0 || (!*other->family && other->run == root->process.run))
        return is_in_run(&root->process, other);

    enum kinship kinship =
        find_window_kinship(&root->process, other, window_in_name(path) == window);
    if (kinship == OUT_OF_STEP)
        complain("left out %s: it overlaps %s, but its process was signalled at other times", path,
                 root->name);
    return kinship == RELATED;
}

/* Reads a file that merely has a likely name. If it is unreadable, but dates from the run, that
 * must be said; a process that has only just begun has an empty one. */
static bool read_if_related(struct profile *file, const char *path, const struct root *root)
{
    struct error error;
    struct stat status;

    if (!read_profile(file, path, &error)) {
        if (stat(path, &status) == 0 && status.st_size &&
            status.st_mtime >= root->process.time_ns / 1000000000)
            complain("left out %s", error.text);
        return false;
    }
    if (writer_of(file) && is_related(root, file->processes.items, path))
        return true;
    profile_release(file);
    return false;
}

static bool add_descendants(struct loader *loader, struct folder_listing *listing,
                            const struct root *root)
{
    string_list paths = {0};
    bool ok = true;

    list_siblings(listing, root->name, root->process.pid, &paths);
    list_windows(listing, root->name, &paths);
    loader->total += paths.count;
    for (size_t i = 0; ok && i < paths.count; i++) {
        struct profile file = empty_like(loader->sum);

        if (loader_has_taken(loader, paths.items[i]))
            continue;
        if (read_if_related(&file, paths.items[i], root) && loader_take(loader, paths.items[i]))
            ok = loader_add(loader, &file, paths.items[i]);
        profile_release(&file);
    }
    free((void *)paths.items);
    return ok;
}

/* Each process that was signalled is the root of its own part of a window. A server's first process
 * is the one that is there throughout. */
static bool is_earlier_root(const struct process *own, const struct process *best)
{
    if (!*own->family)
        return own->time_ns < best->time_ns;
    return own->birth != best->birth ? own->birth < best->birth : own->pid < best->pid;
}

/* Whether `own` stands for a name better than `best`, whose run began at `latest_ns`. */
static bool stands_better(const struct process *own, const struct process *best, int64_t latest_ns)
{
    if (*own->family ? own->family != best->family : own->run != best->run)
        return own->time_ns > latest_ns;
    return own->root == 1 && (best->root != 1 || is_earlier_root(own, best));
}

/* For a name that no process took, as under CPUPROFILE_USE_PID or in a daemon: the file that stands
 * for the newest run among NAME_PID, which is its root if there is one. Otherwise the name itself.
 */
static const char *resolve_name(struct folder_listing *listing, const char *name)
{
    string_list paths = {0};
    struct process best = unknown_process();
    const char *chosen = name;
    int64_t latest_ns = -1, window = window_in_name(name);

    if (stands_for_itself(name))
        return name;
    list_siblings(listing, name, -1, &paths);
    list_windows(listing, name, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        struct profile file = {.timeline.is_skipped = true};
        struct error ignored;
        const struct process *own = !is_part_name(paths.items[i]) &&
                                            window_in_name(paths.items[i]) == window &&
                                            read_profile(&file, paths.items[i], &ignored)
                                        ? writer_of(&file)
                                        : NULL;

        if (own && stands_better(own, &best, latest_ns)) {
            best = *own;
            latest_ns = MAX(latest_ns, own->time_ns);
            chosen = paths.items[i];
        }
        profile_release(&file);
    }
    free((void *)paths.items);
    return chosen;
}

/* The files NAME.rank-R, if no process took NAME and no later run has left NAME_PID. */
static string_list find_ranks(struct folder_listing *listing, const char *name)
{
    string_list ranks = {0}, others = {0};

    if (stands_for_itself(name))
        return ranks;
    list_ranks(listing, name, &ranks);
    list_siblings(listing, name, -1, &others);
    for (size_t i = 0; ranks.count && i < others.count; i++)
        if (rank_in_name(others.items[i]) < 0 &&
            time_written(others.items[i]) > time_written(ranks.items[0]))
            ranks.count = 0;
    free((void *)others.items);
    return ranks;
}

/* All in the folder belongs to the run. One process's damaged file must not cost the others'. */
static bool add_recording(struct loader *loader, const char *name, const string_list *paths)
{
    bool ok = paths->count || fail(loader->error, "%s: nothing has been recorded yet", name);

    loader->total += paths->count;
    for (size_t i = 0; ok && i < paths->count; i++) {
        struct profile file = empty_like(loader->sum);
        struct error error;

        if (loader->no_children && !is_recorded_root(paths, i))
            continue;
        if (is_part_name(paths->items[i]) && loader_has_taken(loader, paths->items[i]))
            continue;
        if (read_profile(&file, paths->items[i], &error))
            ok = loader_add(loader, &file, paths->items[i]);
        else
            complain("left out %s", error.text);
    }
    return ok;
}

/* Releases `file`, which was read from `path` and stands for `name`. */
static bool add_with_descendants(struct loader *loader, struct folder_listing *listing,
                                 struct profile *file, const char *path, const char *name)
{
    struct root root = {writer_of(file) ? *writer_of(file) : unknown_process(), name};
    bool has_descendants =
        (root.process.root == 1 || path != name) && strcmp(name, "-") != 0 && root.process.dump < 0;

    /* One rank's own file, as under OMPI_HOME, does not stand for the others. */
    if (path == name &&
        ends_with(finished_name(name), intern_format("_%" PRId64, root.process.pid)))
        root.process.rank = -1;
    return loader_add(loader, file, path) &&
           (!has_descendants || loader->no_children || add_descendants(loader, listing, &root));
}

/* Every job writes its first rank anew, but a larger one before it has left more files. */
static bool add_ranks(struct loader *loader, struct folder_listing *listing, const char *name,
                      const string_list *paths)
{
    struct process first = {0};
    size_t found = 0, stale = 0;
    bool ok = true;

    loader->total += paths->count;
    for (size_t i = 0; ok && i < paths->count; i++) {
        const char *path = paths->items[i];
        struct profile file = empty_like(loader->sum);
        string_list recorded = {0};

        if (!loader_take(loader, path)) {
            found++;
        } else if (list_recording(path, &recorded)) {
            found += recorded.count > 0;
            ok = !recorded.count || add_recording(loader, path, &recorded);
            if (!first.run && loader->sum->processes.count && recorded.count)
                first = loader->sum->processes.items[loader->sum->processes.count - 1];
        } else if (!read_profile(&file, path, loader->error)) {
            complain("left out %s", loader->error->text);
        } else if (first.run && file.processes.count &&
                   !has_same_job(&first, file.processes.items)) {
            stale++;
        } else {
            if (!first.run && file.processes.count)
                first = file.processes.items[0];
            found++;
            ok = add_with_descendants(loader, listing, &file, path, path);
        }
        profile_release(&file);
        free((void *)recorded.items);
    }
    if (stale)
        complain("%s: left out the files of %zu rank%s of another job", name, stale,
                 stale == 1 ? "" : "s");
    if (found && (int64_t)found < first.ranks)
        complain("%s: only %zu of the job's %" PRId64 " ranks have a profile here", name, found,
                 first.ranks);
    return ok && (found || fail(loader->error, "%s: no rank has a profile that can be read", name));
}

static void warn_of_newer_ranks(const char *name)
{
    static const char *const suffixes[] = {RANK_SUFFIX, SLURM_RANK_SUFFIX};

    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (time_written(intern_format("%s%s0", name, suffixes[i])) > time_written(name))
            complain("%s is older than the ranks' files beside it, which are left out; to read "
                     "those, name %s%s*",
                     name, name, suffixes[i]);
}

static bool add_file(struct loader *loader, struct folder_listing *listing, const char *name)
{
    const char *path = resolve_name(listing, name);
    struct profile file = empty_like(loader->sum);

    if (path != name && !loader_take(loader, path))
        return true;
    if (!read_profile(&file, path, loader->error))
        return false;
    if (path == name && rank_in_name(name) < 0)
        warn_of_newer_ranks(name);
    return add_with_descendants(loader, listing, &file, path, name);
}

static bool add_kept(struct loader *loader, const char *name)
{
    struct profile rounds = {0};
    bool ok = read_kept(&rounds, name, loader->options, loader->of_base, loader->error);

    if (ok && loader->of_base)
        loader->kept_span = intern_format(" from %s to %s", format_clock_time(rounds.time_ns),
                                          format_clock_time(rounds.time_ns + rounds.duration_ns));
    ok = ok && loader_add(loader, &rounds, name);
    profile_release(&rounds);
    return ok;
}

static bool add_named(struct loader *loader, struct folder_listing *listing, const char *name)
{
    if (is_kept_folder(name))
        return add_kept(loader, name);

    string_list recorded = {0}, ranks = find_ranks(listing, name);
    bool ok = list_recording(name, &recorded) ? add_recording(loader, name, &recorded)
              : ranks.count                   ? add_ranks(loader, listing, name, &ranks)
                                              : add_file(loader, listing, name);

    free((void *)recorded.items);
    free((void *)ranks.items);
    return ok;
}

static bool load_side(struct loader *loader, const string_list *names)
{
    struct folder_listing listing = {0};
    bool *skip = xcalloc(names->count, sizeof(*skip));
    bool ok = true;

    /* A file named twice counts twice, as in pprof, but a live file never counts beside NAME. */
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(finished_name(names->items[i]), names->items[i]) == 0)
            loader_take(loader, names->items[i]);
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(finished_name(names->items[i]), names->items[i]) != 0)
            skip[i] = !loader_take(loader, names->items[i]);

    loader->total = names->count;
    for (size_t i = 0; ok && i < names->count; i++) {
        run_counter_begin_name(loader->runs, names->items[i]);
        ok = skip[i] || add_named(loader, &listing, names->items[i]);
    }
    progress_clear();
    if (ok)
        warn_of_empty_runs(loader->runs, loader->sum, loader->rules.as_base);
    free(skip);
    loader_release(loader);
    free((void *)listing.names.items);
    return ok;
}

static bool parse_pids(const string_list *texts, struct key_table *pids, struct error *error)
{
    for (size_t i = 0; i < texts->count; i++) {
        for (const char *at = texts->items[i];;) {
            char *end;
            int64_t pid = strtoll(at, &end, 10);

            if (pid <= 0 || (*end && *end != ','))
                return fail(error, "--pid needs process ids, not '%s'", texts->items[i]);
            key_table_add(pids, &pid, sizeof(pid), NULL);
            if (!*end)
                break;
            at = end + 1;
        }
    }
    return true;
}

/* A shell leaves the wildcard in --diff_base=old.*.prof alone. The caller frees `items`. */
static string_list expand_wildcards(const string_list *names)
{
    string_list expanded = {0};

    for (size_t i = 0; i < names->count; i++) {
        glob_t found = {0};

        if (stands_for_itself(names->items[i]) || glob(names->items[i], 0, NULL, &found) != 0)
            ARRAY_PUSH(expanded, names->items[i]);
        for (size_t k = 0; k < found.gl_pathc; k++)
            ARRAY_PUSH(expanded, intern(found.gl_pathv[k]));
        globfree(&found);
    }
    return expanded;
}

/* Its folder is named only if that is what tells it from the new side. */
static void name_base(struct profile *profile, const string_list *bases, const string_list *names,
                      const char *span)
{
    const char *given = bases->items[0], *name = base_name(given);

    if (!*name || strcmp(name, base_name(names->items[0])) == 0)
        name = given;
    profile_add_comment(
        profile,
        intern_format(SAVED_BASE_NAME "%s%s%s", strcmp(name, "-") == 0 ? "standard input" : name,
                      bases->count > 1 ? intern_format(" and %zu more", bases->count - 1) : "",
                      intern(span)));
}

/* `loader` is as the new side's was at first. */
static bool load_base(struct loader *loader, const string_list *given)
{
    const struct key_table *pids = loader->rules.pids;
    struct profile *sum = loader->sum, whole = empty_like(loader->sum);
    string_list names = expand_wildcards(given);

    run_counter_begin_side(loader->runs, true);
    loader->of_base = true;
    loader->rules.pids = NULL;
    loader->rules.as_base = !pids;
    loader->rules.keep_labels |= pids != NULL;
    loader->sum = pids ? &whole : sum;

    bool ok = load_side(loader, &names) &&
              (!pids || add_base_processes(sum, &whole, pids, loader->error));
    profile_release(&whole);
    free((void *)names.items);
    return ok;
}

/* For comparing two stretches of it. A saved comparison has its base already. */
static bool copy_as_base(struct profile *profile, struct error *error)
{
    struct merge_rules rules = {.as_base = true, .keep_labels = true};
    struct profile copy = {0};

    for (size_t i = 0; i < profile->samples.count; i++)
        if (profile->samples.items[i].is_base)
            return true;
    profile_add_comment(profile, SAVED_BASE_NAME "this profile");
    timeline_settle(profile);

    bool ok = profile_copy(&copy, profile, error) && profile_merge(profile, &copy, &rules, error);
    profile_release(&copy);
    return ok;
}

/* A saved file cannot give back to a process what was counted under its relatives. */
static void tell_of_shared_blocks(struct profile *profile)
{
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];

        if (process->shared_space > 0 && process->base != 1)
            profile_add_comment(profile,
                                intern_format("Process %" PRId64 " also holds %" PRId64
                                              " inherited bytes, which this file counts under its "
                                              "relatives.",
                                              process->pid, process->shared_space));
    }
}

bool gather_profiles(struct profile *profile, const struct input_options *options,
                     const string_list *names, struct error *error)
{
    const string_list *bases = options->bases.count ? &options->bases : &options->diff_bases;
    struct key_table pids = {0};
    struct run_counter runs = {.each_name_is_a_run = options->runs};
    const struct loader fresh = {
        .sum = profile,
        .options = options,
        .rules = {.keep_labels = options->keep_labels, .pids = options->pids.count ? &pids : NULL},
        .runs = &runs,
        .no_children = options->no_children,
        .error = error,
    };
    struct loader new = fresh, base = fresh;

    profile->timeline.is_skipped = !options->keep_timeline;

    bool ok = parse_pids(&options->pids, &pids, error) && load_side(&new, names);

    if (ok && options->pids.count && !profile->processes.count && !profile->samples.count)
        ok = fail(error, "the profile has no process %s; --tags lists those that it has",
                  options->pids.items[0]);
    ok = ok && (!bases->count || load_base(&base, bases));
    ok = ok && (bases->count || !is_given(&options->base_range) || copy_as_base(profile, error));
    key_table_release(&pids);
    run_counter_release(&runs);
    if (!ok || !keep_whole_kinds(profile, error))
        return false;
    if (bases->count)
        name_base(profile, bases, names, base.kept_span);
    if (options->pids.count)
        tell_of_shared_blocks(profile);
    count_inherited_blocks_once(profile);
    label_namespaces(profile);
    timeline_settle(profile);
    for (size_t i = 0; i < profile->processes.count; i++)
        profile->has_titles |= *profile->processes.items[i].title != '\0';
    find_counterparts(profile);
    return true;
}

bool profile_is_absent(const char *name)
{
    struct folder_listing listing = {0};

    if (strcmp(name, "-") == 0 || access(name, F_OK) == 0 || errno != ENOENT ||
        exists(live_name(name)) || exists(finished_name(name)))
        return false;

    string_list ranks = find_ranks(&listing, name);
    bool is_absent = !ranks.count && resolve_name(&listing, name) == name;
    free((void *)ranks.items);
    free((void *)listing.names.items);
    return is_absent;
}
