#include "store/room.h"

#include "base/address_space.h"
#include "base/descriptors.h"
#include "base/text.h"
#include "format/live_writer.h"
#include "format/metadata.h"
#include "store/timeline.h"

#include <errno.h>
#include <unistd.h>

/* Descendants come by the thousand, and most of them are brief. */
enum { FIRST_SIZE_OF_DESCENDANT = SMALLEST_PAGE, FIRST_SIZE = 128 * 1024 };

/* Carries a step's argument and result through run_with_private_descriptors. */
struct file_job {
    struct recording *recording;
    uint32_t size;
    void *memory;
    int error;
};

static uint32_t first_size(const struct recording *recording)
{
    return recording->description.flags & LIVE_FLAG_ROOT ? FIRST_SIZE : FIRST_SIZE_OF_DESCENDANT;
}

/* Each step stalls a sample, so the early ones are long. */
static uint32_t next_size(const struct recording *recording)
{
    uint32_t size = recording->store.capacity;

    size *= size < FIRST_SIZE ? 4 : 2;
    return size < recording->limits.bytes ? size : recording->limits.bytes;
}

static void advise(const struct recording *recording, void *memory, uint32_t size)
{
    if (!recording->is_read_by_children)
        SYS(SYS_madvise, memory, size, MADV_DONTFORK);
    SYS(SYS_madvise, memory, size, MADV_RANDOM); /* or a fault reads ahead through the hole */
}

/* Unmaps the memory on failure. */
static int adopt_memory(struct recording *recording, void *memory, uint32_t size, bool is_in_file)
{
    advise(recording, memory, size);
    store_init(&recording->store, memory, size);
    if (!store_reserve(&recording->store, sizeof(struct live_header))) {
        SYS(SYS_munmap, memory, size);
        return -ENOSPC;
    }
    address_space_take_anyway(size);
    recording->store.shortage = STORE_CAN_MAKE_ROOM;
    recording->is_in_file = is_in_file;
    recording->serial++;
    recording->threads_named = 0;
    for (size_t i = 0; i < MAX_MODULES / 32; i++)
        recording->stored_modules[i] = 0;
    timeline_begin(&recording->store, recording->limits.events);
    recording_store_module(recording, PROGRAM_MODULE);
    if (is_in_file && recording->file.target[0]) {
        char *suffix =
            recording->file.target + text_length(recording->file.target) - (sizeof LIVE_SUFFIX - 1);

        *suffix = '\0';
        recording_add_fact(recording, FACT_PARTS_PATH,
                           (const char *const[]){recording->file.target, NULL});
        *suffix = LIVE_SUFFIX[0];
    }
    recording_update_header(recording);
    recording->state = RECORDING_WITH_STORE;
    return 0;
}

static int adopt_file(const struct file_job *job)
{
    struct recording *recording = job->recording;
    int error =
        job->error ? job->error : adopt_memory(recording, job->memory, recording->file.size, true);

    if (error)
        live_file_remove(&recording->file);
    return error;
}

static int use_memory(struct recording *recording, int file_error)
{
    void *memory = NULL;
    int error = sys_map_memory(&memory, FIRST_SIZE_OF_DESCENDANT);

    recording->file_errno = -file_error;
    if (!error) {
        *(struct live_header *)memory = recording->description;
        error = adopt_memory(recording, memory, FIRST_SIZE_OF_DESCENDANT, false);
    }
    if (error)
        recording->state = RECORDING_OUT_OF_MEMORY;
    return error;
}

static void name_live_file(struct recording *recording)
{
    struct live_file *file = &recording->file;
    struct text name = text_copy(file->name, sizeof file->name, recording->path);
    struct text target = text_in(file->target, sizeof file->target);

    text_add(&name, LIVE_SUFFIX);
    if (!recording->limits.folder)
        return;
    text_add(&target, recording->limits.folder);
    text_add(&target, "/" LIVE_TARGET_PREFIX);
    text_add_number(&target, recording->description.pid, 10);
    text_add(&target, "-");
    text_add_number(&target, recording->description.start_ns, 16);
    text_add(&target, LIVE_SUFFIX);
}

