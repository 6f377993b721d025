#include "store/recording.h"

#include "base/address_space.h"
#include "base/error_text.h"
#include "base/hash.h"
#include "base/process.h"
#include "base/text.h"
#include "format/live_header.h"
#include "format/metadata.h"
#include "modules/code_copies.h"
#include "modules/own_modules.h"
#include "store/process_facts.h"
#include "store/stacks.h"

#include <errno.h>
#include <unistd.h>

void recording_start_clocks(struct recording *recording)
{
    recording->cpu_at_start = process_cpu_ns();
    recording->child_cpu_at_start = process_children_cpu_ns();
    recording->description.start_ns = (uint64_t)sys_clock_ns(CLOCK_REALTIME);
    recording->description.monotonic_ns = (uint64_t)sys_clock_ns(CLOCK_MONOTONIC);
}

void recording_begin(struct recording *recording)
{
    struct live_header *description = &recording->description;
    struct recording_troubles *troubles = &recording->troubles;

    gate_shut(&recording->users, WAITING_IF_NEED_BE);
    troubles->rate_limit = troubles->rate_errno = troubles->timer_errno = 0;
    troubles->watcher_errno = 0;
    troubles->conditions = troubles->unsaved_children = 0;
    recording->had_seccomp_filter = has_seccomp_filter();
    recording->may_have_lost_folder = recording->needs_room = recording->is_pinned = false;
    recording->file_errno = 0;
    recording->file.exists = false;
    recording->path[0] = '\0';

    live_header_begin(description);
    description->main_module = PROGRAM_MODULE;
    description->part = 1;
    description->pid = (uint32_t)sys_getpid();
    description->parent_pid = (uint32_t)SYS(SYS_getppid);
    description->uid = sys_geteuid();
    recording_start_clocks(recording);
    recording->state = RECORDING_WITHOUT_STORE;
    gate_reopen(&recording->users);
}

void add_pid_suffix(struct text *path, uint32_t pid, unsigned attempt)
{
    text_add(path, "_");
    text_add_number(path, pid, 10);
    if (attempt > 1) {
        text_add(path, "_");
        text_add_number(path, attempt, 10);
    }
}

void recording_name_by_pid(struct recording *recording, unsigned attempt)
{
    struct text path = text_copy(recording->path, sizeof recording->path, recording->base);

    add_pid_suffix(&path, recording->description.pid, attempt);
}

static void forget_store(struct recording *recording)
{
    if (recording->state == RECORDING_WITH_STORE)
        address_space_return(recording->store.capacity);
    recording->abandoned_header = NULL;
    recording->state = RECORDING_ENDED;
}

void recording_end(struct recording *recording)
{
    gate_shut(&recording->users, WAITING_IF_NEED_BE);
    if (recording->state == RECORDING_WITH_STORE && !recording->is_pinned)
        SYS(SYS_munmap, recording->store.header, recording->store.capacity);
    if (recording->abandoned_header)
        SYS(SYS_munmap, recording->abandoned_header, SMALLEST_PAGE);
    forget_store(recording);
    gate_reopen(&recording->users);
}

void recording_forget(struct recording *recording)
{
    recording->users = 0;
    forget_store(recording);
}

#define PUBLISH(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELAXED)

static void put_own_times(const struct recording *recording, struct live_header *header)
{
    PUBLISH(header->cpu_ns, process_cpu_ns() - recording->cpu_at_start);
    PUBLISH(header->wall_ns, sys_clock_ns(CLOCK_MONOTONIC) - (int64_t)header->monotonic_ns);
}

static void put_times(const struct recording *recording, struct live_header *header)
{
    put_own_times(recording, header);
    PUBLISH(header->child_cpu_ns, process_children_cpu_ns() - recording->child_cpu_at_start);
}

RARE_PATH static void describe_process(struct recording *recording)
{
    recording->title_hash = recording->titles = 0;
    for (enum process_fact fact = 0; fact < PROCESS_FACTS; fact++) {
        const char *value = process_fact_value(fact);
        bool is_in_header =
            fact == PROCESS_PROGRAM && text_starts_with(recording->description.program, value);

        if (*value && !is_in_header)
            recording_add_fact(recording, process_fact_key(fact),
                               (const char *const[]){value, NULL});
    }
}

