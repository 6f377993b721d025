#include "commands/agent/naming/names.h"

#include <stdlib.h>
#include <unistd.h>

#include "commands/agent/naming/lock_labels.h"
#include "commands/agent/naming/namer_process.h"
#include "commands/agent/naming/surroundings.h"
#include "symbols/file_identity.h"
#include "symbols/short_names.h"
#include "util/clock.h"
#include "util/text.h"

enum { IDLE_SECONDS = 7200 };

/* How often an address that got no name is tried again. */
#define RETRY_NS INT64_C(60000000000)

/* What one user's programs were told must not show in another's profile. */
struct user_names {
    struct namer_process namer;
    struct root_folders roots;
    struct profile known; /* has only mappings, functions and locations */
    struct lock_labels locks;
    int64_t retried_ns;
    double used_at;
};

typedef ARRAY(uint32_t) id_list;

struct naming {
    struct user_names *user;
    struct profile *stretch;
    const struct origin *origin;
};

static struct user_names *find_user(struct names *names, const struct origin *origin)
{
    for (size_t i = 0; i < names->users.count; i++)
        if (names->users.items[i].namer.uid == origin->uid)
            return &names->users.items[i];
    ARRAY_PUSH(names->users, (struct user_names){.namer = {.uid = origin->uid,
                                                           .gid = origin->gid,
                                                           .symbol_path = names->symbol_path}});
    return &names->users.items[names->users.count - 1];
}

static void copy_lines(struct profile *to, uint32_t location, const struct profile *from,
                       uint32_t source)
{
    const struct location *named = &from->locations.items[source];

    profile_set_lines(to, location, NULL, 0);
    for (size_t i = 0; i < named->line_count; i++) {
        struct line line = location_lines(from, named)[i];

        line.function = profile_add_function(to, &from->functions.items[line.function]);
        ARRAY_PUSH(to->lines, line);
    }
    to->locations.items[location].line_count = named->line_count;
}

/* Each address gets a sample, whose value is its place in the list. */
static void write_request(struct profile *request, const struct profile *target,
                          const id_list *wanted)
{
    struct sample sample = {.labels = profile_add_labels(request, NULL, 0)};
    struct error cannot_overflow;

    profile_add_type(request, "place", "count");
    for (size_t i = 0; i < wanted->count; i++) {
        const struct location *location = &target->locations.items[wanted->items[i]];
        struct mapping mapping = target->mappings.items[location->mapping];

        mapping.status = SYMBOLS_NOT_TRIED;

        uint32_t id = profile_add_location(request, profile_add_mapping(request, &mapping),
                                           location->address, NULL, 0);
        sample.stack = profile_add_stack(request, &id, 1);
        profile_add_sample(request, sample, &(int64_t){(int64_t)i}, &cannot_overflow);
    }
}

static void copy_status(struct mapping *to, const struct mapping *from)
{
    /* One answer covers only some of its addresses. */
    if (to->status != SYMBOLS_STRIPPED || from->status != SYMBOLS_FOUND) {
        to->status = from->status;
        to->remedy = from->remedy;
    }
}

static void read_answer(struct profile *target, const id_list *wanted, const struct profile *answer)
{
    for (size_t i = 0; i < answer->samples.count; i++) {
        uint64_t place = (uint64_t)*sample_values(answer, i);
        size_t depth;
        const uint32_t *stack = profile_stack(answer, answer->samples.items[i].stack, &depth);

        if (place >= wanted->count || !depth || answer->locations.items[*stack].mapping == NO_ID)
            continue;
        copy_lines(target, wanted->items[place], answer, *stack);
        copy_status(&target->mappings.items[target->locations.items[wanted->items[place]].mapping],
                    &answer->mappings.items[answer->locations.items[*stack].mapping]);
    }
}

static void give_up_on(struct mapping *mapping, const char *remedy)
{
    mapping->status = mapping->is_generated ? SYMBOLS_GENERATED : SYMBOLS_FILE_MISSING;
    mapping->remedy = intern(remedy);
}

