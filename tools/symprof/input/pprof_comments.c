#include "input/pprof_comments.h"

#include <string.h>

#include "format/fingerprint.h"
#include "format/metadata.h"
#include "input/parsing.h"
#include "profile/facts.h"
#include "profile/inheritance.h"
#include "profile/sharers.h"
#include "util/printable.h"
#include "util/text.h"

static uint64_t take_number(const char **text)
{
    char *end;
    uint64_t number = strtoull(*text, &end, 10);

    *text = end + (*end == '\t');
    return number;
}

static void add_mapping(struct pprof_comments *comments, const char *text)
{
    uint64_t id = take_number(&text);
    struct mapping mapping = {.start = take_number(&text)};

    mapping.is_main = take_number(&text);
    mapping.process = (uint32_t)take_number(&text);
    uint64_t status = take_number(&text);
    mapping.status = status <= SYMBOLS_GENERATED ? status : SYMBOLS_NOT_TRIED;
    mapping.remedy = text;
    if (id_map_put(&comments->saved_mappings, id, (uint32_t)comments->mappings.count))
        ARRAY_PUSH(comments->mappings, mapping);
}

static void add_alias(struct pprof_comments *comments, const char *text)
{
    uint64_t id = take_number(&text);
    bool added;

    key_table_add(&comments->aliases, &id, sizeof(id), &added);
    if (added)
        ARRAY_PUSH(comments->originals, take_number(&text));
}

static void add_fingerprint(struct pprof_comments *comments, const char *text)
{
    uint64_t key[2];
    bool added;

    key[0] = take_number(&text);
    key[1] = take_number(&text);
    key_table_add(&comments->fingerprinted, key, sizeof(key), &added);
    if (added)
        ARRAY_PUSH(comments->fingerprints, take_number(&text));
}

static void add_sharers(struct pprof_comments *comments, const char *text)
{
    uint64_t id = take_number(&text);

    if (text[strspn(text, SHARER_SEPARATOR)] &&
        id_map_put(&comments->shared_functions, id, (uint32_t)comments->sharers.count))
        ARRAY_PUSH(comments->sharers, intern(text));
}

static void add_facts(struct profile *profile, const char *text, bool is_new_process)
{
    if (!profile->processes.count || (is_new_process && profile->processes.count < MAX_PROCESSES))
        ARRAY_PUSH(profile->processes, unknown_process());
    process_parse_facts(&profile->processes.items[profile->processes.count - 1], text);
}

void pprof_comments_add(struct pprof_comments *comments, struct profile *profile, const char *text)
{
    static const char retitled[] = FACT_PREFIX FACT_RETITLED "=";

    if (starts_with(text, retitled)) {
        title_changes_add(&comments->titles, text + strlen(retitled));
    } else if (starts_with(text, FACT_PREFIX)) {
        comments->has_facts = true;
        add_facts(profile, text + strlen(FACT_PREFIX), false);
    } else if (starts_with(text, SAVED_PROCESS)) {
        profile->is_merged = true;
        add_facts(profile, text + strlen(SAVED_PROCESS), true);
    } else if (starts_with(text, SAVED_MAPPING)) {
        add_mapping(comments, text + strlen(SAVED_MAPPING));
    } else if (starts_with(text, SAVED_ALIAS)) {
        add_alias(comments, text + strlen(SAVED_ALIAS));
    } else if (starts_with(text, SAVED_SHARERS)) {
        add_sharers(comments, text + strlen(SAVED_SHARERS));
    } else if (starts_with(text, FINGERPRINT_COMMENT)) {
        add_fingerprint(comments, text + strlen(FINGERPRINT_COMMENT));
    } else if (*text) {
        profile_add_comment(profile, text);
    }
}

void pprof_comments_restore(const struct pprof_comments *comments, const struct profile *profile,
                            uint64_t id, struct mapping *mapping)
{
    uint64_t key[] = {id, mapping->start};
    uint32_t index = key_table_find(&comments->fingerprinted, key, sizeof(key));

    mapping->fingerprint = index == NO_ID ? 0 : comments->fingerprints.items[index];
    mapping->spans_all_code = profile->processes.count > 0;
    index = id_map_get(&comments->saved_mappings, id);
    if (index == NO_ID || comments->mappings.items[index].start != mapping->start)
        return;

    const struct mapping *saved = &comments->mappings.items[index];
    mapping->is_main = saved->is_main;
    mapping->process = saved->process < profile->processes.count ? saved->process : NO_ID;
    mapping->status = saved->status;
    mapping->remedy = saved->remedy;
}

uint64_t pprof_comments_original(const struct pprof_comments *comments, uint64_t function)
{
    uint32_t index = key_table_find(&comments->aliases, &function, sizeof(function));

    return index == NO_ID ? 0 : comments->originals.items[index];
}

const char *pprof_comments_sharers(const struct pprof_comments *comments, uint64_t id,
                                   const char *name)
{
    if (!comments->sharers.count || !strstr(name, SHARED_CODE_MARK))
        return NULL;

    uint32_t index = id_map_get(&comments->shared_functions, id);
    return index == NO_ID ? NULL : comments->sharers.items[index];
}

static void complete_times(struct process *process, const struct profile *profile)
{
    add_up_time(process, profile);
    /* A live file's clocks are written now and then, so they trail its samples. */
    if (strcmp(process->end, END_OPEN) == 0 && strcmp(process->clock, "wall") != 0 &&
        process->cpu_ns >= 0 && process->cpu_ns < process->sampled_ns)
        process->cpu_ns = process->sampled_ns;
}

void pprof_comments_complete(struct pprof_comments *comments, struct profile *profile)
{
    struct process *process = &profile->processes.items[0];

    process->time_ns = profile->time_ns;
    process->first_part = process->last_part;
    process->parts_read = process->last_part > 0 ? 1 : -1;
    if (is_heap_record(process))
        read_fork_and_exec(profile);
    else
        complete_times(process, profile);
    if (profile->mappings.count && profile->mappings.items[0].is_main)
        process->executable = printable(profile->mappings.items[0].path);
    if (comments->titles.count)
        process->title = printable(sum_up_titles(
            &comments->titles,
            strcmp(process->clock, "wall") == 0 ? process->wall_ns : process->cpu_ns));
    label_with_process(profile, process);
}

void pprof_comments_release(struct pprof_comments *comments)
{
    id_map_release(&comments->saved_mappings);
    key_table_release(&comments->aliases);
    free(comments->mappings.items);
    free(comments->originals.items);
    key_table_release(&comments->fingerprinted);
    free(comments->fingerprints.items);
    id_map_release(&comments->shared_functions);
    free((void *)comments->sharers.items);
    free(comments->titles.items);
}
