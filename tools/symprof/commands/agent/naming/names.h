/* Gives a stretch its names. Each address of a module is looked up once, by a namer. */
#ifndef SYMPROF_COMMANDS_AGENT_NAMING_NAMES_H
#define SYMPROF_COMMANDS_AGENT_NAMING_NAMES_H

#include "follow/origin.h"
#include "profile/profile.h"

/* Starts zeroed, but for the path. */
struct names {
    const char *symbol_path;
    ARRAY(struct user_names) users;
};

void name_stretch(struct names *names, struct profile *stretch, const struct origin *origin);

/* Functions that were named at different times may have been shortened to the same name. */
void part_namesakes(struct profile *profile);

/* Ends the namers of users that have had no stretch for long. */
void names_expire(struct names *names);

size_t count_remembered_addresses(const struct names *names);
/* Leaves it with no interned string. */
void names_forget(struct names *names);

void names_release(struct names *names);

#endif
