/* The input is .eh_frame_hdr followed by .eh_frame, as in a file. It is also tried as an
 * expression. */
#include "dwarf/cfi_step.h"

#include <assert.h>

enum { MAX_FUNCTIONS = 32, PLACES = 4, STACK_WORDS = 64 };

static uintptr_t stack[STACK_WORDS];

/* Only `stack` can be read, so that a run does not depend on the rest of memory. */
static bool refuse(struct memory_source *source, void *copy, uintptr_t address, size_t size)
{
    (void)source, (void)copy, (void)address, (void)size;
    return false;
}

static struct memory_reader reader_of_stack(void)
{
    static struct memory_source nothing_else = {refuse};

    return reader_of_copy(&(struct stack_extent){0}, stack, (uintptr_t)stack, sizeof stack,
                          &nothing_else);
}

static struct registers registers_at(uintptr_t pc)
{
    struct registers registers = {.pc = pc};

    for (size_t i = 0; i < STACK_WORDS; i++)
        stack[i] = (uintptr_t)&stack[(i + 9) % STACK_WORDS];
    for (unsigned number = 1; number < ARCH_REGISTERS; number++)
        register_set(&registers, number, (uintptr_t)&stack[number]);
    return registers;
}

static void step_out_of(const struct eh_tables *tables, const struct fde *fde)
{
    for (uintptr_t place = 0; place < PLACES; place++) {
        struct registers registers =
            registers_at(fde->start + (fde->size - 1) / (PLACES - 1) * place);
        struct memory_reader reader = reader_of_stack();

        if (cfi_step(tables, &registers, &reader) == OUTCOME_DONE)
            assert(!registers.pc || register_is_known(&registers, ARCH_SP));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct cursor all = {data, data + size, false};
    struct registers registers = registers_at(0);
    struct memory_reader reader = reader_of_stack();
    struct eh_tables tables;
    struct fde fde;

    expression_evaluate(all, &registers, &reader, &(uintptr_t){0});
    if (!eh_read_header(&tables, all) || (uintptr_t)tables.frames - (uintptr_t)data > size)
        return 0;
    tables.frames_end = all.end;
    for (size_t i = 0; i < tables.count && i < MAX_FUNCTIONS; i++) {
        if (eh_decode_fde(&tables, tables.base + (uintptr_t)tables.index[i].fde, &fde))
            step_out_of(&tables, &fde);
    }
    return 0;
}