/* A title may change with every request, so after the first few ever longer gaps are left. */
RARE_PATH static void note_title(struct recording *recording, const struct live_header *header)
{
    enum { PROMPT_TITLES = 32, GAP_DIVISOR = 16 };
    uint64_t now_ns = __atomic_load_n(
        header->clock == LIVE_CLOCK_WALL ? &header->wall_ns : &header->cpu_ns, __ATOMIC_RELAXED);
    uint32_t now_ms = (uint32_t)(now_ns / 1000000);
    char title[PROCESS_TEXT_SIZE], number[24];
    struct text text = text_in(title, sizeof title), digits = text_in(number, sizeof number);

    process_title_add(&text);

    uint32_t hash = text.length ? (uint32_t)(hash_add_bytes(0, title, text.length) >> 32) | 1 : 0;
    if (hash == recording->title_hash || (recording->titles >= PROMPT_TITLES &&
                                          now_ms - recording->title_ms <= now_ms / GAP_DIVISOR))
        return;
    text_add_number(&digits, now_ns, 10);
    if (!recording_add_fact(recording, FACT_RETITLED,
                            (const char *const[]){number, " ", title, NULL}))
        return;
    recording->title_hash = hash;
    recording->title_ms = now_ms;
    recording->titles++;
}

void recording_update_header(struct recording *recording)
{
    const struct recording_troubles *troubles = &recording->troubles;
    struct live_header *header = recording->store.header;
    int without_memory = LIVE_LOSS_NO_MEMORY;

    put_times(recording, header);
    if (recording->abandoned_header)
        put_times(recording, recording->abandoned_header);
    PUBLISH(header->rate_limit, (uint8_t)troubles->rate_limit);
    PUBLISH(header->rate_errno, (uint8_t)troubles->rate_errno);
    PUBLISH(header->timer_errno, (uint8_t)troubles->timer_errno);
    PUBLISH(header->watcher_errno, (uint8_t)troubles->watcher_errno);
    PUBLISH(header->conditions, (uint32_t)troubles->conditions);
    PUBLISH(header->unsaved_children, (uint32_t)troubles->unsaved_children);
    if (atomic_exchange(&recording->described_serial, recording->serial) != recording->serial)
        describe_process(recording);
    note_title(recording, header);
    /* The host may have freed some since. */
    atomic_compare_exchange_strong(&recording->store.shortage, &without_memory,
                                   STORE_CAN_MAKE_ROOM);
}

void recording_refresh(struct recording *recording)
{
    if (recording_enter(recording, WITHOUT_WAITING)) {
        recording_update_header(recording);
        recording_leave(recording);
    }
}

RARE_PATH void recording_refresh_times(struct recording *recording)
{
    if (recording_enter(recording, WITHOUT_WAITING)) {
        put_own_times(recording, recording->store.header);
        note_title(recording, recording->store.header);
        recording_leave(recording);
    }
}

void recording_note_rate_limit(struct recording *recording, enum live_rate_limit limit, int error)
{
    if (recording->troubles.rate_limit != LIVE_RATE_UNLIMITED)
        return;
    recording->troubles.rate_errno = error;
    recording->troubles.rate_limit = (int)limit;
    recording_refresh(recording);
}

void recording_note_condition(struct recording *recording, enum live_condition condition)
{
    if (!(atomic_fetch_or(&recording->troubles.conditions, condition) & condition))
        recording_refresh(recording);
}

bool recording_add_fact(struct recording *recording, const char *key, const char *const *parts)
{
    _Alignas(LIVE_ALIGNMENT) char buffer[1024] = {0};
    struct text fact = text_copy(buffer, sizeof buffer, key);

    text_add(&fact, "=");
    for (; *parts; parts++)
        text_add(&fact, *parts);

    struct store_key stored = store_key_of(LIVE_FACT, fact.length + 1, buffer, fact.length + 1);
    return store_intern(&recording->store, &stored);
}

static int check_access(const char *folder)
{
    enum { FACCESSAT2 = 439 };
    long error = -ENOSYS;

    /* The older call asks on behalf of the real user. */
    if ((uint32_t)SYS(SYS_ID_CALL(getuid)) != sys_geteuid())
        error = SYS(FACCESSAT2, AT_FDCWD, folder, W_OK | X_OK, AT_EACCESS);
    if (error == -ENOSYS || error == -EPERM)
        error = SYS(SYS_faccessat, AT_FDCWD, folder, W_OK | X_OK);
    return (int)error;
}

