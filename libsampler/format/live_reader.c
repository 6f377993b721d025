#include "format/live_reader.h"

#include "base/hash.h"
#include "base/text.h"
#include "format/metadata.h"

static const struct live_record *record_at(const struct live_reader *reader, size_t offset)
{
    return (const void *)(reader->image + offset);
}

static unsigned kind_of(const struct live_record *record)
{
    return __atomic_load_n(&record->kind, __ATOMIC_ACQUIRE);
}

/* A writer that has lost the race for this record may still be trying to set it. */
static size_t size_of(const struct live_record *record)
{
    return __atomic_load_n(&record->size, __ATOMIC_RELAXED);
}

static bool holds_text(const struct live_record *record, size_t offset)
{
    return record->length > 0 && offset + record->length <= size_of(record) &&
           ((const char *)record)[offset + record->length - 1] == '\0';
}

static bool has_links(const struct live_reader *reader)
{
    return reader->header.version >= 3;
}

static size_t frames_offset(const struct live_reader *reader)
{
    return has_links(reader) ? sizeof(struct live_frames) : sizeof(struct live_record);
}

static size_t values_offset(const struct live_reader *reader)
{
    return has_links(reader) ? sizeof(struct live_counter) : sizeof(struct live_v2_counter);
}

static const uint64_t *values_of(const struct live_reader *reader,
                                 const struct live_counter *counter)
{
    return (const void *)((const char *)counter + values_offset(reader));
}

/* Whether the record's content fits its size. */
static bool is_whole(const struct live_reader *reader, const struct live_record *record,
                     unsigned kind)
{
    const struct live_module *module = (const void *)record;

    if (reader->header.version == 1 && kind > LIVE_COUNTER)
        return false;
    switch (kind) {
    case LIVE_MODULE:
        return holds_text(record, offsetof(struct live_module, path)) &&
               module->id != LIVE_NO_MODULE && module->id < LIVE_MAX_MODULES &&
               module->build_id_size <= LIVE_MAX_BUILD_ID;
    case LIVE_CONTEXT:
        return holds_text(record, offsetof(struct live_context, text));
    case LIVE_FRAMES:
        return record->length > 0 &&
               frames_offset(reader) + record->length * sizeof(live_frame) <= size_of(record);
    case LIVE_COUNTER:
        return size_of(record) >=
               values_offset(reader) + reader->header.value_count * sizeof(uint64_t);
    case LIVE_NAME:
        return holds_text(record, offsetof(struct live_name, text));
    case LIVE_FACT:
        return holds_text(record, offsetof(struct live_fact, text));
    case LIVE_TIMELINE:
        return size_of(record) >= sizeof(struct live_timeline);
    case LIVE_EVENT_BLOCK:
        return sizeof *record + record->length * sizeof(struct live_event) <= size_of(record);
    case LIVE_HEAP:
        return reader->header.version < 4 || size_of(record) >= sizeof(struct live_heap);
    default:
        return true;
    }
}

static bool fits(const struct live_record *record, size_t room)
{
    return size_of(record) >= sizeof *record && size_of(record) % LIVE_ALIGNMENT == 0 &&
           size_of(record) <= room;
}

static void load_heap(struct live_reader *reader, const struct live_heap *heap)
{
    const uint64_t *from = (const void *)(&heap->record + 1);
    uint64_t *to = (void *)(&reader->heap.record + 1);

    for (size_t i = 0; i < (sizeof *heap - sizeof heap->record) / sizeof *to; i++)
        to[i] = __atomic_load_n(&from[i], __ATOMIC_RELAXED);
}

void live_reader_glance(struct live_reader *reader, const void *image, size_t size)
{
    *reader = (struct live_reader){.image = image};
    live_header_read(&reader->header, image, size);
    reader->end = reader->header.used < size ? reader->header.used : size;
}

