#include "profile/runs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "util/text.h"

bool is_run_label(const struct label *label)
{
    return label->number > 0 && label->number <= MAX_RUNS && !*label->text &&
           label->key == label->unit && strcmp(label->key, RUN_LABEL) == 0;
}

int64_t run_number(const struct profile *profile, uint32_t labels)
{
    size_t count;
    const struct label *set = profile_labels(profile, labels, &count);

    for (size_t i = 0; i < count; i++)
        if (is_run_label(&set[i]))
            return set[i].number;
    return 0;
}

int64_t renumber_runs(struct profile *file, int64_t earlier, bool is_one_run)
{
    size_t set_count = key_table_count(&file->label_sets);
    int64_t highest = 0;

    for (uint32_t set = 0; set < set_count; set++)
        highest = MAX(highest, run_number(file, set));
    if (highest ? !earlier : !is_one_run)
        return earlier + highest;

    uint32_t *ids = xcalloc(set_count, sizeof(*ids));
    struct label run = {intern(RUN_LABEL), intern(""), intern(RUN_LABEL), 0};
    struct profile renewed = {0};
    ARRAY(struct label) labels = {0};

    for (uint32_t set = 0; set < set_count; set++) {
        size_t count;
        const struct label *old = profile_labels(file, set, &count);

        labels.count = 0;
        for (size_t i = 0; i < count; i++)
            if (!is_run_label(&old[i]))
                ARRAY_PUSH(labels, old[i]);
        run.number = earlier + MAX(run_number(file, set), 1);
        ARRAY_PUSH(labels, run);
        ids[set] = profile_add_labels(&renewed, labels.items, labels.count);
    }
    profile_replace_label_sets(file, renewed.label_sets, ids);
    for (size_t i = 0; i < file->processes.count; i++)
        file->processes.items[i].run_number =
            earlier + MAX(run_number_of(&file->processes.items[i]), 1);
    free(labels.items);
    free(ids);
    return earlier + MAX(highest, 1);
}
