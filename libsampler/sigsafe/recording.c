#include "sigsafe/recording.h"

#include "format/metadata.h"
#include "format/text.h"
#include "sigsafe/code_copies.h"
#include "sigsafe/live_file.h"
#include "sigsafe/modules.h"
#include "sigsafe/sys.h"

#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

static int64_t child_cpu_ns(void)
{
    long usage[18] = {0}; /* struct rusage: it starts with seconds and microseconds, twice */

    SYS(SYS_getrusage, RUSAGE_CHILDREN, usage);
    return (usage[0] + usage[2]) * NS_PER_SECOND + (usage[1] + usage[3]) * INT64_C(1000);
}

void recording_begin(struct recording *recording)
{
    struct live_header *description = &recording->description;

    recording->serial++;
    recording->samples = 0;
    recording->charged_ns = 0;
    recording->state = STORE_UNOPENED;
    recording->threads_named = 0;
    recording->timer_errno = recording->live_errno = 0;
    recording->path[0] = recording->live_path[0] = '\0';
    for (size_t i = 0; i < BALANCE_POOLS; i++)
        recording->pools[i] = 0;
    recording->cpu_at_start = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    recording->child_cpu_at_start = child_cpu_ns();

    __builtin_memcpy(description->magic, LIVE_MAGIC, sizeof description->magic);
    description->version = LIVE_VERSION;
    description->used = sizeof *description;
    description->main_module = PROGRAM_MODULE;
    description->start_ns = (uint64_t)sys_clock_ns(CLOCK_REALTIME);
    description->monotonic_ns = (uint64_t)sys_clock_ns(CLOCK_MONOTONIC);
    description->pid = (uint32_t)sys_getpid();
    description->parent_pid = (uint32_t)SYS(SYS_getppid);
#ifdef SYS_geteuid32
    description->uid = (uint32_t)SYS(SYS_geteuid32);
#else
    description->uid = (uint32_t)SYS(SYS_geteuid);
#endif
}

void recording_refresh(struct recording *recording)
{
    if (recording->state != STORE_OPEN)
        return;

    struct live_header *header = recording->store.header;
    int64_t cpu_ns = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - recording->cpu_at_start;
    int64_t wall_ns = sys_clock_ns(CLOCK_MONOTONIC) - (int64_t)header->monotonic_ns;

    __atomic_store_n(&header->cpu_ns, cpu_ns, __ATOMIC_RELAXED);
    __atomic_store_n(&header->wall_ns, wall_ns, __ATOMIC_RELAXED);
    __atomic_store_n(&header->child_cpu_ns, child_cpu_ns() - recording->child_cpu_at_start,
                     __ATOMIC_RELAXED);
    header->rate_limit = (uint8_t)recording->rate_limit;
    header->rate_errno = (uint8_t)recording->rate_errno;
    header->timer_errno = (uint8_t)recording->timer_errno;
}

void recording_note_rate_limit(struct recording *recording, enum live_rate_limit limit, int error)
{
    if (recording->rate_limit != LIVE_RATE_UNLIMITED)
        return;
    recording->rate_errno = error;
    recording->rate_limit = (int)limit;
    recording_refresh(recording);
}

__attribute__((noinline)) static bool store_module(struct recording *recording,
                                                   struct module *module)
{
    const struct elf_image *image = &module->image;
    uintptr_t page_size = program_layout.page_size, slack = image->code_start % page_size;
    size_t length = text_length(module->path) + 1;
    struct live_module *record =
        (struct live_module *)store_allocate(&recording->store, sizeof *record + length);

    if (!record)
        return false;
    record->record.length = (uint16_t)length;
    record->start = image->code_start - slack;
    record->limit = ((uint64_t)image->code_end + page_size - 1) & ~(uint64_t)(page_size - 1);
    record->file_offset = image->file_offset - slack;
    record->id = module->id;
    record->build_id_size = (uint32_t)image->build_id_size;
    __builtin_memcpy(record->build_id, module->build_id, sizeof record->build_id);

    struct text path = text_in(record->path, length);
    text_add(&path, module->path);
    store_publish(&record->record, LIVE_MODULE);
    module->stored_in = recording->serial;
    return true;
}

int recording_finish_opening(struct recording *recording, int file_error)
{
    int error = 0;

    if (file_error || !recording->live_path[0]) {
        recording->live_errno = -file_error;
        recording->live_path[0] = '\0';
        error = live_memory_create(&recording->store, &recording->description, recording->capacity);
    }
    if (!error)
        store_module(recording, module_with_id(PROGRAM_MODULE));
    recording->state = error ? STORE_FAILED : STORE_OPEN;
    recording_refresh(recording);
    return error;
}

int recording_create_live_file(struct recording *recording)
{
    return live_file_create(&recording->store, recording->live_path, &recording->description,
                            recording->capacity);
}

static void name_descendant(struct recording *recording, unsigned attempt)
{
    struct text path = text_in(recording->path, sizeof recording->path);
    struct text live_path = text_in(recording->live_path, sizeof recording->live_path);

    text_add(&path, recording->base);
    text_add(&path, "_");
    text_add_number(&path, recording->description.pid, 10);
    if (attempt > 1) {
        text_add(&path, "_");
        text_add_number(&path, attempt, 10);
    }
    text_add(&live_path, recording->path);
    text_add(&live_path, LIVE_SUFFIX);
}

bool recording_open_as_descendant(struct recording *recording)
{
    enum { MAX_ATTEMPTS = 100000 };
    enum store_state expected = STORE_UNOPENED;
    int error = -EEXIST;

    if (!atomic_compare_exchange_strong(&recording->state, &expected, STORE_OPENING))
        return expected == STORE_OPEN;
    for (unsigned attempt = 1; error == -EEXIST && attempt <= MAX_ATTEMPTS; attempt++) {
        name_descendant(recording, attempt);
        if (SYS(SYS_faccessat, AT_FDCWD, recording->path, F_OK) != 0)
            error = recording_create_live_file(recording);
    }
    return recording_finish_opening(recording, error) == 0;
}

SAMPLE_PATH static bool store_modules_of(struct recording *recording, const live_frame *frames,
                                         size_t depth)
{
    unsigned previous = LIVE_NO_MODULE;

    for (size_t i = 0; i < depth; i++) {
        unsigned id = live_frame_module(frames[i]);

        if (id == previous || id == LIVE_NO_MODULE)
            continue;
        if (module_with_id(id)->stored_in != recording->serial &&
            !store_module(recording, module_with_id(id)))
            return false;
        previous = id;
    }
    return true;
}

SAMPLE_PATH struct live_tally *recording_tally(struct recording *recording, live_frame *frames,
                                               size_t depth, uint32_t context, enum live_mode mode)
{
    struct store *store = &recording->store;
    struct store_key key = store_key_of(LIVE_STACK, depth, frames, depth * sizeof *frames);
    uint32_t stack = store_find(store, &key);

    if (!stack) {
        if (code_copies_resolve(frames, depth))
            return recording_tally(recording, frames, depth, context, mode);
        store->header->sampled = 1;
        if (store_modules_of(recording, frames, depth))
            stack = store_intern(store, &key);
    }
    return store_tally(store, stack, context, mode);
}

void recording_add_unsampled(struct recording *recording, uint32_t context, int64_t nanoseconds)
{
    live_frame frame = LIVE_PSEUDO | LIVE_NOT_SAMPLED;

    recording->charged_ns += nanoseconds;
    if (recording_is_open(recording))
        tally_add(recording_tally(recording, &frame, 1, context, LIVE_MODE_UNKNOWN), 0,
                  (uint64_t)nanoseconds);
}
