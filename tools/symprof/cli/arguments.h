/* Parses the command line. */
#ifndef SYMPROF_CLI_ARGUMENTS_H
#define SYMPROF_CLI_ARGUMENTS_H

#include "cli/flags.h"

/* Returns the view asked for. Exits after --help, --version or a mistake. */
const struct view *parse_arguments(int argc, char **argv, struct options *options);

#endif
