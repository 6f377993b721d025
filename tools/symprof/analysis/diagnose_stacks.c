#include "analysis/diagnose_stacks.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/cut_stacks.h"
#include "analysis/diagnose_faults.h"
#include "analysis/figures.h"
#include "analysis/notes.h"
#include "analysis/sites.h"
#include "format/metadata.h"
#include "util/text.h"

enum { MAX_NOTES_OF_A_KIND = 3 };

enum kind { LOST, HIDDEN, UNWALKED, CUT, GAP, TOO_DEEP, NO_CALLERS, UNNAMED, KIND_COUNT };

/* Below these shares of the total, a finding is not worth the reader's attention. */
static const double least_share[KIND_COUNT] = {0.005, 0.005, 0.005, 0.005, 0.02, 0.005, 0.5, 0.01};

struct finding {
    enum kind kind;
    const char *frame; /* the pseudo-frame that shows it, or "" */
    uint32_t mapping;
    int64_t value;
    size_t last_sample;
};

struct examiner {
    const struct profile *profile;
    bool *is_sound; /* for each location: named, and no pseudo-frame */
    struct key_table index;
    ARRAY(struct finding) findings;
    size_t sample;
    int64_t value;
};

static void record(struct examiner *examiner, enum kind kind, const char *frame, uint32_t mapping)
{
    /* By path, since generated code has a mapping in each process. */
    uint64_t key[] = {kind, (uintptr_t)intern(frame),
                      (uintptr_t)module_path(examiner->profile, mapping)};
    uint32_t id = key_table_add(&examiner->index, key, sizeof(key), NULL);

    if (id >= examiner->findings.count)
        ARRAY_PUSH(examiner->findings, (struct finding){kind, frame, mapping, 0, SIZE_MAX});

    struct finding *finding = &examiner->findings.items[id];
    if (finding->last_sample != examiner->sample)
        finding->value += examiner->value;
    finding->last_sample = examiner->sample;
}

/* A few nameless callers, as in any stripped C library, do no harm; a whole module's do. */
static bool hides_a_name(const struct profile *profile, uint32_t id, bool is_leaf)
{
    const struct location *location = &profile->locations.items[id];

    if (location->mapping == NO_ID)
        return is_leaf && !location->line_count;

    enum symbol_status status = profile->mappings.items[location->mapping].status;
    if (!location->line_count)
        return is_leaf || (status != SYMBOLS_FOUND && status != SYMBOLS_STRIPPED);

    const char *name = location_name(profile, id);
    return is_leaf && status == SYMBOLS_STRIPPED && (!*name || strstr(name, "+0x"));
}

static void examine(struct examiner *examiner, const uint32_t *stack, size_t depth)
{
    const struct profile *profile = examiner->profile;

    if (depth == 1 && profile->locations.items[stack[0]].address)
        record(examiner, NO_CALLERS, "", NO_ID);
    for (size_t i = 0; i < depth; i++) {
        if (examiner->is_sound[stack[i]])
            continue;
        const char *name = location_name(profile, stack[i]);
        uint32_t inner = i ? profile->locations.items[stack[i - 1]].mapping : NO_ID;

        if (hides_a_name(profile, stack[i], i == 0))
            record(examiner, UNNAMED, "", profile->locations.items[stack[i]].mapping);
        if (starts_with(name, FRAME_LOST_PREFIX))
            record(examiner, LOST, name, NO_ID);
        else if (strcmp(name, FRAME_OMITTED) == 0 && i < INNER_FRAMES_KEPT)
            record(examiner, GAP, name, inner);
        else if (strcmp(name, FRAME_OMITTED) == 0 || strcmp(name, FRAME_TOO_DEEP) == 0)
            record(examiner, TOO_DEEP, name, NO_ID);
        else if (strcmp(name, FRAME_HIDDEN_REGISTERS) == 0)
            record(examiner, HIDDEN, name, NO_ID);
        else if (strcmp(name, FRAME_SHORT_COPY) == 0 || strcmp(name, FRAME_OTHER_WORD_SIZE) == 0)
            record(examiner, UNWALKED, name, NO_ID);
        else if (starts_with(name, FRAME_TRUNCATED_PREFIX))
            record(examiner, CUT, name, inner);
    }
}