RARE_PATH static bool has_folder(struct recording *recording)
{
    char folder[PATH_MAX];
    const char *slash = text_find_last(text_copy(folder, PATH_MAX, recording->base).data, '/');

    folder[slash > folder ? slash - folder : 1] = '\0';

    int error = check_access(folder);
    if (error)
        recording_add_fact(recording, FACT_FOLDER_ERROR,
                           (const char *const[]){folder, ": ", error_text(-error), NULL});
    return !error;
}

bool recording_check_folder(struct recording *recording)
{
    if (!recording_enter(recording, WAITING_IF_NEED_BE))
        return true;

    bool is_in_doubt = recording->may_have_lost_folder || recording->file_errno ||
                       sys_geteuid() != recording->description.uid;
    bool is_fine = !is_in_doubt || recording_is_newly_sandboxed(recording) || has_folder(recording);
    recording_leave(recording);
    return is_fine;
}

static ALWAYS_INLINE _Atomic uint32_t *stored_word(struct recording *recording, unsigned id)
{
    return &recording->stored_modules[id / 32];
}

__attribute__((noinline)) bool recording_store_module(struct recording *recording, unsigned id)
{
    const struct module *module = module_with_id(&own_modules, id);
    const struct elf_image *image = &module->image;
    uintptr_t page_size = program_layout()->page_size, slack = image->code_start % page_size;
    size_t length = text_length(module->path) + 1;
    struct live_module *record =
        (struct live_module *)store_allocate(&recording->store, sizeof *record + length);

    if (!record)
        return false;
    record->record.length = (uint16_t)length;
    record->start = image->code_start - slack;
    record->limit = ((uint64_t)image->code_end + page_size - 1) & ~(uint64_t)(page_size - 1);
    record->file_offset = image->file_offset - slack;
    record->id = id;
    record->build_id_size = (uint32_t)image->build_id_size;
    __builtin_memcpy(record->build_id, module->build_id, sizeof record->build_id);
    if (!image->build_id_size)
        record->fingerprint = module->fingerprint;
    text_copy(record->path, length, module->path);
    store_publish(&record->record, LIVE_MODULE);
    *stored_word(recording, id) |= UINT32_C(1) << id % 32;
    return true;
}

static ALWAYS_INLINE bool has_generated_code(const live_frame *frames, size_t depth)
{
    bool has_any = false;

    for (size_t i = 0; i < depth; i++)
        has_any |= live_frame_module(frames[i]) == LIVE_NO_MODULE;
    return has_any;
}

SAMPLE_PATH static bool store_modules_of(struct recording *recording, const live_frame *frames,
                                         size_t depth)
{
    for (size_t i = 0; i < depth; i++) {
        unsigned id = live_frame_module(frames[i]);

        if (id != LIVE_NO_MODULE && !(*stored_word(recording, id) >> id % 32 & 1) &&
            !recording_store_module(recording, id))
            return false;
    }
    return true;
}

void recording_mention_module(struct recording *recording, unsigned id)
{
    live_frame in_module = (live_frame)id << LIVE_MODULE_SHIFT;

    if (id != LIVE_NO_MODULE && recording_enter(recording, WAITING_IF_NEED_BE)) {
        store_modules_of(recording, &in_module, 1);
        recording_leave(recording);
    }
}

SAMPLE_PATH uint32_t recording_tally(struct recording *recording, live_frame *frames, size_t depth,
                                     uint32_t context, uint32_t mode)
{
    struct store *store = &recording->store;
    struct stack_key key;

    stack_key_init(&key, frames, depth, context, mode);

    uint32_t tally = stack_find(store, &key);
    if (tally)
        return tally;
    if (has_generated_code(frames, depth) && code_copies_resolve(frames, depth))
        return recording_tally(recording, frames, depth, context, mode);
    PUBLISH(store->header->sampled, 1);
    if (store_modules_of(recording, frames, depth))
        tally = stack_add(store, &key);
    return tally ? tally : store_loss_tally(store);
}
