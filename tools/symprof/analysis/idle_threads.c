#include "analysis/idle_threads.h"

#include <stdlib.h>
#include <sys/param.h>

#include "profile/counterparts.h"

/* The second keeps the workers of a service that has little to do. */
enum { LIFE_PER_WORK = 100, BUSIEST_PER_WORK = 10 };

bool *find_idle_threads(const struct report *report, const struct wait_labels *labels)
{
    const struct profile *profile = report->profile;
    size_t count = key_table_count(&labels->threads);
    bool *is_idle = xcalloc(count, sizeof(*is_idle));
    struct thread_time {
        int64_t life, work;
        bool matters;
    } *times = xcalloc(count, sizeof(*times));
    int64_t most_work = 0;

    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct wait_facts *facts =
            &labels->sets[compared_labels(profile, &profile->samples.items[i])];
        struct thread_time *time = &times[facts->thread];
        int64_t value = llabs(sample_values(profile, i)[report->type_index]);

        time->life += value;
        time->work += is_work(facts->kind) ? value : 0;
        time->matters |= !facts->tid || facts->held_count || facts->cycle;
        most_work = MAX(most_work, time->work);
    }
    for (size_t i = 0; i < count; i++)
        is_idle[i] = !times[i].matters && times[i].work < times[i].life / LIFE_PER_WORK &&
                     times[i].work <= most_work / BUSIEST_PER_WORK;
    free(times);
    return is_idle;
}

bool *find_idle_label_sets(const struct report *report)
{
    size_t count = key_table_count(&report->profile->label_sets);
    bool *of_sets = xcalloc(count, sizeof(*of_sets));
    struct wait_labels labels;

    wait_labels_read(&labels, report->profile);

    bool *of_threads = find_idle_threads(report, &labels);
    for (size_t set = 0; set < count; set++)
        of_sets[set] = of_threads[labels.sets[set].thread];
    free(of_threads);
    wait_labels_release(&labels);
    return of_sets;
}