const char *live_reader_open(struct live_reader *reader, const void *image, size_t size)
{
    const char *problem = live_header_read(&reader->header, image, size);

    if (problem)
        return problem;
    reader->image = image;
    reader->heap = (struct live_heap){.interval = 1};

    size_t used = __atomic_load_n(&((const struct live_header *)image)->used, __ATOMIC_ACQUIRE);
    if (used > size || reader->header.header_size > size)
        return LIVE_IS_CUT_SHORT;
    /* Beyond `used` the file may be a hole that a full tmpfs cannot even show. */
    for (reader->end = reader->header.header_size; reader->end < used;) {
        const struct live_record *record = record_at(reader, reader->end);

        if (used - reader->end < sizeof *record || !fits(record, used - reader->end) ||
            !is_whole(reader, record, kind_of(record)))
            return "the live file is damaged";
        if (kind_of(record) == LIVE_HEAP && live_is_of_heap(&reader->header) &&
            size_of(record) >= sizeof reader->heap)
            load_heap(reader, (const struct live_heap *)record);
        reader->end += size_of(record);
    }
    return NULL;
}

static const void *next_record(const struct live_reader *reader, size_t *position, unsigned kind)
{
    if (*position < reader->header.header_size)
        *position = reader->header.header_size;
    while (*position < reader->end) {
        const struct live_record *record = record_at(reader, *position);

        *position += size_of(record);
        if (kind_of(record) == kind && is_whole(reader, record, kind))
            return record;
    }
    return NULL;
}

const struct live_module *live_next_module(const struct live_reader *reader, size_t *position)
{
    return next_record(reader, position, LIVE_MODULE);
}

const struct live_counter *live_next_counter(const struct live_reader *reader, size_t *position)
{
    return next_record(reader, position, LIVE_COUNTER);
}

const struct live_fact *live_next_fact(const struct live_reader *reader, size_t *position)
{
    return next_record(reader, position, LIVE_FACT);
}

const struct live_event_block *live_next_event_block(const struct live_reader *reader,
                                                     size_t *position)
{
    return next_record(reader, position, LIVE_EVENT_BLOCK);
}

static const void *follow(const struct live_reader *reader, uint64_t offset, unsigned kind)
{
    if (offset < reader->header.header_size || offset % LIVE_ALIGNMENT != 0 ||
        offset > reader->end - sizeof(struct live_record))
        return NULL;

    const struct live_record *record = record_at(reader, (size_t)offset);
    return fits(record, reader->end - (size_t)offset) && kind_of(record) == kind &&
                   is_whole(reader, record, kind)
               ? record
               : NULL;
}

/* Fractions of an object are rounded up or down by the counter's `place`. So their sum has no bias,
 * and a later reading of the same counter agrees with this one. */
static void complete_heap_values(const struct live_reader *reader, size_t place, uint64_t *values)
{
    uint64_t fraction = hash_add(0, place) >> (64 - LIVE_OBJECT_FRACTION_BITS);

    values[LIVE_ALLOC_OBJECTS] =
        (values[LIVE_ALLOC_OBJECTS] + fraction) >> LIVE_OBJECT_FRACTION_BITS;
    values[LIVE_INUSE_OBJECTS] =
        (values[LIVE_INUSE_OBJECTS] + fraction) >> LIVE_OBJECT_FRACTION_BITS;
    if (values[LIVE_PEAK_NUMBER] < reader->heap.peak_number ||
        reader->heap.in_use_bytes > reader->heap.peak_bytes)
        values[LIVE_PEAK_SPACE] = values[LIVE_INUSE_SPACE];
}

/* Returns whether any that is shown is not 0. */
static bool load_values(const struct live_reader *reader, const uint64_t *values, size_t place,
                        struct live_sample *sample)
{
    uint64_t any = 0;

    for (size_t i = 0; i < LIVE_MAX_VALUES; i++)
        sample->values[i] =
            i < reader->header.value_count ? __atomic_load_n(&values[i], __ATOMIC_RELAXED) : 0;
    if (live_is_of_heap(&reader->header))
        complete_heap_values(reader, place, sample->values);
    for (size_t i = 0; i < live_shown_values(&reader->header); i++)
        any |= sample->values[i];
    return any != 0;
}

static bool add_frames(const struct live_reader *reader, const struct live_record *record,
                       struct live_sample *sample)
{
    if (!record || record->length > LIVE_MAX_DEPTH - sample->depth)
        return false;
    __builtin_memcpy(sample->frames + sample->depth, (const char *)record + frames_offset(reader),
                     record->length * sizeof(live_frame));
    sample->depth += record->length;
    return true;
}

static bool read_stack(const struct live_reader *reader, const struct live_counter *counter,
                       struct live_sample *sample)
{
    const struct live_frames *part;

