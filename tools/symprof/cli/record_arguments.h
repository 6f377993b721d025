/* Parses the command line of symprof record. */
#ifndef SYMPROF_CLI_RECORD_ARGUMENTS_H
#define SYMPROF_CLI_RECORD_ARGUMENTS_H

#include "commands/record/request.h"

/* argv[0] is "record". Exits after --help or a mistake. */
struct request parse_record_arguments(int argc, char **argv);

#endif
