#include "format/live_reader.h"

#include "format/live_pprof.h"

#include <string.h>

bool live_has_magic(const void *image, size_t size)
{
    return size >= strlen(LIVE_MAGIC) && memcmp(image, LIVE_MAGIC, strlen(LIVE_MAGIC)) == 0;
}

static const struct live_record *record_at(const struct live_reader *reader, size_t offset)
{
    return (const void *)((const char *)reader->header + offset);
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

/* Whether the record's content fits its size. */
static bool is_whole(const struct live_record *record, unsigned kind)
{
    const struct live_module *module = (const void *)record;

    switch (kind) {
    case LIVE_UNFINISHED:
        return true;
    case LIVE_MODULE:
        return holds_text(record, offsetof(struct live_module, path)) &&
               module->id != LIVE_NO_MODULE && module->id < LIVE_MAX_MODULES &&
               module->build_id_size <= LIVE_MAX_BUILD_ID;
    case LIVE_CONTEXT:
        return holds_text(record, offsetof(struct live_context, text));
    case LIVE_STACK:
        return record->length > 0 &&
               sizeof(struct live_stack) + record->length * sizeof(live_frame) <= size_of(record);
    case LIVE_COUNTER:
        return size_of(record) >= sizeof(struct live_counter);
    default:
        return false;
    }
}

static bool fits(const struct live_record *record, size_t room)
{
    return size_of(record) >= sizeof *record && size_of(record) % LIVE_ALIGNMENT == 0 &&
           size_of(record) <= room;
}

const char *live_reader_open(struct live_reader *reader, const void *image, size_t size)
{
    const char *cut = "the live file is cut short";

    reader->header = image;
    if (!live_has_magic(image, size))
        return "not a live file";
    if (size < sizeof *reader->header)
        return cut;
    if (reader->header->version != LIVE_VERSION)
        return "the live file is from a newer libsampler, or damaged";

    size_t used = __atomic_load_n(&reader->header->used, __ATOMIC_ACQUIRE);
    if (used > size)
        return cut;
    /* Beyond `used` the file may be a hole that a full tmpfs cannot even show. */
    for (reader->end = sizeof *reader->header; reader->end < used;) {
        const struct live_record *record = record_at(reader, reader->end);

        if (used - reader->end < sizeof *record || !fits(record, used - reader->end) ||
            !is_whole(record, kind_of(record)))
            return "the live file is damaged";
        reader->end += size_of(record);
    }
    return NULL;
}

struct live_header live_header_now(const struct live_reader *reader)
{
    typedef uint64_t __attribute__((may_alias, aligned(8))) word;
    struct live_header copy;

    for (size_t i = 0; i < sizeof copy / sizeof(word); i++)
        ((word *)&copy)[i] = __atomic_load_n((const word *)reader->header + i, __ATOMIC_RELAXED);
    return copy;
}

static const void *next_record(const struct live_reader *reader, size_t *position, unsigned kind)
{
    if (*position < sizeof *reader->header)
        *position = sizeof *reader->header;
    while (*position < reader->end) {
        const struct live_record *record = record_at(reader, *position);

        *position += size_of(record);
        if (kind_of(record) == kind && is_whole(record, kind))
            return record;
    }
    return NULL;
}

const struct live_module *live_next_module(const struct live_reader *reader, size_t *position)
{
    return next_record(reader, position, LIVE_MODULE);
}

static const void *follow(const struct live_reader *reader, size_t offset, unsigned kind)
{
    if (offset < sizeof *reader->header || offset % LIVE_ALIGNMENT != 0 ||
        offset > reader->end - sizeof(struct live_record))
        return NULL;

    const struct live_record *record = record_at(reader, offset);
    return fits(record, reader->end - offset) && kind_of(record) == kind && is_whole(record, kind)
               ? record
               : NULL;
}

static bool load_tally(struct live_tally *copy, const struct live_tally *tally)
{
    copy->nanoseconds = __atomic_load_n(&tally->nanoseconds, __ATOMIC_RELAXED);
    copy->count = __atomic_load_n(&tally->count, __ATOMIC_RELAXED);
    return copy->count || copy->nanoseconds;
}

int live_next_sample(const struct live_reader *reader, size_t *position, struct live_sample *sample)
{
    static const live_frame losses[LIVE_LOSSES] = {LIVE_PSEUDO | LIVE_STORE_FULL,
                                                   LIVE_PSEUDO | LIVE_DISK_FULL};
    const struct live_counter *counter;

    while (*position < LIVE_LOSSES) {
        size_t loss = (*position)++;

        *sample = (struct live_sample){.frames = &losses[loss], .depth = 1};
        if (load_tally(&sample->tally, &reader->header->lost[loss]))
            return 1;
    }
    do {
        counter = next_record(reader, position, LIVE_COUNTER);
        if (!counter)
            return 0;
    } while (!load_tally(&sample->tally, &counter->tally));

    const struct live_stack *stack = follow(reader, counter->stack, LIVE_STACK);
    sample->context = follow(reader, counter->context, LIVE_CONTEXT);
    if (!stack || (counter->context && !sample->context) || counter->mode > LIVE_MODE_BLOCKED)
        return -1;
    sample->frames = stack->frames;
    sample->depth = stack->record.length;
    sample->mode = counter->mode;
    return 1;
}

bool live_sample_is_lost(const struct live_sample *sample)
{
    return sample->frames[0] >= LIVE_PSEUDO &&
           sample->frames[0] <= (LIVE_PSEUDO | LIVE_NOT_SAMPLED);
}
