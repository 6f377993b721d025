/* A profile in memory: the sum of any number of files, each distinct thing held once.
 * Ids are array indices, and NO_ID is none. Strings are interned, and "" when unknown. */
#ifndef SYMPROF_PROFILE_PROFILE_H
#define SYMPROF_PROFILE_PROFILE_H

#include "format/metadata.h"
#include "profile/events.h"
#include "util/error.h"
#include "util/key_table.h"

/* The path of the mapping that stands for one process's anonymous code. */
#define GENERATED_CODE_PATH "[generated code]"

/* Added on reading to each sample that libsampler took, since a pid may run several programs. */
#define PROGRAM_LABEL "program"

/* Added likewise, where the process gave itself a title, and where it is one of a job's ranks. */
#define TITLE_LABEL "title"
#define RANK_LABEL "rank"

/* Added where a pid alone does not tell processes apart. See profile/identity.h. */
#define NAMESPACE_LABEL "pid_ns"

/* The path of the mapping of the kernel's functions begins so, and their names end so. */
#define KERNEL_PATH_PREFIX "[kernel"
#define KERNEL_SUFFIX "_[k]"

/* pprof's label for the negated samples of a base. */
#define BASE_LABEL "pprof::base"

/* The limit on the sum of a profile's values, without their signs. */
#define MAX_MAGNITUDE (1ULL << 61)

/* How naming a mapping's addresses went. */
enum symbol_status {
    SYMBOLS_NOT_TRIED,
    SYMBOLS_FOUND,
    SYMBOLS_STRIPPED,     /* the file is there, but some of its functions have no name */
    SYMBOLS_FILE_MISSING, /* or unreadable */
    SYMBOLS_MISMATCH,     /* the file has another build id, so names are withheld */
    SYMBOLS_GENERATED,    /* anonymous code that no JIT file names */
};

/* A module's code. One module in several processes is one mapping, at the first one's addresses;
 * a location lies at `address - start + offset` in the file. Mappings may overlap. A file that
 * lists no mapping gets one with an empty path, from 0 to UINT64_MAX. */
struct mapping {
    const char *path;
    const char *build_id; /* lower-case hex */
    const char *binary;   /* the file that the user gave for it, to try before `path` */
    uint64_t start, limit, offset;
    /* What can be checked of a file that has no build id: see format/fingerprint.h. 0 if unknown.
     */
    uint64_t fingerprint;
    bool spans_all_code; /* as libsampler records it; other profilers may list a part */
    bool is_main;        /* some process's program */
    /* Anonymous (JIT) code. Its addresses are those of `process`, which may be NO_ID. */
    bool is_generated;
    uint32_t process;

    enum symbol_status status;
    const char *remedy; /* for any status but SYMBOLS_FOUND: a sentence on what to do */
};

/* Reports tell functions apart by name, then by file, then by module. */
struct function {
    const char *name;        /* short, as shown; template instances differ in it */
    const char *system_name; /* the symbol, mangled */
    const char *file;        /* where it is defined */
    int64_t start_line;
    /* If identical functions were folded into this code: their whole names, sorted, for
     * profile/sharers.h to read. Otherwise NULL. */
    const char *sharers;
};

struct line {
    uint32_t function;
    int64_t number;   /* 0 if unknown */
    const char *file; /* nearly always the function's */
};

/* A caller's address lies inside its call instruction. Pseudo-frames have no mapping. */
struct location {
    uint64_t address;
    uint32_t mapping;
    /* The innermost inlined function first, the physical one last. None until it is symbolized. */
    uint32_t line_count;
    size_t first_line;
};

/* Holds `text`, or else (when that is "") `number` and `unit`. */
struct label {
    const char *key, *text, *unit;
    int64_t number;
};

struct sample {
    uint32_t stack;
    uint32_t labels;
    bool is_base; /* of the profile compared against; its values are not negated */
};

struct value_type {
    const char *type, *unit;
};

typedef ARRAY(struct value_type) value_types;

/* One profile that libsampler wrote, with its parts: see the facts in format/metadata.h. Unknown
 * numbers are -1. A process whose time and heap were both profiled has two of these. */
