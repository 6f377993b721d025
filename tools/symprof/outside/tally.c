#include "outside/tally.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/random.h>

#include "base/sys.h"
#include "base/text.h"
#include "format/live_writer.h"
#include "profile/facts.h"
#include "profile/timeline.h"
#include "symbols/file_search.h"
#include "util/numbers.h"
#include "util/printable.h"
#include "util/text.h"
#include "waits/labels.h"

/* These bound the memory of a recording that goes on for days. */
enum { MAX_SHOWN_THREADS = 4096, MAX_RECORDS = 16384, MAX_STACK_BYTES = 256 << 20 };

enum { BYTES_OF_SAMPLE = 128, MAX_KERNEL_FRAMES = 128, MAX_WAIT_LABELS = 16 };

/* Added to a file's own addresses, since a mapping that starts at 0 means that none is known. */
enum { MAPPING_BIAS = 1 << 20 };

struct record_sums {
    int64_t timed_count, timed_ns; /* of the samples that the timer took */
};

static void describe_run(struct process *facts, const struct outside_options *options)
{
    struct live_header own = {0};
    char boot[2 * sizeof(own.boot_id) + 1];
    uint64_t run = 0;

    if (getrandom(&run, sizeof(run), 0) < 0)
        run = (uint64_t)sys_clock_ns(CLOCK_REALTIME);
    live_identify_caller(&own);
    text_of_bytes(boot, own.boot_id, sizeof(own.boot_id));
    *facts = unknown_process();
    facts->run = intern_format("%" PRIx64, run);
    facts->boot = intern(boot);
    facts->pid_namespace = (int64_t)own.pid_namespace;
    facts->attached = 1;
    facts->unwinder = intern("cfi");
    facts->clock = intern(options->wall ? "wall" : "perf");
    facts->frequency = options->event ? -1 : options->frequency;
}

void tally_begin(struct tally *tally, const struct outside_options *options)
{
    struct profile *profile = &tally->profile;

    tally->options = options;
    describe_run(&tally->common_facts, options);
    tally->epoch_offset_ns = sys_clock_ns(CLOCK_REALTIME) - sys_clock_ns(CLOCK_MONOTONIC);
    profile_add_type(profile, "samples", "count");
    if (options->event)
        profile_add_type(profile, options->event->name, "count");
    else
        profile_add_type(profile, options->wall ? "wall" : "cpu", "nanoseconds");
    profile->period_type = profile->types.items[1];
    profile->period = options->event ? 1 : NS_PER_SECOND / options->frequency;
    profile->is_merged = true;
}

/* A file is one mapping wherever it is loaded, at addresses of its own. */
uint32_t tally_mapping(struct tally *tally, struct code_file *file)
{
    if (file->mapping != NO_ID)
        return file->mapping;

    struct mapping mapping = {.path = file->path, .start = MAPPING_BIAS, .limit = UINT32_MAX};
    if (file->elf) {
        struct extent code = elf_file_code_span(file->elf, &mapping.offset);
        uint64_t lead = code.start % SMALLEST_PAGE;

        mapping.start = MAPPING_BIAS + code.start - lead;
        mapping.limit = MAPPING_BIAS + code.end;
        mapping.offset -= lead;
        mapping.build_id = file->elf->build_id;
        mapping.fingerprint = *mapping.build_id ? 0 : elf_file_fingerprint(file->elf);
        mapping.binary = strcmp(file->path, VDSO_PATH) == 0 ? NULL : file->own_path;
        mapping.spans_all_code = true;
    }
    return file->mapping = profile_add_mapping(&tally->profile, &mapping);
}

static uint32_t find_record_to_share(const struct tally *tally, const char *program)
{
    uint32_t id = MAX_RECORDS - 1;

    while (id && tally->profile.processes.items[id].program != program)
        id--;
    return id ? id : MAX_RECORDS - 1;
}

struct process *tally_record_of(struct tally *tally, struct traced_process *process)
{
    struct profile *profile = &tally->profile;

    if (process->record == NO_ID && profile->processes.count == MAX_RECORDS)
        process->record = find_record_to_share(tally, process->facts.program);
    if (process->record == NO_ID) {
        struct process record = process->facts;

        process_inherit_facts(&record, &tally->common_facts);
        record.time_ns = record.monotonic_ns + tally->epoch_offset_ns;
        record.sampled_ns = 0;
        record.cpu_ns = tally->options->event ? -1 : 0;
        if (tally->options->timeline_events) {
            timeline_begin(&record, record.time_ns);
            record.event_capacity = (int64_t)tally->options->timeline_events;
        }
        if (!profile->time_ns || record.time_ns < profile->time_ns)
            profile->time_ns = record.time_ns;
        process->record = (uint32_t)profile->processes.count;
        ARRAY_PUSH(profile->processes, record);
        ARRAY_PUSH(tally->sums, (struct record_sums){0});
    }
    return &profile->processes.items[process->record];
}