static bool ask(const struct naming *naming, const struct profile *request, struct profile *answer)
{
    int root = find_root_folder(&naming->user->roots, naming->origin,
                                naming->stretch->processes.items[0].pid_namespace, true);
    int program = open_program(naming->origin);
    bool ok = namer_ask(&naming->user->namer, request, root, program, answer);

    if (program >= 0)
        close(program);
    return ok;
}

static void look_up(const struct naming *naming, struct profile *target, const id_list *wanted)
{
    struct process process = naming->stretch->processes.items[0];
    struct profile request = {0}, answer = {0};

    if (!wanted->count)
        return;
    /* A JIT file is as old as its process, like one whose first parts are gone. */
    process.first_part = 2;
    process.running = naming->origin->pid ? WRITER_RUNNING : WRITER_OUT_OF_SIGHT;
    if (target == naming->stretch)
        ARRAY_PUSH(request.processes, process);
    write_request(&request, target, wanted);
    if (ask(naming, &request, &answer))
        read_answer(target, wanted, &answer);
    else
        for (size_t i = 0; i < wanted->count; i++)
            give_up_on(&target->mappings.items[target->locations.items[wanted->items[i]].mapping],
                       "The agent could not look up its names, and said why.");
    profile_release(&request);
    profile_release(&answer);
}

/* For each of the stretch's mappings, the known one, or NO_ID. Only a build id or a fingerprint
 * shows that a file is what the program has loaded, and so is one that it can read. */
static uint32_t *match_mappings(struct profile *known, struct profile *stretch)
{
    uint32_t *ids = xcalloc(stretch->mappings.count, sizeof(*ids));

    for (size_t i = 0; i < stretch->mappings.count; i++) {
        struct mapping *mapping = &stretch->mappings.items[i];
        bool is_file = !mapping->is_generated;

        ids[i] = is_file && is_identifiable(mapping) ? profile_add_mapping(known, mapping) : NO_ID;
        if (is_file && ids[i] == NO_ID)
            give_up_on(mapping, "It has no build id; link it with -Wl,--build-id.");
    }
    return ids;
}

static bool is_time_to_retry(struct user_names *user, const struct profile *stretch)
{
    int64_t reading_ns = stretch->time_ns + stretch->duration_ns;

    if (reading_ns - user->retried_ns > RETRY_NS)
        user->retried_ns = reading_ns;
    return reading_ns == user->retried_ns;
}

static void name_modules(const struct naming *naming)
{
    struct profile *known = &naming->user->known, *stretch = naming->stretch;
    uint32_t *mappings = match_mappings(known, stretch);
    uint32_t *locations = xcalloc(stretch->locations.count, sizeof(*locations));
    size_t first_new = known->locations.count;
    bool retries = is_time_to_retry(naming->user, stretch);
    id_list wanted = {0};

    for (size_t i = 0; i < stretch->locations.count; i++) {
        const struct location *location = &stretch->locations.items[i];
        uint32_t mapping = location->mapping == NO_ID ? NO_ID : mappings[location->mapping];

        locations[i] = NO_ID;
        if (mapping == NO_ID)
            continue;
        locations[i] =
            profile_add_location(known, mapping,
                                 location->address + known->mappings.items[mapping].start -
                                     stretch->mappings.items[location->mapping].start,
                                 NULL, 0);
        if (locations[i] >= first_new ||
            (retries && !known->locations.items[locations[i]].line_count))
            ARRAY_PUSH(wanted, locations[i]);
    }
    look_up(naming, known, &wanted);
    for (uint32_t i = 0; i < stretch->locations.count; i++)
        if (locations[i] != NO_ID)
            copy_lines(stretch, i, known, locations[i]);
    for (size_t i = 0; i < stretch->mappings.count; i++)
        if (mappings[i] != NO_ID)
            copy_status(&stretch->mappings.items[i], &known->mappings.items[mappings[i]]);
    free(wanted.items);
    free(locations);
    free(mappings);
}