struct process {
    const char *run, *program, *end, *clock, *unwinder, *rate_limit, *timer_error;
    const char *no_kernel_stacks, *signal_error, *watcher_error, *growth_error, *folder_error;
    const char *disturbed, *boot, *job, *family;
    const char *executable;       /* the path of its program, with links followed */
    const char *title;            /* its samples' TITLE_LABEL */
    const char *path, *directory; /* of the file that it was read from */
    const char *parts_path;       /* not escaped, unlike the other facts, and not saved */
    const char *namespace_label;  /* its samples' NAMESPACE_LABEL */
    int64_t attached;             /* 1 if symprof sampled it from outside */
    /* These find its JIT files, and are not saved: its root and the folder of its jitdump as we
     * reach them, the pid that it knows, and whether it is older than its profile. */
    const char *root_folder, *dump_folder;
    int64_t inner_pid;
    bool began_earlier;
    int64_t root, pid, parent_pid, uid, frequency, delivered, filtered;
    int64_t cpu_ns, wall_ns, child_cpu_ns, monotonic_ns;
    int64_t pid_namespace, birth, unsaved_children;
    int64_t rank, ranks, window_ns;
    int64_t overrun_ns; /* how much of its time lies outside the window that was asked for */
    int64_t first_part, last_part, parts_read;
    int64_t stackless_ns; /* the sum of its samples under FRAME_IN_KERNEL */
    int64_t time_ns;      /* the start, from the Unix epoch */
    int64_t sampled_ns;   /* the sum of its samples, lost ones included */
    int64_t running;      /* WRITER_*, when its file was read */
    int64_t base;         /* 1 if it belongs to the profile compared against */
    int64_t run_number;   /* its samples' RUN_LABEL; see run_number_of */

    /* Only if it kept a timeline. Times are on the timeline's clock. */
    int64_t timeline_ns;      /* its start */
    int64_t origin_ns;        /* the start of its run, from which reports count */
    int64_t dropped_until_ns; /* if events, or heap levels, were dropped: the rest begin here */
    int64_t event_capacity;   /* the library's bound on them */
    /* Only if it was cut to a stretch: see profile/narrowing.h. */
    int64_t stretch_from_ns, stretch_to_ns, run_ns, untimed_ns;

    /* In a heap record only. */
    const char *heap_counts, *allocator, *allocator_error, *dump_reason;
    int64_t heap_interval, heap_fixed, heap_missed, peak_ns, dump;
    int64_t resident, resident_anonymous, resident_peak, profiler_memory;
    int64_t forked; /* 1 if it inherited blocks */
    /* Once those were compared with its relatives': the bytes in use that count under them. */
    int64_t shared_space;
};

/* Otherwise it is the record of a CPU or wall-clock profile. */
static inline bool is_heap_record(const struct process *process)
{
    return process->heap_interval > 0;
}

static inline bool keeps_timeline(const struct process *process)
{
    return process->timeline_ns >= 0;
}

/* Starts zeroed. */
struct profile {
    value_types types;
    ARRAY(struct mapping) mappings;
    ARRAY(struct function) functions;
    ARRAY(struct location) locations;
    ARRAY(struct line) lines;
    ARRAY(struct sample) samples;
    ARRAY(int64_t) values; /* types.count for each sample */
    ARRAY(struct process) processes;
    ARRAY(const char *) comments; /* other than facts */
    struct timeline timeline;

    /* These strings are NULL until a file gives them. */
    struct value_type period_type;
    const char *default_type, *doc_url, *drop_frames, *keep_frames;
    int64_t period, time_ns, duration_ns;
    int64_t written_ns;      /* the date of its first file, for formats that hold none; or 0 */
    int64_t base_written_ns; /* the date of the base's first file; or 0 */
    bool is_merged;          /* symprof wrote it, so it holds its whole run already */
    bool has_namespace_labels, has_titles;
    uint64_t magnitude;     /* the sum of all values, without their signs */
    uint32_t *counterparts; /* see profile/counterparts.h; or NULL */

    struct key_table stacks, label_sets;
    struct key_table mapping_index, function_index, location_index, sample_index, comment_index;
};

/* An empty profile that skips a timeline if `other` does. */
static inline struct profile empty_like(const struct profile *other)
{
    return (struct profile){.timeline.is_skipped = other->timeline.is_skipped};
}

void profile_release(struct profile *profile);

/* Each of these returns the id of an equal item if there is one. Strings must be interned, except
 * a mapping's, which may also be NULL. They invalidate pointers into the array that they add to. */
uint32_t profile_add_mapping(struct profile *profile, const struct mapping *mapping);
uint32_t profile_add_function(struct profile *profile, const struct function *function);
uint32_t profile_add_location(struct profile *profile, uint32_t mapping, uint64_t address,
                              const struct line *lines, size_t line_count);
