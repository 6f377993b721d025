/* What symprof record was asked to do. */
#ifndef SYMPROF_COMMANDS_RECORD_REQUEST_H
#define SYMPROF_COMMANDS_RECORD_REQUEST_H

#include <stdbool.h>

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
    char **command;
};

#endif
