/* The records that perf events write, and the fields that we ask for. */
#ifndef SYMPROF_OUTSIDE_RECORDS_H
#define SYMPROF_OUTSIDE_RECORDS_H

#include <linux/perf_event.h>

#include "dwarf/registers.h"
#include "outside/proc_files.h"

/* Fills in the fields of the attributes that decide the layout of records. */
void describe_records(struct perf_event_attr *attributes, size_t stack_copy);

/* One of the kernel's records, taken out of its ring. */
struct perf_record {
    int64_t time_ns;  /* CLOCK_MONOTONIC */
    uint64_t id;      /* of the event that we opened, even where a thread has inherited it */
    uint32_t type;    /* PERF_RECORD_* */
    uint32_t misc;    /* PERF_RECORD_MISC_* */
    uint32_t words;   /* in the body */
    uint32_t is_full; /* of a sample: the stack goes on beyond its copy */
    uint64_t body[];
};

/* The words of a ring, whose number is a power of two. */
struct ring_words {
    const uint64_t *words;
    size_t count;
};

/* Of the record at that word of the ring. */
size_t words_of_record(struct ring_words ring, uint64_t at);
int64_t time_of_record(struct ring_words ring, uint64_t at);

/* Leaves out the unused part of a stack's copy. `record` has room for the whole. */
void copy_record(struct ring_words ring, uint64_t at, struct perf_record *record);

/* The bodies of other records than samples. */
struct task_body {
    int32_t pid, parent_pid, tid, parent_tid;
};

struct name_body {
    int32_t pid, tid;
    char name[];
};

struct count_body {
    int32_t pid, tid;
    uint64_t count;
};

struct loss_body {
    uint64_t id, count;
};

struct throttle_body {
    uint64_t time_ns, id;
    uint64_t stream; /* tells apart the threads that have inherited one event */
};

struct mapped_range range_of_record(const struct perf_record *record, pid_t *pid);

/* Innermost first. */
struct call_chain {
    const uint64_t *addresses;
    size_t count;
};

struct stack_sample {
    pid_t pid, tid;
    int64_t period;
    bool is_in_kernel;
    bool has_registers; /* a thread that is being torn down has none */
    bool is_foreign;    /* of another word size than symprof, so that only its PC is of use */
    bool is_full;
    struct registers registers;
    const uintptr_t *stack; /* from SP on */
    size_t stack_size;
    struct call_chain kernel;
    struct call_chain user; /* as the kernel found it by frame pointers */
};

struct stack_sample sample_of_record(const struct perf_record *record);

#endif