/* The same for the base of a comparison. A symbol that ends in a position, as a JIT runtime's do,
 * may be another function's after an edit, and a line without an address another line. Such a
 * location stays apart from the other side's. */
uint32_t profile_add_base_location(struct profile *profile, uint32_t mapping, uint64_t address,
                                   const struct line *lines, size_t line_count);
/* A location that has only a name, which need not be interned. */
uint32_t profile_add_bare_frame(struct profile *profile, const char *name);
uint32_t profile_add_stack(struct profile *profile, const uint32_t *locations, size_t depth);

/* Replaces a location's lines. A NULL or empty file stands for the function's. */
void profile_set_lines(struct profile *profile, uint32_t location, const struct line *lines,
                       size_t count);

/* The labels' strings must be interned. Sorts them. */
uint32_t profile_add_labels(struct profile *profile, struct label *labels, size_t count);

/* Gives the label to every sample that has none with its key. Its strings need not be interned. */
void profile_label_all(struct profile *profile, struct label label);

/* Takes over `sets`. `ids` gives the new id of each old set. Samples that become equal are summed.
 */
void profile_replace_label_sets(struct profile *profile, struct key_table sets,
                                const uint32_t *ids);

/* Must follow any change to the samples' stacks or labels. */
void profile_sum_equal_samples(struct profile *profile);

/* Adds one value of each type to the sample. Fails if sums over the profile could overflow. */
bool profile_add_sample(struct profile *profile, struct sample sample, const int64_t *values,
                        struct error *error);

/* The id of the sample with this stack, these labels and this side; or NO_ID. */
uint32_t profile_find_sample(const struct profile *profile, struct sample sample);

void profile_remove_empty_samples(struct profile *profile);

/* Removes the records that are marked, with their heap levels. Their samples stay. */
void profile_remove_processes(struct profile *profile, const bool *is_gone);

/* NO_ID if the profile lacks it. */
uint32_t profile_find_type(const struct profile *profile, struct value_type type);
/* Takes over `types`. Samples keep their values, and get zeros for the types that are new. */
void profile_set_types(struct profile *profile, value_types types);
void profile_add_type(struct profile *profile, const char *type, const char *unit);
/* Holds a type's values in `unit` from now on, if both are counts and that one is finer. */
bool profile_refine_type(struct profile *profile, size_t type, const char *unit,
                         struct error *error);
/* samples/count and cpu/nanoseconds. */
void profile_add_cpu_types(struct profile *profile);
/* The index of the type that reports use unless told otherwise. */
size_t profile_default_type(const struct profile *profile);
/* Such as "samples/count, cpu/nanoseconds". */
const char *profile_type_names(const struct profile *profile);

void profile_add_comment(struct profile *profile, const char *comment);

/* Location ids, leaf first. */
const uint32_t *profile_stack(const struct profile *profile, uint32_t stack, size_t *depth);
/* Whether the stack is FRAME_IN_KERNEL alone. */
bool is_stackless_kernel_time(const struct profile *profile, uint32_t stack);
/* Whether it is one of the "[lost" frames alone. */
bool is_lost_time(const struct profile *profile, uint32_t stack);
const struct label *profile_labels(const struct profile *profile, uint32_t labels, size_t *count);
/* NULL if the set has no such key. */
const struct label *profile_find_label(const struct profile *profile, uint32_t labels,
                                       const char *key);
/* The name of the process or thread that a pid or tid in the set stands for; otherwise "". */
const char *profile_owner_of(const struct profile *profile, uint32_t labels, const char *key);
/* The label's text or number, as an interned string. */
const char *label_value(const struct label *label);

static inline const struct line *location_lines(const struct profile *profile,
                                                const struct location *location)
{
    return location->line_count ? &profile->lines.items[location->first_line] : NULL;
}

/* The name of a location's innermost function, or "". */
static inline const char *location_name(const struct profile *profile, uint32_t location)
{
    const struct line *lines = location_lines(profile, &profile->locations.items[location]);

    return lines ? profile->functions.items[lines->function].name : "";
}

static inline bool location_is_jit(const struct profile *profile, const struct location *location)
{
    return location->mapping != NO_ID && profile->mappings.items[location->mapping].is_generated;
}

static inline int64_t *sample_values(const struct profile *profile, size_t sample)
{
    return &profile->values.items[sample * profile->types.count];
}

#endif