static const char *module_phrase(const struct profile *profile, uint32_t mapping)
{
    const char *path = module_path(profile, mapping);

    if (strcmp(path, GENERATED_CODE_PATH) == 0)
        return "generated code";
    return *path ? base_name(path) : "unknown code";
}

static const char *explain_loss(const struct report *report, const struct totals *totals,
                                const struct finding *finding)
{
    const char *frame = finding->frame;
    const char *fault =
        fault_behind_loss(report, totals, (double)finding->value / (double)totals->value);

    if (strcmp(frame, FRAME_BUFFER_FULL) == 0)
        return "samples came faster than symprof could take them from the kernel. Lower "
               "--frequency or --stack-copy, or allow larger buffers with ulimit -l.";
    if (strcmp(frame, FRAME_THROTTLED) == 0)
        return "the kernel paused the sampling, which was faster than "
               "kernel.perf_event_max_sample_rate. Lower --frequency.";
    if (strcmp(frame, FRAME_STORE_FULL) == 0 && totals->is_from_outside)
        return "the recording reached its limit on distinct stacks. Record for a shorter time.";
    if (strcmp(frame, FRAME_NOT_SAMPLED) == 0 && totals->is_from_outside)
        return "threads ran or waited too briefly for a sample to meet them, or perf events were "
               "refused. For brief ones, raise --frequency.";
    if (strcmp(frame, FRAME_STORE_FULL) == 0)
        return report->measure.heap ? "the store of stacks was full. Raise CPUPROFILE_MAX_MB, or "
                                      "record with a wider --heap-sample."
                                    : "the store of stacks was full. Raise CPUPROFILE_MAX_MB.";
    if (strcmp(frame, FRAME_DISK_FULL) == 0)
        return "the disk was full. Free some space, or write the profile elsewhere.";
    if (strcmp(frame, FRAME_NO_MEMORY) == 0)
        return "the store of stacks could not grow without taking memory that the program may "
               "need. Raise the limit on address space (ulimit -v), or free some memory.";
    if (strcmp(frame, FRAME_NOT_SAMPLED) == 0 && fault)
        return intern_format("%s.", fault);
    if (strcmp(frame, FRAME_NOT_SAMPLED) == 0)
        return "threads had no timer, blocked its signal, or were not running at any tick of the "
               "kernel, which "
               "befalls brief ones and those on an overloaded machine. Run for longer, on idle "
               "cores.";
    return "the profiler could not keep them.";
}

static const char *explain_unnamed(const struct profile *profile, uint32_t id)
{
    if (id == NO_ID)
        return "at addresses that belong to no known module, such as a library that was unloaded.";

    const struct mapping *mapping = &profile->mappings.items[id];
    const char *name = module_phrase(profile, id), *remedy = mapping->remedy;

    if (mapping->is_generated)
        return intern_format("in or under generated code that has no names. %s", remedy);
    if (!*module_path(profile, id))
        return "in or under a program that the profile does not name. Give the binary: symprof "
               "BINARY PROFILE.";
    switch (mapping->status) {
    case SYMBOLS_FILE_MISSING:
        return intern_format("in or under %s, which was not found. %s", name, remedy);
    case SYMBOLS_MISMATCH:
        return intern_format("in or under %s, whose names are withheld: it has changed since the "
                             "recording. %s",
                             name, remedy);
    default:
        return intern_format("in functions of %s that have no symbols. %s", name, remedy);
    }
}

