/* The default command: reads profiles, and writes one view of them. */
#ifndef SYMPROF_COMMANDS_REPORT_REPORT_H
#define SYMPROF_COMMANDS_REPORT_REPORT_H

#include "commands/options.h"
#include "views/views.h"

/* Returns the exit status. */
int run_report(const struct view *view, const struct options *options);

#endif
