#include "symbols/lock_names.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "profile/relabelling.h"
#include "symbols/file_identity.h"
#include "util/text.h"

#define OFFSET_MARK "+0x"

/* Stands for the process, where a file's name is looked up in the whole profile. */
enum { ANY_PROCESS = NO_ID };

/* What one label means on one side of one process. */
struct lock_place {
    uint32_t mapping; /* NO_ID if it is in no module, or in one of several with that name */
    size_t index;     /* among the mapping's wanted names */
    bool is_base;
    const char *name;
};

bool is_lock_label(const struct label *label)
{
    return strcmp(label->key, LABEL_WAIT_ON) == 0 || strcmp(label->key, LABEL_HELD_LOCK) == 0;
}

const char *file_of_lock(const char *text)
{
    const char *mark = strrchr(text, '+');
    char *end = NULL;

    if (mark && starts_with(mark, OFFSET_MARK))
        strtoull(mark + 1, &end, 16);
    return end && !*end ? original_path(intern_bytes(text, (size_t)(mark - text))) : NULL;
}

static const char *file_of(const struct mapping *mapping)
{
    return intern(base_name(original_path(mapping->path)));
}

static bool is_same_build(const struct mapping *a, const struct mapping *b)
{
    return a->build_id == b->build_id && a->fingerprint == b->fingerprint &&
           (is_identifiable(a) || a->path == b->path);
}

static void add_owner(struct lock_namer *namer, uint32_t process, bool is_base, uint32_t mapping)
{
    const struct mapping *mappings = namer->profile->mappings.items;
    uint64_t key[] = {process, is_base, (uintptr_t)file_of(&mappings[mapping])};
    uint32_t id = key_table_add(&namer->owners, key, sizeof(key), NULL);

    if (id >= namer->owner_mappings.count)
        ARRAY_PUSH(namer->owner_mappings, mapping);

    uint32_t *known = &namer->owner_mappings.items[id];
    if (*known != NO_ID && !is_same_build(&mappings[*known], &mappings[mapping]))
        *known = NO_ID;
}

/* A label has only a file's name, which several builds may share. Only its stacks show which of
 * them a process ran. */
static void find_owners(struct lock_namer *namer)
{
    const struct profile *profile = namer->profile;
    uint32_t *last_process = xcalloc(profile->mappings.count, sizeof(*last_process));

    for (uint32_t i = 0; i < profile->mappings.count; i++) {
        const char *file = file_of(&profile->mappings.items[i]);

        key_table_add(&namer->files, file, strlen(file), NULL);
        add_owner(namer, ANY_PROCESS, false, i);
    }
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        uint32_t process = namer->labels.sets[sample->labels].process;
        uint32_t mark = 2 * process + sample->is_base + 1;
        size_t depth;
        const uint32_t *stack = profile_stack(profile, sample->stack, &depth);

        while (depth--) {
            uint32_t mapping = profile->locations.items[stack[depth]].mapping;

            if (mapping != NO_ID && last_process[mapping] != mark) {
                add_owner(namer, process, sample->is_base, mapping);
                last_process[mapping] = mark;
            }
        }
    }
    free(last_process);
}

static uint32_t find_mapping(const struct lock_namer *namer, uint32_t process, bool is_base,
                             const char *file)
{
    uint64_t own[] = {process, is_base, (uintptr_t)file};
    uint64_t any[] = {ANY_PROCESS, false, (uintptr_t)file};
    uint32_t id = key_table_find(&namer->owners, own, sizeof(own));

    if (id == NO_ID)
        id = key_table_find(&namer->owners, any, sizeof(any));
    return id < namer->owner_mappings.count ? namer->owner_mappings.items[id] : NO_ID;
}

