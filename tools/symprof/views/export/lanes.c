#include "views/export/lanes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "profile/identity.h"
#include "util/text.h"

enum { FIRST_SPARE_ID = 10000000 }; /* above any pid */

const struct category categories[] = {
    {WAIT_OTHER, "grey"},          {STATE_RUNNING, "green"},    {MODE_USER, "green"},
    {MODE_KERNEL, "orange"},       {WAIT_CPU, "yellow"},        {WAIT_LOCK, "red"},
    {WAIT_CONDITION, "lightblue"}, {WAIT_SLEEP, "darkgrey"},    {WAIT_CHILD, "brown"},
    {WAIT_DISK, "magenta"},        {WAIT_NETWORK, "blue"},      {WAIT_PIPE, "purple"},
    {WAIT_POLLING, "lightblue"},   {STATE_BLOCKED, "darkgrey"}, {0},
};

static uint8_t find_category(const struct profile *profile, uint32_t labels)
{
    static const char *const keys[] = {LABEL_WAIT, LABEL_MODE, LABEL_STATE};

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const struct label *label = profile_find_label(profile, labels, keys[i]);

        for (uint8_t id = 0; label && categories[id].name; id++)
            if (strcmp(label->text, categories[id].name) == 0)
                return id;
    }
    return 0;
}

/* Repeated runs and containers use the same numbers again. */
static struct lane_name name_lane(struct key_table *taken, int64_t id, const char *text)
{
    bool added = false;

    if (id > 0 && id < FIRST_SPARE_ID)
        key_table_add(taken, &id, sizeof(id), &added);
    if (added)
        return (struct lane_name){id, text};

    int64_t spare = FIRST_SPARE_ID + (int64_t)key_table_count(taken);
    key_table_add(taken, &spare, sizeof(spare), NULL);
    return (struct lane_name){spare, id < 0 ? text : intern_format("%s [%" PRId64 "]", text, id)};
}

static void name_lanes(struct lanes *lanes)
{
    const struct tracks *tracks = &lanes->tracks;
    struct key_table taken = {0};

    for (size_t i = 0; i < tracks->processes.count; i++) {
        const struct process_track *process = &tracks->processes.items[i];

        lanes->processes[i] = name_lane(
            &taken, process->pid,
            intern_format("%s%s%s", *process->name ? process->name : "process",
                          process->run ? intern_format(" (run %" PRId64 ")", process->run) : "",
                          process->run ? "" : namespace_phrase(process->pid_namespace)));
    }
    for (size_t i = 0; i < tracks->threads.count; i++) {
        const struct thread_track *thread = &tracks->threads.items[i];
        const char *text = thread->tid < 0 ? "[no thread]"
                           : *thread->name ? thread->name
                                           : "thread";

        lanes->threads[i] = thread->tid == tracks->processes.items[thread->process].pid
                                ? (struct lane_name){lanes->processes[thread->process].id, text}
                                : name_lane(&taken, thread->tid, text);
    }
    key_table_release(&taken);
}

/* Each gap is measured from the true time, so closing them adds up to no drift. */
static void line_up(struct event *events, size_t count, int64_t start_ns, int64_t period_ns)
{
    for (size_t i = 0; i < count; i++) {
        int64_t free_ns = i ? event_end(&events[i - 1]) : start_ns;
        int64_t sliver_ns = i ? MIN(events[i].weight_ns / 2, period_ns) : 0;

        if (events[i].start_ns - sliver_ns < free_ns)
            events[i].start_ns = free_ns;
    }
}

void lanes_build(struct lanes *lanes, const struct report *report)
{
    struct tracks *tracks = &lanes->tracks;

    tracks_build(tracks, report, false);
    lanes->processes = xcalloc(tracks->processes.count, sizeof(*lanes->processes));
    lanes->threads = xcalloc(tracks->threads.count, sizeof(*lanes->threads));
    lanes->categories = xcalloc(report->samples.count, sizeof(*lanes->categories));
    for (size_t i = 0; i < report->samples.count; i++)
        lanes->categories[i] = find_category(report->profile, report->samples.items[i].labels);
    name_lanes(lanes);
    for (size_t i = 0, first = 0; i < tracks->threads.count; i++) {
        size_t count = tracks->threads.items[i].event_count;

        line_up(&tracks->events.items[first], count, tracks->start_ns, report->profile->period);
        first += count;
    }
}

void lanes_release(struct lanes *lanes)
{
    tracks_release(&lanes->tracks);
    free(lanes->processes);
    free(lanes->threads);
    free(lanes->categories);
}
