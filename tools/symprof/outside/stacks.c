#include "outside/stacks.h"

#include <string.h>
#include <sys/param.h>

#include "format/live_reader.h"
#include "outside/roots.h"

enum { WORD = sizeof(uintptr_t), LARGEST_FRAME = 8 << 20 };

const char *pseudo_frame_name(live_frame frame)
{
    return live_name_of(NULL, frame).function;
}

static bool read_live(struct memory_source *source, void *copy, uintptr_t address, size_t size)
{
    struct live_memory *memory = (struct live_memory *)source;

    if (page_of(address) != page_of(address + size - 1) || !page_of(address))
        return read_process_memory(memory->tid, copy, address, size);
    if (memory->page != page_of(address)) {
        memory->page = 0;
        if (!read_process_memory(memory->tid, memory->bytes, page_of(address), SMALLEST_PAGE))
            return false;
        memory->page = page_of(address);
    }
    memcpy(copy, memory->bytes + address % SMALLEST_PAGE, size);
    return true;
}

struct memory_source *live_memory_reset(struct live_memory *memory, pid_t tid)
{
    memory->source.read = read_live;
    memory->tid = tid;
    memory->page = 0;
    return &memory->source;
}

/* What a walk may read besides the copy. The thread has run on, so no stack is among it. */
struct beside_copy {
    struct memory_source source;
    struct address_space *space;
    const struct stack_sample *sample;
    bool was_too_short;
    struct live_memory live;
};

/* The copy begins at SP. In an epilogue, unwind data still places registers below that, although
 * they have been popped and so hold the same values. */
static bool read_popped(const struct beside_copy *rest, uintptr_t address, void *word)
{
    const struct registers *registers = &rest->sample->registers;
    const struct module *module = module_at(space_code(rest->space).modules, registers->pc);
    struct cfi_frame frame;

    if (!module || !cfi_find(&module->image.tables, registers->pc, &frame) ||
        !register_is_known(registers, frame.row.cfa_register))
        return false;

    uintptr_t cfa = registers->value[frame.row.cfa_register] + (uintptr_t)frame.row.cfa_offset;
    for (int number = 0; number < ARCH_REGISTERS; number++) {
        if (frame.row.how[number] == CFI_AT_OFFSET && !(ARCH_CALL_PUSHES && number == ARCH_RA) &&
            cfa + (uintptr_t)frame.row.value[number] == address) {
            memcpy(word, &registers->value[number], WORD);
            return true;
        }
    }
    return false;
}

/* Calls go through the tables of addresses that follow a module's code. */
static bool is_in_loaded_data(const struct address_space *space, uintptr_t address)
{
    for (size_t i = 0; i < space->regions.count; i++) {
        const struct region *region = &space->regions.items[i];
        uint64_t in_file = address - region->bias;

        if (region->module &&
            in_file + region->file->bias - (uintptr_t)region->file->memory <
                region->file->memory_size &&
            elf_file_bytes(region->file->elf, (struct extent){in_file, in_file + 1}))
            return true;
    }
    return false;
}

static bool read_beside_copy(struct memory_source *source, void *copy, uintptr_t address,
                             size_t size)
{
    struct beside_copy *rest = (struct beside_copy *)source;
    uintptr_t sp = rest->sample->registers.value[ARCH_SP];

    if (sp - address <= SMALLEST_PAGE && address != sp)
        return size == WORD && read_popped(rest, address, copy);
    if (space_region_at(rest->space, address) || is_in_loaded_data(rest->space, address))
        return read_live(&rest->live.source, copy, address, size);
    rest->was_too_short |= rest->sample->is_full && address - sp < LARGEST_FRAME;
    return false;
}

/* Follows the kernel's chain while its frame records are in the copy. Returns the index of the
 * first address that came from elsewhere, and leaves in `fp` where that was. */
static size_t first_beyond_copy(const struct stack_sample *sample, uintptr_t *fp)
{
    uintptr_t sp = sample->registers.value[ARCH_SP];
    size_t index = 1;

    for (*fp = sample->registers.value[ARCH_FP]; index < sample->user.count && *fp % WORD == 0 &&
                                                 *fp >= sp && *fp - sp + WORD < sample->stack_size;
         index++)
        *fp = sample->stack[(*fp - sp) / WORD];
    return index;
}

static uint64_t address_from_end(const struct trace *trace, size_t place)
{
    return place < trace->depth ? trace->frames[trace->depth - 1 - place] & LIVE_ADDRESS_MASK : 0;
}

/* Go keeps frame pointers, and its runtime runs on other stacks than the goroutine that called it.
 * The kernel has followed those pointers at the time of the sample, wherever they led. */
static enum walk_end go_on_by_chain(const struct address_space *space,
                                    const struct stack_sample *sample, struct trace *trace,
                                    enum walk_end end)
{
    const uint64_t *chain = sample->user.addresses;
    uintptr_t fp;
    size_t next = first_beyond_copy(sample, &fp), count = sample->user.count;

