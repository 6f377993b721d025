#include "profile/lives.h"

#include <stdlib.h>
#include <sys/param.h>

#include "profile/kinds.h"
#include "profile/runs.h"
#include "profile/timeline.h"
#include "util/text.h"

static const struct period never = {LATEST_NS, EARLIEST_NS};

struct life_finder {
    struct lives *lives;
    const struct profile *profile;
    struct key_table runs, processes;
};

struct life_key {
    uint64_t run, pid, pid_namespace;
};

struct period period_of_record(const struct process *record)
{
    int64_t start_ns = keeps_timeline(record) ? record->timeline_ns : MAX(record->time_ns, 0);

    return (struct period){start_ns, MIN(start_ns + MAX(record->wall_ns, 0), LATEST_NS)};
}

static void cover(struct period *period, struct period other)
{
    period->start_ns = MIN(period->start_ns, other.start_ns);
    period->end_ns = MAX(period->end_ns, other.end_ns);
}

static struct life_key key_of_record(const struct process *record)
{
    return (struct life_key){(uint64_t)run_number_of(record), (uint64_t)record->pid,
                             (uintptr_t)intern(record->namespace_label)};
}

static uint32_t add_life(struct life_finder *finder, struct life_key key)
{
    struct lives *lives = finder->lives;
    uint32_t run = key_table_add(&finder->runs, &key.run, sizeof(key.run), NULL);
    uint32_t id = key_table_add(&finder->processes, &key, sizeof(key), NULL);

    if (run >= lives->runs.count)
        ARRAY_PUSH(lives->runs, (struct run_life){(int64_t)key.run, -1, never});
    if (id >= lives->processes.count)
        ARRAY_PUSH(lives->processes, (struct life){run, never, -1, NO_ID});
    return id;
}

static void add_record(struct life_finder *finder, uint32_t index)
{
    const struct process *record = &finder->profile->processes.items[index];
    uint32_t id = add_life(finder, key_of_record(record));
    struct life *life = &finder->lives->processes.items[id];

    cover(&life->period, period_of_record(record));
    life->record = index;
    if (keeps_timeline(record)) {
        life->dropped_until_ns = MAX(life->dropped_until_ns, record->dropped_until_ns);
        finder->lives->runs.items[life->run].origin_ns = MAX(record->origin_ns, 0);
    }
}

static uint32_t life_of_labels(struct life_finder *finder, uint32_t labels, int64_t only_pid)
{
    const struct label *pid = profile_find_label(finder->profile, labels, LABEL_PID);
    const struct label *space = profile_find_label(finder->profile, labels, NAMESPACE_LABEL);

    return add_life(finder, (struct life_key){(uint64_t)run_number(finder->profile, labels),
                                              (uint64_t)(pid ? pid->number : only_pid),
                                              (uintptr_t)intern(space ? space->text : "")});
}

static void add_samples(struct life_finder *finder, bool of_base)
{
    const struct profile *profile = finder->profile;
    struct lives *lives = finder->lives;
    int64_t only_pid = lives->processes.count == 1
                           ? profile->processes.items[lives->processes.items[0].record].pid
                           : -1;

    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];

        lives->of_sample[i] = sample->is_base == of_base && has_value_of_kind(profile, i, TIME_KIND)
                                  ? life_of_labels(finder, sample->labels, only_pid)
                                  : NO_ID;
    }
    for (size_t i = 0; i < profile->timeline.events.count; i++) {
        const struct event *event = &profile->timeline.events.items[i];

        if (lives->of_sample[event->sample] != NO_ID)
            cover(&lives->processes.items[lives->of_sample[event->sample]].period,
                  (struct period){event->start_ns, event_end(event)});
    }
}

static void complete_periods(struct lives *lives)
{
    for (size_t i = 0; i < lives->processes.count; i++)
        cover(&lives->runs.items[lives->processes.items[i].run].period,
              lives->processes.items[i].period);
    for (size_t i = 0; i < lives->processes.count; i++) {
        struct life *life = &lives->processes.items[i];

        if (life->record == NO_ID)
            life->period = lives->runs.items[life->run].period;
    }
}

void lives_find(struct lives *lives, const struct profile *profile, bool of_base)
{
    const struct process *records = profile->processes.items;
    struct life_finder finder = {.lives = lives, .profile = profile};

    *lives = (struct lives){.of_record = xcalloc(profile->processes.count, sizeof(uint32_t)),
                            .of_sample = xcalloc(profile->samples.count, sizeof(uint32_t))};
    for (uint32_t i = 0; i < profile->processes.count; i++)
        if ((records[i].base == 1) == of_base && !is_heap_record(&records[i]))
            add_record(&finder, i);
    for (size_t i = 0; i < profile->processes.count; i++) {
        struct life_key key = key_of_record(&records[i]);

        lives->of_record[i] = (records[i].base == 1) == of_base
                                  ? key_table_find(&finder.processes, &key, sizeof(key))
                                  : NO_ID;
    }
    add_samples(&finder, of_base);
    complete_periods(lives);
    key_table_release(&finder.runs);
    key_table_release(&finder.processes);
}

void lives_release(struct lives *lives)
{
    free(lives->runs.items);
    free(lives->processes.items);
    free(lives->of_record);
    free(lives->of_sample);
}