static uint32_t location_of(struct tally *tally, struct traced_process *process, live_frame frame)
{
    struct profile *profile = &tally->profile;
    uint64_t address = (frame & LIVE_ADDRESS_MASK) - !!(frame & LIVE_RETURN_ADDRESS);

    if (frame & LIVE_PSEUDO)
        return profile_add_bare_frame(profile, pseudo_frame_name(frame));

    const struct region *region = space_region_at(&process->space, address);
    if (region && region->file) {
        uint32_t mapping = tally_mapping(tally, region->file);

        return profile_add_location(profile, mapping, address - region->bias + MAPPING_BIAS, NULL,
                                    0);
    }
    tally_record_of(tally, process);

    struct mapping generated = {.path = GENERATED_CODE_PATH,
                                .limit = UINT64_MAX,
                                .is_generated = true,
                                .process = process->record};
    return profile_add_location(profile, profile_add_mapping(profile, &generated), address, NULL,
                                0);
}

uint32_t tally_bare_stack(struct tally *tally, const char *pseudo_frame)
{
    uint32_t location = profile_add_bare_frame(&tally->profile, pseudo_frame);

    return profile_add_stack(&tally->profile, &location, 1);
}

static bool is_full(const struct tally *tally)
{
    return tally->stack_bytes + BYTES_OF_SAMPLE * tally->profile.samples.count > MAX_STACK_BYTES;
}

uint32_t tally_stack(struct tally *tally, struct traced_process *process,
                     const struct user_stack *user, struct call_chain kernel)
{
    struct profile *profile = &tally->profile;
    uint32_t locations[MAX_KERNEL_FRAMES + TRACE_CAPACITY + 1];
    size_t depth = 0, known = key_table_count(&profile->stacks);

    if (is_full(tally))
        return tally_bare_stack(tally, FRAME_STORE_FULL);
    for (; depth < MIN(kernel.count, MAX_KERNEL_FRAMES); depth++)
        locations[depth] =
            kernel_location(&tally->kernel, profile, kernel.addresses[depth] - (depth > 0));
    for (size_t i = 0; i < user->depth; i++)
        locations[depth++] = location_of(tally, process, user->frames[i]);
    if (user->cut || !user->depth)
        locations[depth++] =
            profile_add_bare_frame(profile, user->cut ? user->cut : FRAME_IN_KERNEL);

    uint32_t stack = profile_add_stack(profile, locations, depth);
    tally->stack_bytes += stack == known ? depth * sizeof(*locations) : 0;
    return stack;
}

static struct label text_label(const char *key, const char *text)
{
    return (struct label){intern(key), intern(text), intern(""), 0};
}

static struct label number_label(const char *key, int64_t number)
{
    return (struct label){intern(key), intern(""), intern(""), number};
}

/* Returns how many it has added. `thread` may be NULL. */
static size_t add_wait_labels(const struct charge *charge, const struct traced_thread *thread,
                              struct label *labels)
{
    const struct module_table *modules = space_code(&charge->process->space).modules;
    bool is_blocked = charge->wait && charge->wait->kind != WAITS_FOR_CPU;
    struct wait_labels texts;
    size_t count = 0;

    texts.length = 0;
    labels[count++] = text_label(LABEL_STATE, is_blocked ? STATE_BLOCKED : STATE_RUNNING);
    if (charge->wait)
        labels_add_wait(&texts, thread ? charge->wait : &(struct wait){.kind = charge->wait->kind},
                        modules);
    for (size_t i = 0; thread && i < thread->waiting.held_count; i++)
        if (thread->waiting.held[i].module <= modules->count)
            labels_add_held_lock(&texts, thread->waiting.held[i], modules);
    for (size_t at = 0; at < texts.length && count < MAX_WAIT_LABELS;) {
        const char *key = texts.text + at, *text = key + strlen(key) + 1;

        labels[count++] = text_label(key, text);
        at += strlen(key) + strlen(text) + 2;
    }
    return count;
}

