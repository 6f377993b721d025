/* The name that a recording is saved under, when several were given the same one. */
#ifndef SYMPROF_COMMANDS_RECORD_OUTPUT_NAME_H
#define SYMPROF_COMMANDS_RECORD_OUTPUT_NAME_H

#include <stdbool.h>
#include <sys/stat.h>

struct output_name {
    const char *path;
    const char *of_all;   /* the name that stands for this file and its job's others */
    bool is_first;        /* of its job, or alone */
    struct stat at_start; /* zeroed if there was no file */
};

/* Each rank of a job adds its number, as the library does. */
struct output_name choose_output_name(const char *given);

/* Exits if it is not: better to learn that now than after an hour's run. */
void check_writable(const char *output);

/* A device or a pipe, which has no neighbours and can be written only once. */
bool is_special_output(const char *path);

/* Takes the file as it is now for this recording's own. */
void claim_output_name(struct output_name *name);

/* Moves to PATH_PID, and says so, if another recording has taken the name since the start. `folder`
 * is this one's. */
void yield_output_name(struct output_name *name, const char *folder);

#endif
