/* The kept files of one stream, from the agent's side. */
#ifndef SYMPROF_COMMANDS_AGENT_KEEP_SHELF_H
#define SYMPROF_COMMANDS_AGENT_KEEP_SHELF_H

#include "input/kept_files.h"

/* Oldest first, each with its size on the disk. */
struct sized_files {
    kept_files files;
    ARRAY(int64_t) sizes;
    size_t first; /* those before it have been removed */
    int64_t bytes;
};

struct shelf {
    char *folder;
    struct sized_files rounds, sums;
};

/* Of the files that an earlier agent staged, it keeps the one whose round was committed. */
bool shelf_open(struct shelf *shelf, const char *keep_folder, enum stream stream,
                int64_t committed_ns, struct error *error);
void shelf_close(struct shelf *shelf);

/* Writes a file where no reader looks. */
bool stage_file(const char *folder, struct kept_file file, const struct profile *profile,
                struct error *error);
void discard_staged_file(const char *folder, struct kept_file file);
bool publish_staged_file(const char *folder, struct kept_file file);

/* Publishes a round that was staged. */
void shelf_add(struct shelf *shelf, struct kept_file round);

/* Another process writes them. */
void shelf_list_sums(struct shelf *shelf);

/* NULL if it has no round. */
const struct kept_file *shelf_oldest(const struct shelf *shelf);
/* With the sums that hold it. */
void shelf_remove_oldest(struct shelf *shelf);

#endif
