/* A report's samples in time order, by process and thread. The view needs VIEW_TIMELINE.
 * Times are nanoseconds since the run began, as --from and --to count them. Each of several
 * numbered runs counts from its own start, and has its own processes. */
#ifndef SYMPROF_ANALYSIS_TRACKS_H
#define SYMPROF_ANALYSIS_TRACKS_H

#include "analysis/report.h"

/* Its events follow each other by their start, and those of CPU time may overlap a little. */
struct thread_track {
    uint32_t process; /* in tracks->processes */
    int64_t tid;      /* -1 for time that is no thread's */
    const char *name; /* its latest; or "" */
    const struct event *events;
    size_t event_count;
};

struct process_track {
    int64_t pid;               /* -1 if unknown */
    int64_t run;               /* its RUN_LABEL, or 0 */
    const char *pid_namespace; /* its NAMESPACE_LABEL, or "" */
    const char *name;          /* its latest title or program; or "" */
    int64_t start_ns, end_ns;
    const struct thread_track *threads; /* by tid */
    size_t thread_count;
    const struct heap_level *levels; /* by time; filters do not apply to them */
    size_t level_count;
};

struct tracks {
    bool is_kept;             /* otherwise the profile has no timeline, and all else is empty */
    int64_t origin_ns;        /* time 0, from the Unix epoch; of the first run */
    int64_t start_ns, end_ns; /* of the run, or of the stretch that was asked for */
    int64_t whole_from_ns;    /* later than start_ns if older events were dropped */

    ARRAY(struct process_track) processes; /* by run, and then by start */
    ARRAY(struct thread_track) threads;    /* by process */
    ARRAY(struct event) events;            /* by thread; `sample` is in report->samples */
    ARRAY(struct heap_level) levels;       /* by process; `process` is in `processes` */
};

/* Takes the events of the samples that passed the filters, on one side of the report. A report of
 * a heap type has levels, but no events. Weights are as recorded, whatever the report's scale. */
void tracks_build(struct tracks *tracks, const struct report *report, bool of_base);
void tracks_release(struct tracks *tracks);

#endif
