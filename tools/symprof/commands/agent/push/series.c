#include "commands/agent/push/series.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/escape.h"
#include "util/printable.h"
#include "util/text.h"

enum {
    MAX_GIVEN_LABELS = 20, /* with ours, that stays below the server's 30 */
    MAX_NAME_SIZE = 256,
    MAX_VALUE_SIZE = 2048,
    MAX_SETS = 200,       /* of one stream in an hour */
    MAX_MERGED_SETS = 50, /* beyond those, with OTHER_VALUE */
};

#define SERVICE_LABEL "service_name"
#define HOST_LABEL "instance"
#define OTHER_VALUE "[other]"
#define HOUR_NS (3600 * INT64_C(1000000000))

/* These have a few values each. */
static const char *const closed_keys[] = {LABEL_MODE, LABEL_STATE, LABEL_WAIT, LABEL_KIND};

static bool is_closed_key(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(closed_keys); i++)
        if (strcmp(key, closed_keys[i]) == 0)
            return true;
    return false;
}

/* The server's names are those of C, and it keeps those that begin with two underscores. */
static const char *server_name(const char *flag, const char *key)
{
    char *name = xstrdup(key);

    if (!isalpha((unsigned char)*key) || strlen(key) > MAX_NAME_SIZE)
        die_usage("--%s needs a key that begins with a letter and has at most %d bytes, not '%s'",
                  flag, MAX_NAME_SIZE, key);
    for (char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c))
            *c = '_';
    return intern_owned(name);
}

static const struct series_label *find_common(const struct series *series, const char *name)
{
    for (size_t i = 0; i < series->common.count; i++)
        if (strcmp(series->common.items[i].name, name) == 0)
            return &series->common.items[i];
    return NULL;
}

static void add_common(struct series *series, const char *name, const char *value)
{
    if (find_common(series, name))
        die_usage("the label %s is given twice", name);
    if (value[safe_prefix_size(value)] || strlen(value) > MAX_VALUE_SIZE)
        die_usage("the value of %s must be printable UTF-8 of at most %d bytes", name,
                  MAX_VALUE_SIZE);
    ARRAY_PUSH(series->common, (struct series_label){xstrdup(name), xstrdup(value)});
}

static void add_split(struct series *series, const char *key, bool was_asked)
{
    const char *name = server_name("push-by", key);

    if (find_common(series, name)) {
        if (was_asked)
            die_usage("--push-by=%s: every profile already has the label %s", key, name);
        return;
    }
    for (size_t i = 0; i < series->split_by.count; i++)
        if (server_name("push-by", series->split_by.items[i]) == name)
            return;
    ARRAY_PUSH(series->split_by, key);
}

void series_open(struct series *series, const struct push_options *options)
{
    char host[HOST_NAME_MAX + 1] = "";

    if (!options->service || !*options->service)
        die_usage("--push needs --service=NAME, under which the server lists the profiles");
    if (options->labels.count + options->split_by.count > MAX_GIVEN_LABELS)
        die_usage("--label and --push-by may be given %d times in all", MAX_GIVEN_LABELS);
    add_common(series, SERVICE_LABEL, options->service);
    for (size_t i = 0; i < options->labels.count; i++) {
        const char *label = options->labels.items[i], *equals = strchr(label, '=');

        if (!equals)
            die_usage("--label needs KEY=VALUE, not '%s'", label);
        add_common(series, server_name("label", intern_bytes(label, (size_t)(equals - label))),
                   equals + 1);
    }
    /* Rounds line up, and the server may take two hosts' profiles of one moment for copies. */
    gethostname(host, sizeof(host) - 1);
    if (!find_common(series, HOST_LABEL))
        add_common(series, HOST_LABEL, printable(host));

    for (size_t i = 0; i < options->split_by.count; i++)
        add_split(series, options->split_by.items[i], true);
    for (size_t i = 0; i < COUNT_OF(closed_keys); i++)
        add_split(series, closed_keys[i], false);
    add_split(series, PROGRAM_LABEL, false);
}

