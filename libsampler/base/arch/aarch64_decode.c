/* Decodes AArch64 instructions. Those for vectors matter only where they write a general register.
 */
#include "base/arch/instruction.h"

#ifdef __aarch64__

/* Number 31 means SP as an address, and zero nearly everywhere else. */
enum { WORD = sizeof(uintptr_t), ZERO_OR_SP = 31 };

static unsigned field(uint32_t word, int lowest, int width)
{
    return word >> lowest & ((1U << width) - 1);
}

static intptr_t signed_field(uint32_t word, int lowest, int width)
{
    return (int32_t)(word << (32 - lowest - width)) >> (32 - width);
}

static unsigned or_zero(unsigned number)
{
    return number == ZERO_OR_SP ? OPERAND_ZERO : number;
}

static void spoil_or_sp(struct instruction *out, unsigned number)
{
    out->spoiled |= UINT32_C(1) << number;
}

static void spoil(struct instruction *out, unsigned number)
{
    if (number != ZERO_OR_SP)
        spoil_or_sp(out, number);
}

/* The number of low bits that AND with this constant clears, if it does nothing else; or 0. */
static int bits_cleared_by(uint32_t word)
{
    unsigned rotation = field(word, 16, 6), ones = field(word, 10, 6) + 1;

    return field(word, 22, 1) && rotation == ones ? (int)(64 - ones) : 0;
}

static void describe_with_constant(uint32_t word, uintptr_t pc, struct instruction *out)
{
    unsigned result = field(word, 0, 5), source = field(word, 5, 5), operation = field(word, 29, 2);
    unsigned group = field(word, 23, 3);
    bool is_wide = word >> 31;

    if (group <= 1 && result != ZERO_OR_SP) { /* ADR and ADRP */
        uintptr_t distance = (uintptr_t)signed_field(word, 5, 19) << 2 | operation;

        instruction_add(out, EFFECT_SET, result, OPERAND_ZERO,
                        (intptr_t)(is_wide ? (pc >> 12) + distance : pc + distance) *
                            (is_wide ? 4096 : 1));
    } else if (group == 2 && is_wide && (!(operation & 1) || result != ZERO_OR_SP)) { /* ADD, SUB */
        intptr_t amount = (intptr_t)field(word, 10, 12) << 12 * field(word, 22, 1);

        instruction_add(out, EFFECT_SET, result, source, operation & 2 ? -amount : amount);
    } else if (group == 4 && operation == 0 && bits_cleared_by(word)) {
        instruction_add(out, EFFECT_ALIGN, result, or_zero(source), bits_cleared_by(word));
    } else if (group == 5 && operation == 2 && result != ZERO_OR_SP) { /* MOVZ */
        instruction_add(out, EFFECT_SET, result, OPERAND_ZERO,
                        (intptr_t)((uintptr_t)field(word, 5, 16) << 16 * field(word, 21, 2)));
    } else if (((group == 2 || group == 3) && !(operation & 1)) || (group == 4 && operation != 3)) {
        spoil_or_sp(out, result);
    } else {
        spoil(out, result);
    }
}

static void describe_with_registers(uint32_t word, struct instruction *out)
{
    unsigned result = field(word, 0, 5), second = field(word, 16, 5);

    if ((word & 0xffe0ffe0) == 0xaa0003e0 && result != ZERO_OR_SP) /* MOV */
        instruction_add(out, EFFECT_SET, result, or_zero(second), 0);
    else if ((word & 0xbfe07c00) == 0x8b206000) /* ADD or SUB that can take SP, unshifted */
        instruction_add(out, field(word, 30, 1) ? EFFECT_SUBTRACT : EFFECT_ADD, result,
                        field(word, 5, 5), or_zero(second));
    else if ((word & 0x3fe00000) == 0x0b200000) /* their other forms */
        spoil_or_sp(out, result);
    else if ((word & 0x1fe00000) != 0x1a400000 && /* CCMP has flags in that field */
             (word & 0xffff8000) != 0xdac10000)   /* signing leaves the address as it is */
        spoil(out, result);
}

/* BR, BLR and RET, with their authenticating forms */
static void describe_indirect(uint32_t word, struct instruction *out)
{
    static const uint8_t flows[] = {FLOW_JUMP, FLOW_CALL, FLOW_RETURN, FLOW_STOP};
    enum flow flow = field(word, 23, 1) ? FLOW_STOP : flows[field(word, 21, 2)];
    bool returns_signed = flow == FLOW_RETURN && field(word, 11, 1);

    instruction_add(out, EFFECT_SET, OPERAND_TARGET,
                    returns_signed ? ARCH_RA : or_zero(field(word, 5, 5)), 0);
    instruction_transfer(out, flow, 0);
}