    sample->depth = 0;
    if (!has_links(reader))
        return add_frames(
            reader, follow(reader, ((const struct live_v2_counter *)counter)->stack, LIVE_FRAMES),
            sample);
    sample->frames[sample->depth++] = counter->leaf;
    for (uint32_t offset = counter->link.callers; offset; offset = part->link.callers) {
        part = follow(reader, offset, LIVE_FRAMES);
        if (!add_frames(reader, (const struct live_record *)part, sample))
            return false;
    }
    return true;
}

static bool describe_counter(const struct live_reader *reader, const struct live_counter *counter,
                             struct live_sample *sample)
{
    const struct live_v2_counter *old = (const void *)counter;
    uint32_t context = has_links(reader) ? counter->context : old->context;
    uint32_t mode = has_links(reader) ? counter->mode : old->mode;

    sample->context = follow(reader, context, LIVE_CONTEXT);
    sample->tally = (uint32_t)((const char *)values_of(reader, counter) - reader->image);
    sample->heap_mode = 0;
    if (live_is_of_heap(&reader->header)) {
        sample->heap_mode = mode & (LIVE_HEAP_MAPPING | LIVE_HEAP_INHERITED);
        mode = LIVE_MODE_UNKNOWN;
    }
    sample->mode = mode > LIVE_MODE_BLOCKED ? LIVE_MODE_UNKNOWN : mode;
    return read_stack(reader, counter, sample) && (!context || sample->context) &&
           (mode <= LIVE_MODE_BLOCKED || reader->header.version > 1);
}

bool live_sample_at(const struct live_reader *reader, uint32_t offset, struct live_sample *sample)
{
    const struct live_counter *counter = follow(reader, offset, LIVE_COUNTER);

    if (!counter || !describe_counter(reader, counter, sample))
        return false;
    load_values(reader, values_of(reader, counter), offset, sample);
    return true;
}

int live_next_sample(const struct live_reader *reader, size_t *position, struct live_sample *sample)
{
    static const live_frame losses[LIVE_LOSSES] = {
        LIVE_PSEUDO | LIVE_STORE_FULL, LIVE_PSEUDO | LIVE_DISK_FULL, LIVE_PSEUDO | LIVE_NO_MEMORY};
    const struct live_counter *counter;

    sample->depth = 1;
    sample->context = NULL;
    sample->mode = LIVE_MODE_UNKNOWN;
    sample->heap_mode = 0;
    while (*position < LIVE_LOSSES) {
        sample->frames[0] = losses[*position];
        sample->tally = (uint32_t)(offsetof(struct live_header, lost) +
                                   *position * sizeof *reader->header.lost);
        if (load_values(reader, reader->header.lost[(*position)++], 0, sample))
            return 1;
    }
    do {
        counter = live_next_counter(reader, position);
        if (!counter)
            return 0;
    } while (!load_values(reader, values_of(reader, counter), *position, sample));
    return describe_counter(reader, counter, sample) ? 1 : -1;
}

const struct live_timeline *live_timeline_of(const struct live_reader *reader)
{
    return follow(reader, reader->header.timeline, LIVE_TIMELINE);
}

struct live_frame_name live_name_of(const struct live_reader *reader, live_frame frame)
{
    static const char *const pseudo_names[LIVE_PSEUDO_FRAMES] = {
        FRAME_STORE_FULL,     FRAME_DISK_FULL,        FRAME_NOT_SAMPLED, FRAME_OMITTED,
        FRAME_NO_UNWIND_DATA, FRAME_BAD_STACK,        FRAME_TOO_DEEP,    FRAME_NO_MEMORY,
        FRAME_IN_KERNEL,      FRAME_HIDDEN_REGISTERS,
    };

    if (frame - LIVE_PSEUDO < LIVE_PSEUDO_FRAMES)
        return (struct live_frame_name){pseudo_names[frame - LIVE_PSEUDO], "", 0};

    const struct live_name *name = follow(reader, frame ^ LIVE_NAMED, LIVE_NAME);
    if (!name)
        return (struct live_frame_name){0};

    size_t file_at = text_length(name->text) + 1;
    return (struct live_frame_name){
        name->text, file_at < name->record.length ? name->text + file_at : "", name->line};
}

bool live_sample_has_no_stack(const struct live_sample *sample)
{
    live_frame kind = sample->frames[0] - LIVE_PSEUDO;

    return kind <= LIVE_NOT_SAMPLED || kind == LIVE_NO_MEMORY || kind == LIVE_IN_KERNEL;
}