static uint32_t labels_of(struct tally *tally, const struct charge *charge,
                          const struct process *record)
{
    struct label labels[5 + MAX_WAIT_LABELS];
    struct traced_thread *thread = is_full(tally) ? NULL : charge->thread;
    size_t count = 0;

    if (record->pid == charge->process->pid)
        labels[count++] = number_label(LABEL_PID, record->pid);
    if (*record->program)
        labels[count++] = text_label(PROGRAM_LABEL, record->program);
    if (thread && thread->tid_label == TID_UNDECIDED)
        thread->tid_label = tally->shown_threads++ < MAX_SHOWN_THREADS ? TID_SHOWN : TID_LEFT_OUT;
    if (thread && thread->tid_label == TID_SHOWN)
        labels[count++] = number_label(LABEL_TID, thread->tid);
    if (thread && *thread->name)
        labels[count++] = text_label(LABEL_THREAD, thread->name);
    if (charge->mode)
        labels[count++] = text_label(LABEL_MODE, charge->mode);
    if (tally->options->wall)
        count += add_wait_labels(charge, thread, labels + count);
    return profile_add_labels(&tally->profile, labels, count);
}

/* The newest events overwrite the oldest. A thread that stays blocked lengthens its last one. */
static void add_event(struct tally *tally, const struct charge *charge, uint32_t sample)
{
    struct timeline *timeline = &tally->profile.timeline;
    size_t capacity = tally->options->timeline_events;
    struct event event = {charge->end_ns + tally->epoch_offset_ns - charge->weight, charge->weight,
                          sample, charge->continues};
    size_t last = charge->thread->last_event;

    timeline->magnitude += (uint64_t)charge->weight;
    if (charge->continues && last && tally->events - last < capacity / 2 &&
        timeline->events.items[(last - 1) % capacity].sample == sample) {
        timeline->events.items[(last - 1) % capacity].weight_ns += charge->weight;
        return;
    }
    if (tally->events < capacity) {
        ARRAY_PUSH(timeline->events, event);
    } else {
        struct event *oldest = &timeline->events.items[tally->events % capacity];

        tally->dropped_until_ns = MAX(tally->dropped_until_ns, event_end(oldest));
        *oldest = event;
    }
    charge->thread->last_event = ++tally->events;
}

void tally_charge(struct tally *tally, const struct charge *charge)
{
    struct profile *profile = &tally->profile;
    struct process *record = tally_record_of(tally, charge->process);
    struct sample sample = {charge->stack, labels_of(tally, charge, record), false};
    struct record_sums *sums = &tally->sums.items[charge->process->record];
    struct error beyond_any_run;

    if (!profile_add_sample(profile, sample, (int64_t[]){charge->count, charge->weight},
                            &beyond_any_run))
        return;
    record->sampled_ns += charge->weight;
    if (is_stackless_kernel_time(profile, charge->stack))
        record->stackless_ns = MAX(record->stackless_ns, 0) + charge->weight;
    else if (charge->count)
        *sums = (struct record_sums){sums->timed_count + charge->count,
                                     sums->timed_ns + charge->weight};
    if (!charge->wait && !tally->options->event) {
        record->cpu_ns += charge->weight;
        charge->process->charged_ns += charge->weight;
    }
    if (tally->options->timeline_events && charge->thread)
        add_event(tally, charge, profile_find_sample(profile, sample));
}

void tally_update_record(struct tally *tally, struct traced_process *process, const char *end,
                         int64_t now_ns)
{
    if (process->record == NO_ID)
        return;

    struct profile *profile = &tally->profile;
    struct process *record = &profile->processes.items[process->record];
    record->end = intern(end);
    record->running = strcmp(end, END_OPEN) == 0 ? -1 : WRITER_ENDED;
    record->wall_ns = MAX(now_ns - record->monotonic_ns, record->wall_ns);
    record->dump_folder = process->facts.dump_folder;
    if (process->program) {
        uint32_t mapping = tally_mapping(tally, process->program);

        profile->mappings.items[mapping].is_main = true;
        record->executable = printable(process->program->path);
    }
}

void tally_complete(struct tally *tally)
{
    struct profile *profile = &tally->profile;

    for (size_t i = 0; i < profile->processes.count; i++) {
        struct process *record = &profile->processes.items[i];
        const struct record_sums *sums = &tally->sums.items[i];

        if (sums->timed_ns && !tally->options->event)
            record->delivered =
                saturating_round((double)sums->timed_count * 1e9 / (double)sums->timed_ns);
        if (record->timeline_ns < tally->dropped_until_ns && keeps_timeline(record))
            record->dropped_until_ns = tally->dropped_until_ns;
    }
    profile->duration_ns = profile_elapsed_ns(profile, false);
    timeline_settle(profile);
}

void tally_release(struct tally *tally)
{
    profile_release(&tally->profile);
    kernel_symbols_release(&tally->kernel);
    free(tally->sums.items);
}