    /* A function without a frame record hides its caller from the chain, but not from the walk. */
    if (trace->depth > TRACE_LEAF_FRAMES || next > count ||
        !is_go_code(space, address_from_end(trace, 0)) ||
        (address_from_end(trace, 0) != chain[next - 1] &&
         address_from_end(trace, 1) != chain[next - 1]))
        return end;
    for (; next < count && is_go_code(space, chain[next]); next++)
        trace_add(trace, frame_at((uintptr_t)chain[next], LIVE_NO_MODULE, true));
    if (!fp || (next > 1 && ends_goroutine(space, chain[next - 1])))
        return WALK_ROOT;
    return count + sample->kernel.count >= PERF_MAX_STACK_DEPTH ? WALK_TOO_DEEP : end;
}

static enum walk_end cut_at_go_root(const struct address_space *space, struct trace *trace,
                                    enum walk_end end)
{
    for (size_t i = 1; i < MIN(trace->depth, TRACE_LEAF_FRAMES); i++) {
        if (ends_go_stack(space, trace->frames[i] & LIVE_ADDRESS_MASK)) {
            trace->depth = i + 1;
            return WALK_ROOT;
        }
    }
    return end;
}

/* Where the C library has no unwind data, as in musl, the walker must know where a thread began. */
static bool find_thread_stack(const struct address_space *space, struct walk *walk, uintptr_t sp)
{
    enum { ENTRY_DISTANCE = 512 };
    uintptr_t word;

    for (uintptr_t at = walk->sure_sp;
         at - walk->sure_sp < ENTRY_DISTANCE && read_stack_word(&walk->reader, at, &word);
         at += WORD) {
        if (ends_thread(space, arch_code_address(word)) && !is_go_code(space, word)) {
            walk->reader.stack = (struct stack_extent){sp, at + WORD, at, 0};
            return true;
        }
    }
    return false;
}

static void finish_stack(const struct address_space *space, struct trace *trace, enum walk_end end,
                         struct user_stack *stack)
{
    if (trace->depth < TRACE_LEAF_FRAMES && is_entry_code(space, address_from_end(trace, 0)))
        end = WALK_ROOT;
    trace_finish(trace, cut_at_go_root(space, trace, end));
    stack->depth = trace->depth;
    stack->cut = NULL;
    if (stack->frames[stack->depth - 1] & LIVE_PSEUDO)
        stack->cut = pseudo_frame_name(stack->frames[--stack->depth]);
}

void keep_only_leaf(uintptr_t pc, struct user_stack *stack)
{
    stack->frames[0] = frame_at(pc, LIVE_NO_MODULE, false);
    stack->depth = pc != 0;
    stack->cut = FRAME_OTHER_WORD_SIZE;
}

void walk_sample(struct address_space *space, const struct stack_sample *sample,
                 struct user_stack *stack)
{
    const struct registers *registers = &sample->registers;
    struct beside_copy rest;
    struct walk walk;

    stack->depth = 0;
    stack->cut = NULL;
    /* In an exec, the registers are still those of the program that is gone. */
    if (!sample->has_registers || (sample->is_in_kernel && !space_region_at(space, registers->pc)))
        return;
    if (sample->is_foreign) {
        keep_only_leaf(registers->pc, stack);
        return;
    }

    rest.source.read = read_beside_copy;
    rest.space = space;
    rest.sample = sample;
    rest.was_too_short = false;
    live_memory_reset(&rest.live, sample->pid);
    walk_begin(&walk, space_code(space),
               reader_of_copy(&space->first_stack, sample->stack, registers->value[ARCH_SP],
                              sample->stack_size, &rest.source),
               stack->frames, TRACE_WALK_LIMIT);

    enum walk_end end = walk_from_registers(&walk, registers);
    if (end == WALK_NO_UNWIND_DATA && find_thread_stack(space, &walk, registers->value[ARCH_SP]))
        end = walk_from_registers(&walk, registers);
    if (end != WALK_ROOT)
        end = go_on_by_chain(space, sample, &walk.trace, end);
    finish_stack(space, &walk.trace, end, stack);
    if (stack->cut && rest.was_too_short)
        stack->cut = FRAME_SHORT_COPY;
}

void walk_blocked_thread(struct address_space *space, struct memory_source *memory,
                         const struct blocked_call *call, struct user_stack *stack)
{
    struct blocked_registers at = {call->pc, call->sp, call->arguments[0]};
    struct walk walk;

    walk_begin(&walk, space_code(space), reader_of_source(&space->first_stack, memory),
               stack->frames, TRACE_WALK_LIMIT);

    enum walk_end end = at.pc ? walk_blocked(&walk, at) : WALK_HIDDEN_REGISTERS;
    if (end == WALK_NO_UNWIND_DATA && find_thread_stack(space, &walk, at.sp))
        end = walk_blocked(&walk, at);
    finish_stack(space, &walk.trace, end, stack);
}