static void create_file(void *argument)
{
    struct file_job *job = argument;

    job->error = live_file_create(&job->recording->file, &job->recording->description, job->size,
                                  &job->memory);
}

static void create_first_file(void *argument)
{
    struct file_job *job = argument;

    live_identify_caller(&job->recording->description);
    name_live_file(job->recording);
    create_file(job);
}

static void create_file_of_descendant(void *argument)
{
    enum { MAX_ATTEMPTS = 100000 };
    struct file_job *job = argument;
    struct recording *recording = job->recording;

    live_identify_caller(&recording->description);
    job->error = -EEXIST;
    for (unsigned attempt = 1; job->error == -EEXIST && attempt <= MAX_ATTEMPTS; attempt++) {
        recording_name_by_pid(recording, attempt);
        name_live_file(recording);
        if (SYS(SYS_faccessat, AT_FDCWD, recording->path, F_OK) != 0)
            create_file(job);
    }
}

static int run_file_job(struct recording *recording, void (*create)(void *))
{
    struct file_job job = {.recording = recording, .size = first_size(recording)};

    run_with_private_descriptors(create, &job);
    return adopt_file(&job);
}

int recording_create_live_file(struct recording *recording)
{
    gate_shut(&recording->users, WAITING_IF_NEED_BE);

    int error = run_file_job(recording, create_first_file);
    gate_reopen(&recording->users);
    return error;
}

int recording_use_memory(struct recording *recording, int file_error)
{
    gate_shut(&recording->users, WAITING_IF_NEED_BE);

    int error = use_memory(recording, file_error);
    gate_reopen(&recording->users);
    return error;
}

/* A root's store is made at its start, by whoever names it. */
static void ensure_store(struct recording *recording)
{
    if (recording->state != RECORDING_WITHOUT_STORE ||
        (recording->description.flags & LIVE_FLAG_ROOT))
        return;

    int error = run_file_job(recording, create_file_of_descendant);
    if (error)
        use_memory(recording, error);
}

void recording_ensure_store(struct recording *recording, enum patience patience)
{
    if (recording->state == RECORDING_WITHOUT_STORE && gate_shut(&recording->users, patience)) {
        ensure_store(recording);
        gate_reopen(&recording->users);
    }
}

static void resize_in_job(void *argument)
{
    struct file_job *job = argument;

    job->error = live_file_resize(&job->recording->file, job->size);
}

static int resize_file(struct recording *recording, uint32_t size)
{
    struct file_job job = {.recording = recording, .size = size, .error = -EPERM};

    if (!recording_is_newly_sandboxed(recording))
        run_with_private_descriptors(resize_in_job, &job);
    return job.error;
}

/* The file keeps what it has, and its header says why no more is added. */
static int move_to_memory(struct recording *recording, uint32_t size, int file_error)
{
    struct store *store = &recording->store;
    void *memory = NULL, *file_memory = store->header;
    int error = sys_map_memory(&memory, size);

    if (error)
        return error;
    advise(recording, memory, size);
    __builtin_memcpy(memory, file_memory, store->header->used);
    store->header->growth_errno = (uint8_t)-file_error;
    if (store->capacity > SMALLEST_PAGE)
        sys_remap(&file_memory, store->capacity, SMALLEST_PAGE);
    recording->abandoned_header = file_memory;
    recording->is_in_file = false;
    recording->file_errno = -file_error;
    store->header = memory;
    return 0;
}

static bool grow(struct recording *recording)
{
    struct store *store = &recording->store;
    uint32_t size = next_size(recording);

    if (!address_space_take(size - store->capacity, SHARE_FOR_STORES))
        return false;

    int error =
        recording->is_in_file && size > recording->file.size ? resize_file(recording, size) : 0;
    void *memory = store->header;
    if (error)
        error = move_to_memory(recording, size, error);
    else if (!(error = sys_remap(&memory, store->capacity, size)))
        store->header = memory;
    if (error)
        address_space_return(size - store->capacity);
    else
        store->capacity = size;
    return !error;
}

void recording_drop_full_store(struct full_store full)
{
    SYS(SYS_munmap, full.header, full.size);
    address_space_return(full.size);
}

