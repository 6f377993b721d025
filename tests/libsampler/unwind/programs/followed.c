/* Usage: followed LIBRARY N
 * Hides a library's unwind data, follows its code from every Nth instruction, and compares the
 * frame that this finds with the one that the data describes. Prints how often each verdict was
 * reached.
 */
#include "modules/layout.h"
#include "unwind/follow.h"
#include "unwind/own_code.h"
#include "unwind/walk_steps.h"

#include <assert.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

enum outcome_of_check { RIGHT, WRONG, NO_RETURN, NOT_COMPARABLE, OUTCOMES };

static const struct module *module;
static struct eh_tables tables;
static struct follower follower;
static unsigned counts[2][OUTCOMES];

static bool is_at(const struct formula *value, const struct cfi_row *row, unsigned number)
{
    /* A register that was saved may still hold its value, and one that was restored lies there. */
    return formula_is_unchanged(value, number) || row->how[number] == CFI_UNCHANGED ||
           (formula_is_word(value, row->cfa_register) &&
            value->first == row->cfa_offset + row->value[number]);
}

static enum outcome_of_check check(uintptr_t pc, bool follows_call, const struct cfi_row *row)
{
    static _Alignas(16) uintptr_t stack[2];
    const struct formula *found = follower.machine.operands;
    struct walk walk;

    walk_begin(&walk, own_code(), reader_of_own_thread(&(struct stack_extent){0}), NULL, 0);
    walk.registers = (struct registers){.pc = pc, .follows_call = follows_call};
    register_set(&walk.registers, ARCH_SP,
                 (uintptr_t)stack -
                     (row->cfa_register == ARCH_SP ? (uintptr_t)row->cfa_offset : 0));
    walk_restart(&walk, false);
    follower_begin(&follower, &walk, module, 0);

    bool has_arrived = follow_to_return(&follower, 8192);
    walk_finish(&walk, WALK_ROOT);
    /* A walk believes in no frame that lies below SP. */
    if (!has_arrived || (formula_is_sum(&found[ARCH_SP], ARCH_SP) && found[ARCH_SP].first < 0))
        return NO_RETURN;
    if (!formula_is_sum(&found[ARCH_SP], row->cfa_register))
        return NOT_COMPARABLE;
    return found[ARCH_SP].first == row->cfa_offset && is_at(&found[OPERAND_TARGET], row, ARCH_RA) &&
                   is_at(&found[ARCH_FP], row, ARCH_FP)
               ? RIGHT
               : WRONG;
}

static void count(uintptr_t pc, bool follows_call)
{
    struct cfi_frame frame;

    if (!cfi_find(&tables, pc - follows_call, &frame) || frame.fde.is_signal_frame ||
        frame.row.how[ARCH_RA] == CFI_UNDEFINED ||
        (frame.row.cfa_register != ARCH_SP && frame.row.cfa_register != ARCH_FP))
        return;

    enum outcome_of_check outcome = check(pc, follows_call, &frame.row);
    if (counts[follows_call][outcome]++ < 20 && outcome == WRONG)
        fprintf(stderr, "wrong at %#" PRIxPTR "%s: CFA at %" PRIdPTR ", not %d, by %#" PRIxPTR "\n",
                pc - module->image.code_start + module->image.file_offset,
                follows_call ? ", after a call" : "", follower.machine.operands[ARCH_SP].first,
                frame.row.cfa_offset,
                follower.row_end - module->image.code_start + module->image.file_offset);
}

static bool does_nothing(const struct instruction *instruction)
{
    const struct effect *effect = &instruction->effects[0];

    return instruction->flow == FLOW_NEXT && !instruction->spoiled &&
           (!instruction->effect_count ||
            (instruction->effect_count == 1 && !effect->amount && effect->kind == EFFECT_SET &&
             effect->base == effect->operand));
}

static void check_function(const struct fde *fde, unsigned stride)
{
    static unsigned number;
    struct instruction instruction;

    for (uintptr_t pc = fde->start;
         pc < fde->start + fde->size && pc + ARCH_DECODE_SIZE < module->image.readable_end;
         pc += instruction.size) {
        arch_decode((const uint8_t *)pc, pc, &instruction);
        if (instruction.flow == FLOW_STOP)
            break;
        /* No thread is ever in padding, so its unwind data is arbitrary. */
        if (number++ % stride != 0 || does_nothing(&instruction))
            continue;
        count(pc, false);
        if (instruction.flow == FLOW_CALL)
            count(pc + instruction.size, true);
    }
}

int main(int argc, char **argv)
{
    static const char *const names[] = {"right", "wrong", "no return", "not comparable"};
    struct link_map *map;
    struct fde fde;

    assert(argc == 3);
    layout_init();

    void *library = dlopen(argv[1], RTLD_NOW);
    assert(library && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0);
    for (uintptr_t address = map->l_addr; !module; address += SMALLEST_PAGE)
        module = module_at(&own_modules, address);
    tables = module->image.tables;
    own_modules.entries[module->id].image.tables.count = 0;

    for (size_t i = 0; i < tables.count; i++) {
        if (eh_decode_fde(&tables, tables.base + (uintptr_t)(intptr_t)tables.index[i].fde, &fde))
            check_function(&fde, (unsigned)strtoul(argv[2], NULL, 10));
    }
    for (int outcome = 0; outcome < OUTCOMES; outcome++)
        printf("%u %s\n%u %s after a call\n", counts[0][outcome], names[outcome],
               counts[1][outcome], names[outcome]);
    return 0;
}
