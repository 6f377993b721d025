/* The files in which symprof agent keeps one stream: FOLDER/START-END.prof for each round, and
 * FOLDER/.sums/START-END.prof for the sum of all rounds in that time. */
#ifndef SYMPROF_INPUT_KEPT_FILES_H
#define SYMPROF_INPUT_KEPT_FILES_H

#include "profile/stretches.h"

#define SUMS_FOLDER ".sums"

/* Times are whole milliseconds, in nanoseconds from the Unix epoch. */
struct kept_file {
    int64_t start_ns, end_ns;
    bool is_sum;
};

typedef ARRAY(struct kept_file) kept_files;

/* The caller frees it. */
char *kept_path(const char *folder, struct kept_file file);
/* The reverse, for a base name. Returns what follows ".prof", or NULL. */
const char *parse_kept_name(const char *name, struct kept_file *file);

/* Adds the rounds or the sums. The list is then in order of start, and the longer file first. */
void list_kept_files(const char *folder, bool of_sums, kept_files *files);

/* Into a zeroed profile. Says so if a round is damaged. */
bool read_kept_file(struct profile *profile, const char *folder, struct kept_file file);

/* Adds the rounds that lie within `span`, and reads sums in their place where `files` lists any. */
bool add_kept_files(struct stretch_sum *sum, const char *folder, const kept_files *files,
                    struct kept_file span, struct error *error);

#endif
