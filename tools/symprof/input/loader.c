#include "input/loader.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "format/metadata.h"
#include "input/file.h"
#include "input/part_files.h"
#include "input/siblings.h"
#include "profile/facts.h"
#include "profile/identity.h"
#include "util/printable.h"
#include "util/progress.h"
#include "util/text.h"

struct file_key {
    uint64_t device, folder, name;
};

static struct file_key key_of(const char *path)
{
    struct stat folder = {0};

    stat(directory_name(path), &folder);
    return (struct file_key){folder.st_dev, folder.st_ino,
                             (uintptr_t)finished_name(base_name(path))};
}

bool loader_take(struct loader *loader, const char *path)
{
    struct file_key key = key_of(path);
    bool added;

    key_table_add(&loader->taken, &key, sizeof(key), &added);
    return added;
}

bool loader_has_taken(const struct loader *loader, const char *path)
{
    struct file_key key = key_of(path);

    return key_table_find(&loader->taken, &key, sizeof(key)) != NO_ID;
}

const struct process *writer_of(const struct profile *profile)
{
    const struct process *process = profile->processes.items;

    return process && !profile->is_merged && *process->run ? process : NULL;
}

static void list_roots(const struct profile *file, struct key_table *pids,
                       struct key_table *identities)
{
    for (size_t i = 0; i < file->processes.count; i++) {
        const struct process *process = &file->processes.items[i];

        if (process->root != 1)
            continue;
        uint64_t key[] = {(uint64_t)process->pid, (uintptr_t)process_identity(process)};
        key_table_add(pids, &process->pid, sizeof(process->pid), NULL);
        key_table_add(identities, key, sizeof(key), NULL);
    }
}

static bool merge_file(struct loader *loader, struct profile *file, const char *path,
                       const uint32_t *joins)
{
    struct merge_rules rules = loader->rules;
    struct key_table pids = {0}, identities = {0};

    rules.joins = joins;
    if (loader->no_children && file->is_merged && !rules.pids)
        list_roots(file, &pids, &identities);
    if (key_table_count(&pids)) {
        rules.pids = &pids;
        rules.identities = &identities;
    }
    progress_show("reading profile", ++loader->done, loader->total);
    mark_identities(file);
    /* gperftools' files, and older ones of ours, have the rank in their names alone. */
    if (rules.keep_labels && !file->is_merged && (!writer_of(file) || writer_of(file)->birth < 0))
        label_with_rank(file, rank_in_name(path));

    bool ok = run_counter_add(loader->runs, file, path, loader->error) &&
              profile_merge(loader->sum, file, &rules, loader->error);
    profile_release(file);
    key_table_release(&pids);
    key_table_release(&identities);
    return ok || fail(loader->error, "%s: %s", path, loader->error->text);
}

/* The programs that one process execs differ only in the name of their files. */
static uint32_t number_writer(struct loader *loader, const struct process *writer, const char *stem)
{
    struct file_key file = key_of(stem);
    uint64_t key[] = {file.device,
                      file.folder,
                      file.name,
                      (uintptr_t)writer->run,
                      (uint64_t)writer->pid,
                      (uintptr_t)process_identity(writer)};
    bool added;
    uint32_t number = key_table_add(&loader->writers, key, sizeof(key), &added);

    if (added)
        ARRAY_PUSH(loader->writer_ids, NO_ID);
    return number;
}

static bool merge_part(struct loader *loader, struct profile *file, const char *path,
                       uint32_t writer)
{
    uint64_t key[] = {writer, (uint64_t)writer_of(file)->last_part};
    uint32_t *id = &loader->writer_ids.items[writer];
    size_t next_id = loader->sum->processes.count;
    bool is_new;

    key_table_add(&loader->parts, key, sizeof(key), &is_new);
    bool ok = !is_new || merge_file(loader, file, path, *id == NO_ID ? NULL : id);
    if (loader->sum->processes.count > next_id)
        *id = (uint32_t)next_id;
    profile_release(file);
    return ok;
}

static bool is_earlier_part(const struct process *other, const struct process *writer)
{
    return other && other->run == writer->run && is_same_process(other, writer) &&
           other->last_part > 0 && other->last_part < writer->last_part;
}

static bool add_earlier_parts(struct loader *loader, const struct process *writer, uint32_t number,
                              const char *stem)
{
    string_list paths = {0};
    bool ok = true;

    list_earlier_parts(stem, writer->last_part, &paths);
    loader->total += paths.count;
    for (size_t i = 0; ok && i < paths.count; i++) {
        const char *path = paths.items[i];
        struct profile file = empty_like(loader->sum);
        struct error error;

        if (loader_has_taken(loader, path))
            continue;
        if (!read_profile(&file, path, &error))
            complain("left out %s", printable(error.text));
        else if (is_earlier_part(writer_of(&file), writer) && loader_take(loader, path))
            ok = merge_part(loader, &file, path, number);
        profile_release(&file);
    }
    free((void *)paths.items);
    return ok;
}

bool loader_add(struct loader *loader, struct profile *file, const char *path)
{
    if (!writer_of(file) || writer_of(file)->last_part <= 0)
        return merge_file(loader, file, path, NULL);

    struct process writer = *writer_of(file);
    const char *stem = stem_of_parts(path, &writer);
    uint32_t number = number_writer(loader, &writer, stem);
    /* A part that is named stands for itself alone. */
    bool is_part = strcmp(writer.end, END_MOVED_ON) == 0 && is_part_name(finished_name(path));

    return merge_part(loader, file, path, number) &&
           (is_part || loader->writer_ids.items[number] == NO_ID ||
            add_earlier_parts(loader, &writer, number, stem));
}

void loader_release(struct loader *loader)
{
    key_table_release(&loader->taken);
    key_table_release(&loader->writers);
    key_table_release(&loader->parts);
    free(loader->writer_ids.items);
}
