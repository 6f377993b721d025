/* The labels of what is pushed. Pyroscope makes a series of each distinct set, and limits those. */
#ifndef SYMPROF_COMMANDS_AGENT_PUSH_SERIES_H
#define SYMPROF_COMMANDS_AGENT_PUSH_SERIES_H

#include "commands/agent/options.h"
#include "profile/stretches.h"

struct series_label {
    char *name, *value;
};

/* Starts zeroed. */
struct series {
    ARRAY(struct series_label) common; /* those of every profile */
    string_list split_by;              /* the keys of the samples' labels that are kept */
    struct key_table sent[STREAMS];    /* the samples' label sets, as text */
    int64_t sent_since_ns;
    bool has_warned;
};

/* Ends symprof with a message if the server would refuse a label. */
void series_open(struct series *series, const struct push_options *options);
void series_close(struct series *series);

/* Leaves the samples only the labels that series are split by, in a bounded number of sets. */
void series_relabel(struct series *series, enum stream stream, struct profile *profile);

#endif