static void write_note(struct report *report, const struct totals *totals,
                       const struct finding *finding)
{
    const struct profile *profile = report->profile;
    const char *share = describe_share(report, finding->value, totals->value);

    switch (finding->kind) {
    case LOST:
        add_note(report, totals, "%s is under %s, its %s lost: %s", share, finding->frame,
                 report->measure.heap ? "stacks" : "samples",
                 explain_loss(report, totals, finding));
        break;
    case HIDDEN:
        add_note(report, totals,
                 "%s is under %s: threads were blocked, and the kernel did not show "
                 "where. Linux hides that once a process has changed its user: start the program "
                 "as that user, or have it call prctl(PR_SET_DUMPABLE, 1) after the change. gVisor "
                 "never shows it.",
                 share, finding->frame);
        break;
    case UNWALKED:
        add_note(report, totals, "%s is under %s, so its outer callers are missing: %s", share,
                 finding->frame,
                 strcmp(finding->frame, FRAME_SHORT_COPY) == 0
                     ? "from outside, the kernel copies at most 64 KiB of a stack, and less with "
                       "--stack-copy or a low ulimit -l. The library walks stacks of any size: "
                       "start the program, dynamically linked, with symprof record."
                     : "symprof walks only stacks of its own word size. Start the program with "
                       "symprof record --library, and a 32-bit build of the library.");
        break;
    case CUT:
        add_note(report, totals,
                 "%s has stacks that were cut in %s, so their callers are missing; see "
                 "%s. %s",
                 share, module_phrase(profile, finding->mapping), finding->frame,
                 explain_cut(profile, finding->mapping, finding->frame));
        break;
    case GAP:
        add_note(report, totals,
                 "%s has stacks in which callers of %s may be missing, where %s stands; "
                 "the frames on both sides of it are sure. %s",
                 share, module_phrase(profile, finding->mapping), finding->frame,
                 explain_cut(profile, finding->mapping, finding->frame));
        break;
    case TOO_DEEP:
        add_note(report, totals,
                 "%s has stacks too deep to keep whole, cut at %s. Flat costs are right, "
                 "but cumulative costs of the missing frames are too low.",
                 share, finding->frame);
        break;
    case NO_CALLERS:
        add_note(report, totals,
                 "%s has no callers, so a graph has few edges. The profiler probably "
                 "relied on "
                 "frame pointers that the code lacks: record with libsampler's default unwinder, "
                 "or build "
                 "with -fno-omit-frame-pointer. perf records callers only with -g.",
                 share);
        break;
    default:
        add_note(report, totals, "%s is %s", share, explain_unnamed(profile, finding->mapping));
    }
}

static int compare_findings(const void *left, const void *right, void *unused)
{
    const struct finding *a = left, *b = right;

    (void)unused;
    return a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(b->value, a->value);
}

static bool is_worth_a_note(const struct profile *profile, const struct finding *finding,
                            int64_t total)
{
    bool is_stale = finding->kind == UNNAMED && finding->mapping != NO_ID &&
                    profile->mappings.items[finding->mapping].status == SYMBOLS_MISMATCH;

    return is_stale || (double)finding->value >= least_share[finding->kind] * (double)total;
}

void diagnose_stacks(struct report *report, const struct totals *totals)
{
    const struct profile *profile = report->profile;
    struct examiner examiner = {.profile = profile};
    size_t written[KIND_COUNT] = {0};

    examiner.is_sound = xcalloc(profile->locations.count, sizeof(bool));
    for (uint32_t i = 0; i < profile->locations.count; i++)
        examiner.is_sound[i] =
            !hides_a_name(profile, i, true) && location_name(profile, i)[0] != '[';
    for (; examiner.sample < profile->samples.count; examiner.sample++) {
        const struct sample *sample = &profile->samples.items[examiner.sample];
        size_t depth;
        const uint32_t *stack = profile_stack(profile, sample->stack, &depth);

        examiner.value = llabs(sample_values(profile, examiner.sample)[report->type_index]);
        if (sample->is_base == totals->of_base && examiner.value)
            examine(&examiner, stack, depth);
    }
    ARRAY_SORT(examiner.findings, compare_findings, NULL);
    for (size_t i = 0; i < examiner.findings.count; i++) {
        const struct finding *finding = &examiner.findings.items[i];

        if (is_worth_a_note(profile, finding, totals->value) &&
            written[finding->kind]++ < MAX_NOTES_OF_A_KIND)
            write_note(report, totals, finding);
    }
    key_table_release(&examiner.index);
    free(examiner.findings.items);
    free(examiner.is_sound);
}
