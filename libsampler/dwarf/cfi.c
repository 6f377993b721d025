#include "dwarf/cfi.h"

enum {
    DW_CFA_nop,
    DW_CFA_set_loc,
    DW_CFA_advance_loc1,
    DW_CFA_advance_loc2,
    DW_CFA_advance_loc4,
    DW_CFA_offset_extended,
    DW_CFA_restore_extended,
    DW_CFA_undefined,
    DW_CFA_same_value,
    DW_CFA_register,
    DW_CFA_remember_state,
    DW_CFA_restore_state,
    DW_CFA_def_cfa,
    DW_CFA_def_cfa_register,
    DW_CFA_def_cfa_offset,
    DW_CFA_def_cfa_expression,
    DW_CFA_expression,
    DW_CFA_offset_extended_sf,
    DW_CFA_def_cfa_sf,
    DW_CFA_def_cfa_offset_sf,
    DW_CFA_val_offset,
    DW_CFA_val_offset_sf,
    DW_CFA_val_expression,
    DW_CFA_AARCH64_negate_ra_state = 0x2d,
    DW_CFA_GNU_args_size,
    DW_CFA_GNU_negative_offset_extended,
    /* These three carry an operand in their low bits. */
    DW_CFA_advance_loc = 0x40,
    DW_CFA_offset = 0x80,
    DW_CFA_restore = 0xc0,
    OPERAND_BITS = 0x3f,
};

enum { MAX_REMEMBERED = 4, NO_REGISTER = 0xfe };

struct machine {
    const struct fde *fde;
    const struct eh_tables *tables;
    struct cfi_row *row;
    uint64_t register_offset; /* survives an expression, for a later DW_CFA_def_cfa_register */
    size_t depth;
    struct cfi_row initial;
    struct cfi_row remembered[MAX_REMEMBERED];
};

static inline void set_rule(struct cfi_row *row, uint64_t number, enum cfi_how how, uint64_t value)
{
    /* Vector registers and the like play no part in finding a caller. */
    if (number < ARCH_REGISTERS) {
        row->how[number] = (uint8_t)how;
        row->value[number] = (int32_t)value;
    }
}

static inline void restore_rule(struct machine *machine, uint64_t number)
{
    if (number < ARCH_REGISTERS)
        set_rule(machine->row, number, machine->initial.how[number],
                 (uint64_t)machine->initial.value[number]);
}

static inline void set_cfa(struct machine *machine, uint64_t number, uint64_t offset)
{
    machine->row->cfa_register = number < ARCH_REGISTERS ? (uint8_t)number : NO_REGISTER;
    machine->row->cfa_offset = (int32_t)offset;
    machine->register_offset = offset;
}

static inline uint64_t take_expression(const struct machine *machine, struct cursor *code)
{
    uint64_t offset = (uint64_t)(code->at - machine->tables->frames);
    uint64_t size = cursor_uleb(code);

    cursor_take(code, size);
    return offset;
}