/* A runtime may put other code at an address, so these names are not remembered. */
static void name_generated(const struct naming *naming)
{
    struct profile *stretch = naming->stretch;
    id_list wanted = {0};

    for (uint32_t i = 0; i < stretch->locations.count; i++)
        if (location_is_jit(stretch, &stretch->locations.items[i]))
            ARRAY_PUSH(wanted, i);
    look_up(naming, stretch, &wanted);
    free(wanted.items);
}

static void name_lock_labels(const struct naming *naming)
{
    struct profile request = {0}, answer = {0};

    if (request_lock_names(&naming->user->locks, naming->stretch, &request) &&
        ask(naming, &request, &answer))
        learn_lock_names(&naming->user->locks, &answer);
    name_locks(&naming->user->locks, naming->stretch);
    profile_release(&request);
    profile_release(&answer);
}

void name_stretch(struct names *names, struct profile *stretch, const struct origin *origin)
{
    struct naming naming = {find_user(names, origin), stretch, origin};

    naming.user->used_at = monotonic_seconds();
    find_root_folder(&naming.user->roots, origin, stretch->processes.items[0].pid_namespace, false);
    name_modules(&naming);
    name_generated(&naming);
    name_lock_labels(&naming);
}

void part_namesakes(struct profile *profile)
{
    struct function *functions = profile->functions.items;
    struct key_table names = {0};
    id_list clashing = {0};
    uint32_t *firsts = xcalloc(profile->functions.count, sizeof(*firsts));   /* by name */
    bool *has_clash = xcalloc(profile->functions.count, sizeof(*has_clash)); /* by name */
    uint32_t *name_of = xcalloc(profile->functions.count, sizeof(*name_of));
    struct profile group = {0};

    for (uint32_t i = 0; i < profile->functions.count; i++) {
        bool added;

        name_of[i] = key_table_add(&names, (void *)&functions[i].name, sizeof(char *), &added);
        if (added)
            firsts[name_of[i]] = i;
        has_clash[name_of[i]] |=
            functions[firsts[name_of[i]]].system_name != functions[i].system_name;
    }
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        if (has_clash[name_of[i]]) {
            ARRAY_PUSH(clashing, i);
            ARRAY_PUSH(group.functions, functions[i]);
        }
    }
    /* Having records shows that the names are symprof's own. */
    group.processes = profile->processes;
    shorten_names(&group, group.functions.count);
    for (size_t i = 0; i < clashing.count; i++)
        functions[clashing.items[i]].name = group.functions.items[i].name;
    free(group.functions.items);
    free(name_of);
    free(has_clash);
    free(firsts);
    free(clashing.items);
    key_table_release(&names);
}

static void release_user(struct user_names *user)
{
    namer_stop(&user->namer);
    root_folders_release(&user->roots);
    profile_release(&user->known);
    lock_labels_release(&user->locks);
}

void names_expire(struct names *names)
{
    size_t kept = 0;

    for (size_t i = 0; i < names->users.count; i++) {
        struct user_names *user = &names->users.items[i];

        root_folders_expire(&user->roots);
        if (monotonic_seconds() - user->used_at < IDLE_SECONDS)
            names->users.items[kept++] = *user;
        else
            release_user(user);
    }
    names->users.count = kept;
}

size_t count_remembered_addresses(const struct names *names)
{
    size_t count = 0;

    for (size_t i = 0; i < names->users.count; i++)
        count += names->users.items[i].known.locations.count;
    return count;
}

void names_forget(struct names *names)
{
    for (size_t i = 0; i < names->users.count; i++) {
        profile_release(&names->users.items[i].known);
        lock_labels_release(&names->users.items[i].locks);
    }
}

void names_release(struct names *names)
{
    for (size_t i = 0; i < names->users.count; i++)
        release_user(&names->users.items[i]);
    free(names->users.items);
}