static void forget_sent(struct series *series)
{
    for (enum stream stream = 0; stream < STREAMS; stream++)
        key_table_release(&series->sent[stream]);
}

void series_close(struct series *series)
{
    for (size_t i = 0; i < series->common.count; i++) {
        free(series->common.items[i].name);
        free(series->common.items[i].value);
    }
    free(series->common.items);
    free((void *)series->split_by.items);
    forget_sent(series);
}

/* Returns how many labels it wrote. The server drops numbers, so those become text. */
static size_t pick_labels(const struct series *series, const struct profile *profile, uint32_t set,
                          bool merges, struct label *labels)
{
    size_t count = 0;

    for (size_t i = 0; i < series->split_by.count; i++) {
        const char *key = series->split_by.items[i];
        const struct label *label = profile_find_label(profile, set, key);

        if (label)
            labels[count++] = (struct label){
                .key = server_name("push-by", key),
                .text = merges && !is_closed_key(key) ? intern(OTHER_VALUE) : label_value(label),
                .unit = intern("")};
    }
    return count;
}

static bool admit(struct key_table *sent, const struct label *labels, size_t count, size_t limit)
{
    const char *text = "";

    for (size_t i = 0; i < count; i++)
        text = intern_format("%s%s=%s\n", text, labels[i].key, labels[i].text);
    if (key_table_count(sent) < limit)
        key_table_add(sent, text, strlen(text), NULL);
    return key_table_find(sent, text, strlen(text)) != NO_ID;
}

struct weighed_set {
    uint32_t id;
    int64_t weight;
};

static int heaviest_first(const void *left, const void *right, void *unused)
{
    const struct weighed_set *a = left, *b = right;

    (void)unused;
    return COMPARE(b->weight, a->weight);
}

/* The caller frees them. */
static struct weighed_set *weigh_sets(const struct profile *profile)
{
    size_t count = key_table_count(&profile->label_sets), type = profile_default_type(profile);
    struct weighed_set *sets = xcalloc(count, sizeof(*sets));

    for (uint32_t id = 0; id < count; id++)
        sets[id].id = id;
    for (size_t i = 0; i < profile->samples.count; i++)
        sets[profile->samples.items[i].labels].weight += sample_values(profile, i)[type];
    sort_items(sets, count, sizeof(*sets), heaviest_first, NULL);
    return sets;
}

void series_relabel(struct series *series, enum stream stream, struct profile *profile)
{
    size_t set_count = key_table_count(&profile->label_sets);
    struct weighed_set *sets = weigh_sets(profile);
    uint32_t *ids = xcalloc(set_count, sizeof(*ids));
    struct label *labels = xcalloc(series->split_by.count, sizeof(*labels));
    struct profile renewed = {0};

    if (llabs(profile->time_ns - series->sent_since_ns) >= HOUR_NS) {
        forget_sent(series);
        series->sent_since_ns = profile->time_ns;
    }
    for (size_t i = 0; i < set_count; i++) {
        size_t count = pick_labels(series, profile, sets[i].id, false, labels);

        if (!admit(&series->sent[stream], labels, count, MAX_SETS)) {
            if (!series->has_warned)
                complain("the samples' labels make over %d series in an hour, so further values "
                         "are pushed as " OTHER_VALUE,
                         MAX_SETS);
            series->has_warned = true;
            count = pick_labels(series, profile, sets[i].id, true, labels);
            if (!admit(&series->sent[stream], labels, count, MAX_SETS + MAX_MERGED_SETS))
                count = 0;
        }
        ids[sets[i].id] = profile_add_labels(&renewed, labels, count);
    }
    profile_replace_label_sets(profile, renewed.label_sets, ids);
    free(labels);
    free(ids);
    free(sets);
}
