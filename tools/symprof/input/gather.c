#include "input/gather.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/file.h"
#include "input/loader.h"
#include "input/part_files.h"
#include "input/recording.h"
#include "input/siblings.h"
#include "profile/facts.h"
#include "profile/identity.h"
#include "util/progress.h"
#include "util/text.h"

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

/* Reads a file that merely has a likely name. If it is unreadable, but dates from the run, that
 * must be said; a process that has only just begun has an empty one. */
static bool read_if_in_run(struct profile *file, const char *path, const struct process *root)
{
    struct error error;
    struct stat status;

    if (!read_profile(file, path, &error)) {
        if (stat(path, &status) == 0 && status.st_size &&
            status.st_mtime >= root->time_ns / 1000000000)
            complain("left out %s", error.text);
        return false;
    }
    if (writer_of(file) && writer_of(file)->run == root->run)
        return true;
    profile_release(file);
    return false;
}

static bool add_descendants(struct loader *loader, struct folder_listing *listing, const char *name,
                            const struct process *root)
{
    string_list paths = {0};
    bool ok = true;

    list_siblings(listing, name, root->pid, &paths);
    loader->total += paths.count;
    for (size_t i = 0; ok && i < paths.count; i++) {
        struct profile file = {0};

        if (loader_has_taken(loader, paths.items[i]))
            continue;
        if (read_if_in_run(&file, paths.items[i], root) && loader_take(loader, paths.items[i]))
            ok = loader_add(loader, &file, paths.items[i]);
        profile_release(&file);
    }
    free((void *)paths.items);
    return ok;
}

/* For a name that no process took, as under CPUPROFILE_USE_PID: the file that stands for the
 * newest run among NAME_PID, which is its root if there is one. Otherwise the name itself. */
static const char *resolve_name(struct folder_listing *listing, const char *name, bool *is_guess)
{
    string_list paths = {0};
    struct process best = unknown_process();
    const char *chosen = name;

    if (strcmp(name, "-") != 0 && !exists(name) && !exists(live_name(name)))
        list_siblings(listing, name, -1, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        struct profile file = {0};
        struct error ignored;
        const struct process *own =
            !is_part_name(paths.items[i]) && read_profile(&file, paths.items[i], &ignored)
                ? writer_of(&file)
                : NULL;

        if (own && (own->run == best.run ? own->root == 1 : own->time_ns > best.time_ns)) {
            int64_t latest = best.time_ns;

            best = *own;
            best.time_ns = latest > own->time_ns ? latest : own->time_ns;
            chosen = paths.items[i];
        }
        profile_release(&file);
    }
    free((void *)paths.items);
    *is_guess = chosen != name;
    return chosen;
}

/* All in the folder belongs to the run. One process's damaged file must not cost the others'. */
static bool add_recording(struct loader *loader, const char *name, const string_list *paths)
{
    bool ok = paths->count || fail(loader->error, "%s: nothing has been recorded yet", name);

    loader->total += paths->count;
    for (size_t i = 0; ok && i < paths->count && !(i && loader->no_children); i++) {
        struct profile file = {0};
        struct error error;

        if (is_part_name(paths->items[i]) && loader_has_taken(loader, paths->items[i]))
            continue;
        if (read_profile(&file, paths->items[i], &error))
            ok = loader_add(loader, &file, paths->items[i]);
        else
            complain("left out %s", error.text);
    }
    return ok;
}

static bool add_named(struct loader *loader, struct folder_listing *listing, const char *name)
{
    struct profile file = {0};
    string_list recorded = {0};
    bool is_guess;

    if (list_recording(name, &recorded)) {
        bool ok = add_recording(loader, name, &recorded);

        free((void *)recorded.items);
        return ok;
    }
    name = resolve_name(listing, name, &is_guess);
    if (is_guess && !loader_take(loader, name))
        return true;
    if (!read_profile(&file, name, loader->error))
        return false;

    struct process root = writer_of(&file) ? *writer_of(&file) : unknown_process();
    bool has_descendants = (root.root == 1 || is_guess) && strcmp(name, "-") != 0;

    return loader_add(loader, &file, name) && (!has_descendants || loader->no_children ||
                                               add_descendants(loader, listing, name, &root));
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
    for (size_t i = 0; ok && i < names->count; i++)
        ok = skip[i] || add_named(loader, &listing, names->items[i]);
    progress_clear();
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

bool gather_profiles(struct profile *profile, const struct input_options *options,
                     const string_list *names, struct error *error)
{
    struct key_table pids = {0};
    struct loader new = {.sum = profile, .no_children = options->no_children, .error = error};

    new.rules.keep_labels = options->keep_labels;
    struct loader base = new;
    base.rules.as_base = true;
    new.rules.pids = options->pids.count ? &pids : NULL;

    bool ok = parse_pids(&options->pids, &pids, error) && load_side(&new, names);
    key_table_release(&pids);
    if (ok && options->pids.count && !profile->processes.count && !profile->samples.count)
        return fail(error, "the profile has no process %s; --tags lists those that it has",
                    options->pids.items[0]);
    if (!ok || !load_side(&base, options->bases.count ? &options->bases : &options->diff_bases))
        return false;
    label_namespaces(profile);
    return true;
}

bool profile_is_absent(const char *name)
{
    struct folder_listing listing = {0};
    bool is_guess;

    if (strcmp(name, "-") == 0 || access(name, F_OK) == 0 || errno != ENOENT ||
        exists(live_name(name)) || exists(finished_name(name)))
        return false;
    resolve_name(&listing, name, &is_guess);
    free((void *)listing.names.items);
    return !is_guess;
}
