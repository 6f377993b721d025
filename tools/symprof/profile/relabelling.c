#include "profile/relabelling.h"

#include <stdlib.h>

#include "profile/counterparts.h"

void profile_relabel(struct profile *profile, relabeller *new_text, void *context)
{
    ARRAY(struct label) labels = {0};
    bool has_changed = false;

    for (size_t i = 0; i < profile->samples.count; i++) {
        struct sample *sample = &profile->samples.items[i];
        size_t count;
        const struct label *old = profile_labels(profile, sample->labels, &count);
        bool differs = false;

        labels.count = 0;
        for (size_t k = 0; k < count; k++) {
            struct label label = old[k];

            if (*label.text)
                label.text = new_text(context, sample, &old[k]);
            if (label.text)
                ARRAY_PUSH(labels, label);
            differs |= label.text != old[k].text;
        }
        if (differs)
            sample->labels = profile_add_labels(profile, labels.items, labels.count);
        has_changed |= differs;
    }
    free(labels.items);
    if (!has_changed)
        return;
    profile_sum_equal_samples(profile);
    free(profile->counterparts);
    profile->counterparts = NULL;
    find_counterparts(profile);
}

bool profile_has_label(const struct profile *profile, const char *key)
{
    for (uint32_t set = 0; set < key_table_count(&profile->label_sets); set++)
        if (profile_find_label(profile, set, key))
            return true;
    return false;
}
