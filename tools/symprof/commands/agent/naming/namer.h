/* The process that names addresses for the agent. A program chooses which files that reads and what
 * is in them, so it has that program's user, and its crash or hang costs only some names. */
#ifndef SYMPROF_COMMANDS_AGENT_NAMING_NAMER_H
#define SYMPROF_COMMANDS_AGENT_NAMING_NAMER_H

/* The arguments that follow NAMER_FLAG are the user, the group and the symbol path. */
int run_namer(int argc, char **argv);

#endif