/* The instructions whose first operand is a register. */
MISS_PATH __attribute__((noinline)) static void run_on_register(struct machine *machine,
                                                                uint8_t opcode, struct cursor *code)
{
    uint64_t scale = machine->fde->data_alignment;
    uint64_t number = cursor_uleb(code);
    struct cfi_row *row = machine->row;

    switch (opcode) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        set_rule(row, number, CFI_AT_OFFSET,
                 cursor_leb(code, opcode == DW_CFA_offset_extended_sf) * scale);
        break;
    case DW_CFA_GNU_negative_offset_extended:
        set_rule(row, number, CFI_AT_OFFSET, -cursor_uleb(code) * scale);
        break;
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        set_rule(row, number, CFI_IS_OFFSET,
                 cursor_leb(code, opcode == DW_CFA_val_offset_sf) * scale);
        break;
    case DW_CFA_restore_extended:
        restore_rule(machine, number);
        break;
    case DW_CFA_undefined:
        set_rule(row, number, CFI_UNDEFINED, 0);
        break;
    case DW_CFA_same_value:
        set_rule(row, number, CFI_UNCHANGED, 0);
        break;
    case DW_CFA_register:
        set_rule(row, number, CFI_IN_REGISTER, cursor_uleb(code));
        break;
    case DW_CFA_expression:
        set_rule(row, number, CFI_AT_EXPRESSION, take_expression(machine, code));
        break;
    case DW_CFA_val_expression:
        set_rule(row, number, CFI_IS_EXPRESSION, take_expression(machine, code));
        break;
    case DW_CFA_def_cfa:
        set_cfa(machine, number, cursor_uleb(code));
        break;
    case DW_CFA_def_cfa_sf:
        set_cfa(machine, number, cursor_sleb(code) * scale);
        break;
    case DW_CFA_def_cfa_register:
        set_cfa(machine, number, machine->register_offset);
        break;
    default:
        cursor_fail(code);
    }
}

static inline void set_cfa_offset(struct machine *machine, uint64_t offset)
{
    machine->register_offset = offset;
    if (machine->row->cfa_register != CFI_CFA_BY_EXPRESSION)
        machine->row->cfa_offset = (int32_t)offset;
}

static inline bool restore_state(struct machine *machine)
{
    if (machine->depth == 0)
        return false;
    *machine->row = machine->remembered[--machine->depth];
    if (machine->row->cfa_register != CFI_CFA_BY_EXPRESSION)
        machine->register_offset = (uint64_t)machine->row->cfa_offset;
    return true;
}

/* Runs one instruction, and returns the address that the next one speaks of. */
static ALWAYS_INLINE uintptr_t run_one(struct machine *machine, struct cursor *code,
                                       uintptr_t location)
{
    const struct fde *fde = machine->fde;
    uint8_t opcode = cursor_byte(code), operand = opcode & OPERAND_BITS;

    switch (opcode > OPERAND_BITS ? opcode - operand : opcode) {
    case DW_CFA_advance_loc:
        return location + operand * fde->code_alignment;
    case DW_CFA_advance_loc1:
        return location + cursor_fixed(code, 1) * fde->code_alignment;
    case DW_CFA_advance_loc2:
        return location + cursor_fixed(code, 2) * fde->code_alignment;
    case DW_CFA_advance_loc4:
        return location + cursor_fixed(code, 4) * fde->code_alignment;
    case DW_CFA_set_loc:
        return eh_read_pointer(code, fde->pointer_encoding) + machine->tables->shift;
    case DW_CFA_offset:
        set_rule(machine->row, operand, CFI_AT_OFFSET, cursor_uleb(code) * fde->data_alignment);
        break;
    case DW_CFA_restore:
        restore_rule(machine, operand);
        break;
    case DW_CFA_def_cfa_offset:
        set_cfa_offset(machine, cursor_uleb(code));
        break;
    case DW_CFA_def_cfa_offset_sf:
        set_cfa_offset(machine, cursor_sleb(code) * fde->data_alignment);
        break;
    case DW_CFA_def_cfa_expression:
        machine->row->cfa_register = CFI_CFA_BY_EXPRESSION;
        machine->row->cfa_offset = (int32_t)take_expression(machine, code);
        break;
    case DW_CFA_remember_state:
        if (machine->depth < MAX_REMEMBERED)
            machine->remembered[machine->depth++] = *machine->row;
        else
            cursor_fail(code);
        break;
    case DW_CFA_restore_state:
        if (!restore_state(machine))
            cursor_fail(code);
        break;
    case DW_CFA_GNU_args_size:
        cursor_uleb(code);
        break;
    case DW_CFA_nop:
    case DW_CFA_AARCH64_negate_ra_state: /* every return address is stripped, signed or not */
        break;
    default:
        run_on_register(machine, opcode, code);
    }
    return location;
}