static struct lock_place *place_of(struct lock_namer *namer, const struct sample *sample,
                                   const char *text)
{
    uint32_t process = namer->labels.sets[sample->labels].process;
    uint64_t key[] = {process, sample->is_base, (uintptr_t)text};
    uint32_t id = key_table_add(&namer->locks, key, sizeof(key), NULL);

    if (id < namer->places.count)
        return &namer->places.items[id];

    struct lock_place place = {NO_ID, .is_base = sample->is_base, .name = text};
    const char *file = file_of_lock(text);

    if (file)
        place.mapping = find_mapping(namer, process, sample->is_base, file);
    if (place.mapping != NO_ID) {
        uint64_t address = strtoull(strrchr(text, '+') + 1, NULL, 16);

        place.index = namer->wanted[place.mapping].count;
        ARRAY_PUSH(namer->wanted[place.mapping], (struct data_name){.address = address});
    }
    ARRAY_PUSH(namer->places, place);
    return &namer->places.items[id];
}

static const char *relabel(void *namer, const struct sample *sample, const struct label *label)
{
    return is_lock_label(label) ? place_of(namer, sample, label->text)->name : label->text;
}

void lock_namer_init(struct lock_namer *namer, struct profile *profile)
{
    *namer = (struct lock_namer){profile,
                                 .wanted = xcalloc(profile->mappings.count, sizeof(data_names))};
    if (!profile_has_label(profile, LABEL_WAIT_ON) && !profile_has_label(profile, LABEL_HELD_LOCK))
        return;
    wait_labels_read(&namer->labels, profile);
    find_owners(namer);
    /* This changes nothing yet, but lists every place. */
    profile_relabel(profile, relabel, namer);
}

/* A variable may have the name of a file. Its offset is then decimal, so that a saved profile's
 * label is not taken for an address in that file. */
static const char *with_offset(const struct lock_namer *namer, const struct data_name *name)
{
    if (!name->offset)
        return name->path;
    return key_table_find(&namer->files, name->path, strlen(name->path)) != NO_ID
               ? intern_format("%s+%" PRIu64, name->path, name->offset)
               : intern_format("%s" OFFSET_MARK "%" PRIx64, name->path, name->offset);
}

static const struct data_name *data_name_of(const struct lock_namer *namer,
                                            const struct lock_place *place)
{
    const struct data_name *name =
        place->mapping == NO_ID ? NULL : &namer->wanted[place->mapping].items[place->index];

    return name && name->path ? name : NULL;
}

/* Where variables of several modules on one side have the same name, each gains its module's. */
static void choose_names(struct lock_namer *namer)
{
    struct key_table paths = {0};
    const char **files = (const char **)xcalloc(namer->places.count, sizeof(*files));
    bool *is_shared = xcalloc(namer->places.count, sizeof(*is_shared));

    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < namer->places.count; i++) {
            struct lock_place *place = &namer->places.items[i];
            const struct data_name *name = data_name_of(namer, place);

            if (!name)
                continue;
            const char *file = file_of(&namer->profile->mappings.items[place->mapping]);
            uint64_t key[] = {place->is_base, (uintptr_t)name->path, (uintptr_t)name->distinction};
            uint32_t id = key_table_add(&paths, key, sizeof(key), NULL);

            is_shared[id] |= files[id] && files[id] != file;
            files[id] = file;
            place->name = with_offset(namer, name);
            if (is_shared[id] || *name->distinction)
                place->name = intern_format("%s (%s%s%s)", place->name, name->distinction,
                                            is_shared[id] && *name->distinction ? " in " : "",
                                            is_shared[id] ? file : "");
        }
    }
    key_table_release(&paths);
    free((void *)files);
    free(is_shared);
}

void lock_namer_finish(struct lock_namer *namer)
{
    if (namer->places.count) {
        choose_names(namer);
        profile_relabel(namer->profile, relabel, namer);
    }
    for (size_t i = 0; i < namer->profile->mappings.count; i++)
        free(namer->wanted[i].items);
    free(namer->wanted);
    wait_labels_release(&namer->labels);
    key_table_release(&namer->files);
    key_table_release(&namer->owners);
    free(namer->owner_mappings.items);
    key_table_release(&namer->locks);
    free(namer->places.items);
}
