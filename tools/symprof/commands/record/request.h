/* What symprof record was asked to do. */
#ifndef SYMPROF_COMMANDS_RECORD_REQUEST_H
#define SYMPROF_COMMANDS_RECORD_REQUEST_H

#include <stdbool.h>
#include <sys/types.h>

#include "outside/event_kinds.h"

struct request {
    const char *output;
    const char *library;  /* NULL to look for it */
    long frequency;       /* 0 for the library's default */
    double duration;      /* in seconds; 0 for no limit */
    long repeat;          /* how many times to run the command */
    long heap_interval;   /* in bytes; 0 for the library's choice */
    long timeline_events; /* of each process; 0 for the library's default */
    bool no_timeline;
    bool wall;
    bool heap, heap_mappings;
    double delay;                      /* in seconds, before the recording begins */
    const struct counted_event *event; /* NULL for time */
    long stack_copy;                   /* in bytes; 0 for as much as the buffers allow */
    bool kernel;
    pid_t pid; /* to attach to, or else 0 and a command */
    char **command;
};

#endif