static void unmap_store(struct recording *recording)
{
    recording_drop_full_store(
        (struct full_store){recording->store.header, recording->store.capacity});
}

/* Unmaps the full store, unless `kept` is to have it. */
static bool move_on(struct recording *recording, struct full_store *kept)
{
    struct store *store = &recording->store;

    if (!recording->is_in_file || recording->limits.stores < 2 ||
        recording_is_newly_sandboxed(recording) ||
        live_file_set_aside(&recording->file, recording->description.part,
                            recording->limits.stores - 1) != 0)
        return false;
    recording_update_header(recording);
    store->header->end = LIVE_END_MOVED_ON;
    if (kept)
        *kept = (struct full_store){store->header, store->capacity};
    else
        unmap_store(recording);
    recording->description.part++;
    recording_start_clocks(recording);

    int error = run_file_job(recording, create_file);
    if (error)
        use_memory(recording, error);
    return true;
}

static void make_room(struct recording *recording)
{
    struct store *store = &recording->store;

    if (store->capacity < recording->limits.bytes) {
        if (!grow(recording))
            store->shortage = LIVE_LOSS_NO_MEMORY;
    } else if (recording->is_carried_over || !move_on(recording, NULL)) {
        store->shortage = LIVE_LOSS_STORE_FULL;
    }
}

RARE_PATH bool recording_make_room(struct recording *recording, enum patience patience)
{
    enum recording_state state = recording->state;

    if ((state != RECORDING_WITH_STORE && state != RECORDING_WITHOUT_STORE) ||
        !gate_shut(&recording->users, patience))
        return false;
    ensure_store(recording);
    /* Of all who found no room, only the first to come here makes some. */
    if (atomic_exchange(&recording->needs_room, false) &&
        recording->state == RECORDING_WITH_STORE &&
        recording->store.shortage == STORE_CAN_MAKE_ROOM)
        make_room(recording);
    state = recording->state;
    gate_reopen(&recording->users);
    return state == RECORDING_WITH_STORE;
}

bool recording_move_on(struct recording *recording, struct full_store *full)
{
    gate_shut(&recording->users, WAITING_IF_NEED_BE);

    bool has_moved = recording->state == RECORDING_WITH_STORE && move_on(recording, full);
    gate_reopen(&recording->users);
    return has_moved;
}

void recording_secure_file(struct recording *recording)
{
    if (recording->state == RECORDING_ENDED)
        return;
    gate_shut(&recording->users, WAITING_IF_NEED_BE);
    ensure_store(recording);
    recording->may_have_lost_folder = true;
    if (recording->state == RECORDING_WITH_STORE && recording->is_in_file &&
        recording->file.size < recording->limits.bytes)
        resize_file(recording, recording->limits.bytes);
    gate_reopen(&recording->users);
}

void recording_replace_store(struct recording *recording)
{
    gate_shut(&recording->users, WAITING_IF_NEED_BE);
    if (recording->state == RECORDING_WITH_STORE) {
        unmap_store(recording);
        recording->state = RECORDING_WITHOUT_STORE;
    }
    gate_reopen(&recording->users);
}

static void trim_file(struct recording *recording)
{
    struct store *store = &recording->store;
    uint32_t size = (store->header->used + SMALLEST_PAGE - 1) / SMALLEST_PAGE * SMALLEST_PAGE;
    void *memory = store->header;

    if (recording->file.size <= 2 * size || resize_file(recording, size) != 0)
        return;
    sys_remap(&memory, store->capacity, size);
    address_space_return(store->capacity - size);
    store->capacity = size;
    store->reserved = store->reserved < size ? store->reserved : size;
}

void recording_mark_end(struct recording *recording, enum live_end end)
{
    if (recording->state != RECORDING_WITH_STORE)
        return;
    gate_shut(&recording->users, WAITING_IF_NEED_BE);
    if (recording->state == RECORDING_WITH_STORE) {
        recording_update_header(recording);
        recording->store.header->end = (uint8_t)end;
        if (recording->is_in_file && end != LIVE_END_OPEN)
            trim_file(recording);
    }
    gate_reopen(&recording->users);
}