static void describe_control(uint32_t word, uintptr_t pc, struct instruction *out)
{
    if ((word & 0x7c000000) == 0x14000000) { /* B and BL */
        instruction_transfer(out, word >> 31 ? FLOW_CALL : FLOW_JUMP,
                             pc + (uintptr_t)signed_field(word, 0, 26) * 4);
    } else if ((word & 0x7e000000) == 0x36000000) { /* TBZ */
        instruction_transfer(out, FLOW_BRANCH, pc + (uintptr_t)signed_field(word, 5, 14) * 4);
    } else if ((word & 0x7e000000) == 0x34000000 || word >> 24 == 0x54) { /* CBZ and B.cond */
        bool is_always = word >> 24 == 0x54 && field(word, 1, 3) == 7;

        instruction_transfer(out, is_always ? FLOW_JUMP : FLOW_BRANCH,
                             pc + (uintptr_t)signed_field(word, 5, 19) * 4);
    } else if ((word & 0xfe1f0000) == 0xd61f0000) {
        describe_indirect(word, out);
    } else if ((word & 0xffe0001f) == 0xd4000001) { /* SVC */
        spoil(out, 0);
        out->may_store = true;
    } else if (word >> 22 != 0x354) { /* all but hints, barriers and system registers */
        out->flow = FLOW_STOP;
    } else if (field(word, 21, 1)) { /* MRS */
        spoil(out, field(word, 0, 5));
    }
}

struct access {
    unsigned base, count, registers[2];
    intptr_t offset, advance; /* from the base to the first word; what is added to the base */
    bool loads, is_vector, moves_words;
};

static void describe_access(const struct access *access, struct instruction *out)
{
    /* A load into the base register must come last. */
    unsigned flip = access->count == 2 && access->registers[0] == access->base;

    for (unsigned i = 0; i < access->count; i++) {
        unsigned number = access->registers[i ^ flip];
        intptr_t offset = access->offset + (intptr_t)(i ^ flip) * WORD;

        if (access->is_vector || !access->moves_words) {
            out->may_store = !access->loads;
            if (access->loads && !access->is_vector)
                spoil(out, number);
        } else if (!access->loads) {
            instruction_add(out, EFFECT_STORE, or_zero(number), access->base, offset);
        } else if (number != ZERO_OR_SP) {
            instruction_add(out, EFFECT_LOAD, number, access->base, offset);
        }
    }
    if (access->advance)
        instruction_add(out, EFFECT_SET, access->base, access->base, access->advance);
}

static void describe_pair(uint32_t word, struct access access, struct instruction *out)
{
    enum { AFTER = 1, BEFORE = 3 };
    unsigned kind = field(word, 30, 2), mode = field(word, 23, 2);
    bool stores_tag = !access.is_vector && kind == 1 && !access.loads;
    intptr_t size = stores_tag ? 16 : 4 << (access.is_vector ? kind : kind >> 1);
    intptr_t amount = signed_field(word, 15, 7) * size;

    access.count = 2;
    access.registers[1] = field(word, 10, 5);
    access.moves_words = kind == 2;
    access.offset = mode == AFTER ? 0 : amount;
    access.advance = mode == AFTER || mode == BEFORE ? amount : 0;
    describe_access(&access, out);
}

static void describe_single(uint32_t word, struct access access, struct instruction *out)
{
    enum { AFTER = 1, BY_REGISTER = 2, BEFORE = 3 };
    unsigned size = field(word, 30, 2), operation = field(word, 22, 2), mode = field(word, 10, 2);
    intptr_t amount = signed_field(word, 12, 9);

    access.loads = access.is_vector ? operation & 1 : operation != 0;
    access.moves_words = size == 3;
    access.count = access.is_vector || size != 3 || operation < 2; /* not a prefetch */
    if (field(word, 24, 1)) {
        access.offset = (intptr_t)field(word, 10, 12) * WORD;
    } else if (!field(word, 21, 1)) {
        access.offset = mode == AFTER ? 0 : amount;
        access.advance = mode == AFTER || mode == BEFORE ? amount : 0;
    } else if (mode == BY_REGISTER) {
        access.base = OPERAND_UNKNOWN;
    } else { /* atomic operations, and loads that authenticate */
        spoil(out, access.registers[0]);
        if (mode == BEFORE)
            spoil_or_sp(out, access.base);
        out->may_store = true;
        return;
    }
    describe_access(&access, out);
}

