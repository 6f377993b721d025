/* What symprof record says on stderr once the profile is written. */
#ifndef SYMPROF_COMMANDS_RECORD_CLOSING_MESSAGE_H
#define SYMPROF_COMMANDS_RECORD_CLOSING_MESSAGE_H

#include "commands/record/output_name.h"
#include "profile/profile.h"

void print_closing_message(const struct profile *profile, const struct output_name *output,
                           long runs_wanted);

/* Quoted if need be, so that a suggested command can be pasted into a shell. */
const char *shell_word(const char *path);

#endif
