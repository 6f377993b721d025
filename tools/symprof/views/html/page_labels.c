#include "views/html/page_labels.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analysis/tags.h"
#include "profile/identity.h"
#include "util/printable.h"
#include "util/text.h"

/* An id may have had several owners. As in --tags, it takes that of its heaviest set. */
struct page_label {
    const struct label *label;
    uint32_t set;
    int64_t weight;
};

struct label_writer {
    const struct profile *profile;
    FILE *out;
    struct key_table index;
    ARRAY(struct page_label) labels;
};

static void write_label_set(struct label_writer *writer, uint32_t set, int64_t weight)
{
    uint32_t previous = NO_ID; /* a label may be repeated */
    size_t count;
    const struct label *labels = profile_labels(writer->profile, set, &count);

    fputc('[', writer->out);
    for (size_t i = 0; i < count; i++) {
        const char *key[] = {labels[i].key, readable_value(&labels[i]),
                             namespace_of(writer->profile, set, labels[i].key)};
        struct page_label own = {&labels[i], set, weight};
        bool added;
        uint32_t id = key_table_add(&writer->index, (const void *)key, sizeof(key), &added);

        if (id == previous)
            continue;
        previous = id;
        if (added)
            ARRAY_PUSH(writer->labels, own);
        else if (weight > writer->labels.items[id].weight)
            writer->labels.items[id] = own;
        fprintf(writer->out, "%s%" PRIu32, i ? "," : "", id);
    }
    fputc(']', writer->out);
}

/* A bare number says little in a menu, so ids come with the name of their process or thread. */
static void write_label(const struct label_writer *writer, const struct page_label *own)
{
    const struct label *label = own->label;
    const char *name = profile_owner_of(writer->profile, own->set, label->key);
    const char *place = namespace_phrase(namespace_of(writer->profile, own->set, label->key));

    fputc('[', writer->out);
    put_json_string(writer->out, label->key);
    fputc(',', writer->out);
    put_json_string(writer->out, intern_format("%s%s%s%s", readable_value(label), *name ? " " : "",
                                               name, place));
    if (!*label->text)
        fprintf(writer->out, ",\"%" PRId64 "\"", label->number);
    fputc(']', writer->out);
}

void write_page_labels(const struct report *report, const struct report_sample *const *samples,
                       FILE *out)
{
    struct label_writer writer = {.profile = report->profile, .out = out};
    int64_t *weights = xcalloc(key_table_count(&report->profile->label_sets), sizeof(*weights));
    struct key_table sets = {0};

    fputs(",\n\"sampleLabels\":[", out);
    for (size_t i = 0; i < report->samples.count; i++) {
        weights[samples[i]->labels] += llabs(samples[i]->cost.value);
        fprintf(out, "%s%" PRIu32, i ? "," : "",
                key_table_add(&sets, &samples[i]->labels, sizeof(uint32_t), NULL));
    }
    fputs("],\n\"labelSets\":[", out);
    for (uint32_t i = 0; i < key_table_count(&sets); i++) {
        uint32_t set = *(const uint32_t *)key_table_key(&sets, i, NULL);

        fputs(i ? "," : "", out);
        write_label_set(&writer, set, weights[set]);
    }
    fputs("],\n\"labels\":[", out);
    for (size_t i = 0; i < writer.labels.count; i++) {
        fputs(i ? "," : "", out);
        write_label(&writer, &writer.labels.items[i]);
    }
    fputc(']', out);
    key_table_release(&writer.index);
    key_table_release(&sets);
    free(writer.labels.items);
    free(weights);
}