/* LD1 to LD4 and their stores. Code saves vector registers with them, and moves SP as it does. */
static void describe_structures(uint32_t word, struct access access, struct instruction *out)
{
    static const uint8_t registers_moved[16] = {4, 0, 4, 0, 3, 0, 3, 1, 2, 0, 2};
    unsigned step = field(word, 16, 5);

    out->may_store = !access.loads;
    if (!field(word, 23, 1))
        return;
    if (step != ZERO_OR_SP)
        instruction_add(out, EFFECT_ADD, access.base, access.base, step);
    else if (field(word, 24, 1))
        spoil_or_sp(out, access.base);
    else
        instruction_add(out, EFFECT_SET, access.base, access.base,
                        (intptr_t)registers_moved[field(word, 12, 4)] * (8 << field(word, 30, 1)));
}

static void describe_memory(uint32_t word, uintptr_t pc, struct instruction *out)
{
    struct access access = {.base = field(word, 5, 5),
                            .registers = {field(word, 0, 5)},
                            .loads = field(word, 22, 1),
                            .is_vector = field(word, 26, 1)};

    if (field(word, 28, 2) == 3) {
        describe_single(word, access, out);
    } else if (field(word, 28, 2) == 2) {
        describe_pair(word, access, out);
    } else if ((word & 0x3b000000) == 0x18000000) { /* a literal, or a prefetch of one */
        access.base = OPERAND_ZERO;
        access.offset = (intptr_t)pc + signed_field(word, 5, 19) * 4;
        access.count = word >> 30 != 3;
        access.loads = true;
        access.moves_words = word >> 30 == 1;
        describe_access(&access, out);
    } else if ((word & 0xbe000000) == 0x0c000000) {
        describe_structures(word, access, out);
    } else { /* exclusive and ordered accesses, with up to three results; those for tags and copies
              */
        if (field(word, 24, 1) && field(word, 10, 1))
            spoil_or_sp(out, access.base);
        spoil(out, field(word, 0, 5));
        spoil(out, field(word, 10, 5));
        spoil(out, field(word, 16, 5));
        out->may_store = true;
    }
}

static bool moves_vector_to_register(uint32_t word)
{
    unsigned operation = field(word, 16, 3);

    if ((word & 0xbfe0ec00) == 0x0e002c00) /* SMOV and UMOV */
        return true;
    /* Conversions and FMOV, in the direction of the integer */
    return (word & 0x5f000000) == 0x1e000000 && (!field(word, 21, 1) || !field(word, 10, 6)) &&
           operation != 2 && operation != 3 && operation != 7;
}

static bool counts_sve_elements(uint32_t word)
{
    return (word & 0xff20e000) == 0x0420e000 || /* CNTB, INCB and their kin */
           (word & 0xff38c000) == 0x25208000 || /* CNTP */
           (word & 0xff38f800) == 0x25288800 || /* INCP */
           (word & 0xff2ee000) == 0x0520a000;   /* LASTA and CLASTA */
}

void arch_decode(const uint8_t *code, uintptr_t pc, struct instruction *instruction)
{
    uint32_t word;

    __builtin_memcpy(&word, code, sizeof word);
    instruction_begin(instruction);
    instruction->size = sizeof word;
    if (field(word, 26, 3) == 4) {
        describe_with_constant(word, pc, instruction);
    } else if (field(word, 26, 3) == 5) {
        describe_control(word, pc, instruction);
    } else if (field(word, 27, 1) && !field(word, 25, 1)) {
        describe_memory(word, pc, instruction);
    } else if (field(word, 25, 3) == 5) {
        describe_with_registers(word, instruction);
    } else if (field(word, 25, 3) == 7) {
        if (moves_vector_to_register(word))
            spoil(instruction, field(word, 0, 5));
    } else if (field(word, 25, 4) != 2 && !(word >> 31 && field(word, 25, 4) == 0)) {
        instruction->flow = FLOW_STOP;              /* neither SVE nor SME */
    } else if ((word & 0xff20f000) == 0x04205000) { /* ADDVL, ADDPL and RDVL */
        spoil_or_sp(instruction, field(word, 0, 5));
    } else if (counts_sve_elements(word)) {
        spoil(instruction, field(word, 0, 5));
    } else {
        instruction->may_store = word >> 29 == 7;
    }
}

#endif
