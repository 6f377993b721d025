#include "outside/records.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/sysmacros.h>
#include <time.h>

/* Which of the kernel's registers we ask for, and where each DWARF register then is among them. */
#if defined(__aarch64__)
#define REGISTER_MASK ((UINT64_C(1) << 33) - 1)
#define PLACE_OF(number) (number)
enum { PLACE_OF_PC = 32 };
#elif defined(__x86_64__)
#define REGISTER_MASK UINT64_C(0xff01ff)
#define PLACE_OF(number) \
    ((const uint8_t[]){0, 3, 2, 1, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15, 16, 8}[number])
enum { PLACE_OF_PC = 8 };
#else
#define REGISTER_MASK UINT64_C(0x1ff)
#define PLACE_OF(number) ((const uint8_t[]){0, 2, 3, 1, 7, 6, 4, 5, 8}[number])
enum { PLACE_OF_PC = 8 };
#endif

enum { WORD = sizeof(uint64_t), REGISTER_COUNT = __builtin_popcountll(REGISTER_MASK) };

/* The words of a sample's body. After the chain come the registers' ABI, the registers, the size of
 * the stack's copy, the copy, and how much of it is filled. Other records end in a time and an id.
 */
enum { AT_TASK, AT_TIME, AT_ID, AT_PERIOD, AT_CHAIN_LENGTH, AT_CHAIN };

void describe_records(struct perf_event_attr *attributes, size_t stack_copy)
{
    attributes->sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                              PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |
                              PERF_SAMPLE_STACK_USER;
    attributes->sample_regs_user = REGISTER_MASK;
    attributes->sample_stack_user = (uint32_t)(MIN(stack_copy, UINT16_MAX) / WORD * WORD);
    attributes->sample_id_all = attributes->use_clockid = 1;
    attributes->clockid = CLOCK_MONOTONIC;
}

static uint64_t word_at(struct ring_words ring, uint64_t at)
{
    return ring.words[at & (ring.count - 1)];
}

static struct perf_event_header header_at(struct ring_words ring, uint64_t at)
{
    struct perf_event_header header;

    memcpy(&header, &ring.words[at & (ring.count - 1)], sizeof(header));
    return header;
}

size_t words_of_record(struct ring_words ring, uint64_t at)
{
    return header_at(ring, at).size / WORD;
}

static uint64_t place_of_time(struct ring_words ring, uint64_t at)
{
    return header_at(ring, at).type == PERF_RECORD_SAMPLE ? at + 1 + AT_TIME
                                                          : at + words_of_record(ring, at) - 2;
}

int64_t time_of_record(struct ring_words ring, uint64_t at)
{
    return (int64_t)word_at(ring, place_of_time(ring, at));
}

void copy_record(struct ring_words ring, uint64_t at, struct perf_record *record)
{
    struct perf_event_header header = header_at(ring, at);
    uint64_t body = at + 1;

    *record = (struct perf_record){.time_ns = time_of_record(ring, at),
                                   .id = word_at(ring, place_of_time(ring, at) + 1),
                                   .type = header.type,
                                   .misc = header.misc,
                                   .words = header.size / WORD - 1};
    if (header.type == PERF_RECORD_SAMPLE) {
        uint64_t abi = AT_CHAIN + word_at(ring, body + AT_CHAIN_LENGTH);
        uint64_t stack = abi + 1 + (word_at(ring, body + abi) ? REGISTER_COUNT : 0) + 1;
        uint64_t room = word_at(ring, body + stack - 1) / WORD;
        uint64_t filled = room ? word_at(ring, body + stack + room) / WORD : 0;

        record->words = (uint32_t)MIN(stack + filled, record->words);
        record->is_full = room && filled == room;
    }

    size_t start = body & (ring.count - 1), before_end = MIN(record->words, ring.count - start);
    memcpy(record->body, ring.words + start, before_end * WORD);
    memcpy(record->body + before_end, ring.words, (record->words - before_end) * WORD);
}

struct mapped_range range_of_record(const struct perf_record *record, pid_t *pid)
{
    const struct {
        int32_t pid, tid;
        uint64_t start, size, offset;
        uint32_t major, minor;
        uint64_t inode, generation;
        uint32_t protection, flags;
        char path[];
    } *body = (const void *)record->body;

    *pid = body->pid;
    return (struct mapped_range){body->start,
                                 body->start + body->size,
                                 body->offset,
                                 makedev(body->major, body->minor),
                                 body->inode,
                                 body->path,
                                 body->protection & PROT_EXEC};
}

/* Marks such as PERF_CONTEXT_USER divide the chain. */
static struct call_chain part_of_chain(const uint64_t *body, uint64_t mark)
{
    const uint64_t *at = body + AT_CHAIN, *end = at + body[AT_CHAIN_LENGTH];
    size_t count = 0;

    while (at < end && *at++ != mark)
        continue;
    while (at + count < end && at[count] < (uint64_t)PERF_CONTEXT_MAX)
        count++;
    return (struct call_chain){at, count};
}

struct stack_sample sample_of_record(const struct perf_record *record)
{
    const uint64_t *body = record->body, *abi = body + AT_CHAIN + body[AT_CHAIN_LENGTH];
    const uint64_t *values = abi + 1, *stack = values + REGISTER_COUNT + 1;
    const struct name_body *task = (const void *)body;
    struct stack_sample sample = {
        .pid = task->pid,
        .tid = task->tid,
        .period = (int64_t)body[AT_PERIOD],
        .is_in_kernel = (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER,
        .has_registers = *abi != PERF_SAMPLE_REGS_ABI_NONE,
        .is_foreign = (*abi == PERF_SAMPLE_REGS_ABI_64) != (sizeof(uintptr_t) == WORD),
        .is_full = record->is_full,
        .kernel = part_of_chain(body, PERF_CONTEXT_KERNEL),
        .user = part_of_chain(body, PERF_CONTEXT_USER),
    };

    if (!sample.has_registers)
        return sample;
    sample.registers.pc = (uintptr_t)values[PLACE_OF_PC];
    for (unsigned number = 0; number < ARCH_REGISTERS; number++)
        register_set(&sample.registers, number, (uintptr_t)values[PLACE_OF(number)]);
    sample.stack = (const uintptr_t *)stack;
    sample.stack_size = (size_t)(body + record->words - stack) * WORD;
    return sample;
}