MISS_PATH static bool run(struct machine *machine, struct cursor code, uintptr_t pc,
                          struct cfi_range *range)
{
    while (cursor_left(&code)) {
        uintptr_t next = run_one(machine, &code, range->start);

        if (next > pc) {
            range->end = next < range->end ? next : range->end;
            break;
        }
        range->start = next;
    }
    return !code.failed;
}

MISS_PATH static bool run_to(const struct eh_tables *tables, const struct fde *fde, uintptr_t pc,
                             struct cfi_row *row, struct cfi_range *range)
{
    struct machine machine; /* the remembered rows are large, and need no clearing */

    machine.fde = fde;
    machine.tables = tables;
    machine.row = row;
    machine.register_offset = 0;
    machine.depth = 0;
    machine.initial = *row = (struct cfi_row){.cfa_register = NO_REGISTER};
    *range = (struct cfi_range){fde->start, fde->start + fde->size};

    if (!run(&machine, fde->common_program, pc, range))
        return false;
    machine.initial = *row;
    return run(&machine, fde->program, pc, range) && row->cfa_register != NO_REGISTER;
}

/* On AArch64, glibc's lazy binding leaves out of its CFA the two words that the PLT has pushed. It
 * gives itself away by a return address that would lie in the caller's frame. */
static bool omits_plt_words(const struct cfi_row *row)
{
    return row->how[ARCH_RA] == CFI_AT_OFFSET && row->value[ARCH_RA] == sizeof(uintptr_t) &&
           row->cfa_register == ARCH_SP && row->cfa_offset < INT16_MAX;
}

static void include_plt_words(struct cfi_row *row)
{
    const int32_t pushed = 2 * sizeof(uintptr_t);

    row->is_mended = true;
    row->cfa_offset += pushed;
    for (int number = 0; number < ARCH_REGISTERS; number++) {
        if (row->how[number] == CFI_AT_OFFSET)
            set_rule(row, number, row->cfa_offset ? CFI_AT_OFFSET : CFI_UNCHANGED,
                     (uint64_t)row->value[number] - pushed);
    }
}

/* On i386, some of glibc's string functions count each push as a pop, which would put the return
 * address below SP. */
static void mirror_if_reversed(struct cfi_row *row)
{
    const int32_t word = sizeof(uintptr_t);

    if (row->cfa_register != ARCH_SP || row->cfa_offset >= word || row->cfa_offset < INT16_MIN ||
        row->how[ARCH_RA] != CFI_AT_OFFSET || row->value[ARCH_RA] != -word)
        return;

    int32_t shortfall = 2 * (word - row->cfa_offset);
    row->is_mended = true;
    row->cfa_offset += shortfall;
    for (int number = 0; number < ARCH_REGISTERS; number++) {
        if (row->how[number] == CFI_AT_OFFSET && row->value[number] >= 0)
            set_rule(row, number, CFI_AT_OFFSET, (uint64_t)row->value[number] - shortfall);
    }
}

MISS_PATH bool cfi_find(const struct eh_tables *tables, uintptr_t pc, struct cfi_frame *frame)
{
    const struct fde *fde = &frame->fde;
    struct cfi_range *range = &frame->range;
    struct cfi_row *row = &frame->row;

    if (!eh_find_fde(tables, pc, &frame->fde))
        return false;
    /* Lazy binding begins with a landing pad, of which its data says nothing. */
    if (!ARCH_CALL_PUSHES && pc == fde->start &&
        run_to(tables, fde, pc + ARCH_CALL_SIZE, row, range) && omits_plt_words(row) &&
        row->cfa_offset == 0)
        range->start = pc;
    else if (!run_to(tables, fde, pc, row, range))
        return false;
    if (ARCH_CALL_PUSHES)
        mirror_if_reversed(row);
    else if (!fde->is_signal_frame && omits_plt_words(row))
        include_plt_words(row);
    return true;
}
