/* Decodes x86-64 and i386 instructions, up to AVX-512. */
#include "base/arch/instruction.h"

#if defined(__x86_64__) || defined(__i386__)

enum { WORD = sizeof(uintptr_t), IS_64 = WORD == 8, LONGEST = 15 };
enum { AX, CX, DX, BX, SP, BP, SI, DI, R11 = 11 };
enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8, REX_PRESENT = 0x40 };
enum { MAP_PLAIN, MAP_0F, MAP_0F38, MAP_0F3A, MAP_HALF_0F = 5, MAP_HALF_0F38 };

/* What follows each opcode:
 *   .  nothing    m  ModRM             b  a byte    z  16 or 32 bits   v  up to 64 bits
 *   x  stop here  B  ModRM and a byte  w  16 bits   Z  ModRM and z     o  an address */
static const char plain_layout[] = "mmmmbzxxmmmmbzxx"  /* 00 */
                                   "mmmmbzxxmmmmbzxx"  /* 10 */
                                   "mmmmbzxxmmmmbzxx"  /* 20 */
                                   "mmmmbzxxmmmmbzxx"  /* 30 */
                                   "................"  /* 40 */
                                   "................"  /* 50 */
                                   "xxxmxxxxzZbBxxxx"  /* 60 */
                                   "bbbbbbbbbbbbbbbb"  /* 70 */
                                   "BZxBmmmmmmmmmmmm"  /* 80 */
                                   "..........x....."  /* 90 */
                                   "oooo....bz......"  /* a0 */
                                   "bbbbbbbbvvvvvvvv"  /* b0 */
                                   "BBw.xxBZx.xxxbxx"  /* c0 */
                                   "mmmmxxx.mmmmmmmm"  /* d0 */
                                   "bbbbxxxxzzxbxxxx"  /* e0 */
                                   "xxxxx.mm..xx..mm"; /* f0 */

static const char escaped_layout[] = "xmmmx.xxxxxxxm.B"  /* 00 */
                                     "mmmmmmmmmmmmmmmm"  /* 10 */
                                     "xxxxxxxxmmmmmmmm"  /* 20 */
                                     "x.x.xxxxxxxxxxxx"  /* 30 */
                                     "mmmmmmmmmmmmmmmm"  /* 40 */
                                     "mmmmmmmmmmmmmmmm"  /* 50 */
                                     "mmmmmmmmmmmmmmmm"  /* 60 */
                                     "BBBBmmm.mmmmmmmm"  /* 70 */
                                     "zzzzzzzzzzzzzzzz"  /* 80 */
                                     "mmmmmmmmmmmmmmmm"  /* 90 */
                                     "xx.mBmxxxxxmBmmm"  /* a0 */
                                     "mmmmmmmmmxBmmmmm"  /* b0 */
                                     "mmBmBBBm........"  /* c0 */
                                     "mmmmmmmmmmmmmmmm"  /* d0 */
                                     "mmmmmmmmmmmmmmmm"  /* e0 */
                                     "mmmmmmmmmmmmmmmx"; /* f0 */

/* What each writes. A capital is for an operand of one byte.
 *   -  nothing             r  ModRM's register  x  both of those    a  AX         s  as a string
 *   ?  memory, if it has   m  ModRM's r/m       o  in the opcode    d  AX and DX  *  see the code
 */
static const char plain_writes[] = "MmRraa--MmRraa--"  /* 00 */
                                   "MmRraa--MmRraa--"  /* 10 */
                                   "MmRraa--MmRraa--"  /* 20 */
                                   "MmRraa----------"  /* 30 */
                                   "oooooooooooooooo"  /* 40 */
                                   "****************"  /* 50 */
                                   "---r----*r*r----"  /* 60 */
                                   "****************"  /* 70 */
                                   "**-*--XxM*R*m*-*"  /* 80 */
                                   "********ad--**-a"  /* 90 */
                                   "aa??ssss--ssssss"  /* a0 */
                                   "OOOOOOOO********"  /* b0 */
                                   "Mm**--M*-*---*--"  /* c0 */
                                   "MmMm---a???????*"  /* d0 */
                                   "****----**-*----"  /* e0 */
                                   "------**------M*"; /* f0 */

static const char escaped_writes[] = "-*rr-*---------?"  /* 00 */
                                     "-?-?---?--------"  /* 10 */
                                     "---------?-?rr--"  /* 20 */
                                     "-d-d------------"  /* 30 */
                                     "rrrrrrrrrrrrrrrr"  /* 40 */
                                     "r---------------"  /* 50 */
                                     "----------------"  /* 60 */
                                     "--------**----*?"  /* 70 */
                                     "****************"  /* 80 */
                                     "MMMMMMMMMMMMMMMM"  /* 90 */
                                     "--*-mm-----mmm*r"  /* a0 */
                                     "**rmrrrrr-*mrrrr"  /* b0 */
                                     "Xx-?-r-*oooooooo"  /* c0 */
                                     "------?r--------"  /* d0 */
                                     "-------?--------"  /* e0 */
                                     "-------?--------"; /* f0 */

/* The fields of an instruction. Registers have the processor's numbers. */
struct fields {
    const uint8_t *at;
    uint8_t map, opcode, rex;
    uint8_t repeat; /* the prefix f2 or f3 */
    uint8_t reg, rm, vex_register;
    uint8_t base; /* the operand that a memory address is relative to */
    bool is_vex, is_16_bit, has_short_address, has_segment, has_memory, is_pc_relative;
    intptr_t displacement, immediate;
};

static unsigned dwarf_number(unsigned number)
{
    return IS_64 ? UINT64_C(0xfedcba9854673120) >> 4 * number & 15 : number & 7;
}

static intptr_t take(struct fields *fields, size_t size)
{
    int64_t bits;

    __builtin_memcpy(&bits, fields->at, sizeof bits);
    fields->at += size;
    return size ? (intptr_t)((int64_t)((uint64_t)bits << (64 - 8 * size)) >> (64 - 8 * size)) : 0;
}

static void read_prefixes(struct fields *fields)
{
    for (int count = 0; count < LONGEST - 5; count++, fields->at++) {
        uint8_t byte = *fields->at;

        if (byte == 0x66)
            fields->is_16_bit = true;
        else if (byte == 0x67)
            fields->has_short_address = true;
        else if (byte == 0xf2 || byte == 0xf3)
            fields->repeat = byte;
        else if (byte == 0x64 || byte == 0x65)
            fields->has_segment = true;
        else if (byte != 0xf0 && (byte & 0xe7) != 0x26)
            break;
    }
    if (IS_64 && (*fields->at & 0xf0) == REX_PRESENT)
        fields->rex = *fields->at++;
}

/* The prefixes c5, c4 and 62 (EVEX) are followed by one, two and three bytes. */
static void read_vex(struct fields *fields, uint8_t prefix)
{
    uint8_t first = fields->at[0], last = fields->at[prefix != 0xc5];

    fields->is_vex = true;
    fields->map = prefix == 0xc5 ? MAP_0F : first & (prefix == 0x62 ? 0x0f : 0x1f);
    fields->rex = (uint8_t)~first >> 5 & (prefix == 0xc5 ? REX_R : REX_R | REX_X | REX_B);
    fields->vex_register = (uint8_t)~last >> 3 & 15;
    fields->repeat = last & 2 ? 0xf3 - (last & 1) : 0;
    fields->at += prefix == 0xc5 ? 1 : prefix == 0xc4 ? 2 : 3;
}

static void read_opcode(struct fields *fields)
{
    uint8_t byte = *fields->at++;

    if ((byte == 0xc4 || byte == 0xc5 || byte == 0x62) && (IS_64 || *fields->at >= 0xc0)) {
        read_vex(fields, byte);
        byte = *fields->at++;
    } else if (byte == 0x0f) {
        byte = *fields->at++;
        fields->map = byte == 0x38 ? MAP_0F38 : byte == 0x3a ? MAP_0F3A : MAP_0F;
        if (fields->map != MAP_0F)
            byte = *fields->at++;
    }
    fields->opcode = byte;
}

static void read_modrm(struct fields *fields)
{
    uint8_t byte = *fields->at++, mode = byte >> 6, low = byte & 7;
    bool has_sib = mode != 3 && low == SP, has_index = false;

    fields->reg = (byte >> 3 & 7) | (fields->rex & REX_R ? 8 : 0);
    if (has_sib) {
        has_index = (*fields->at >> 3 & 7) != SP || (fields->rex & REX_X);
        low = *fields->at++ & 7;
    }
    fields->rm = low | (fields->rex & REX_B ? 8 : 0);
    fields->has_memory = mode != 3;

    bool has_no_base = mode == 0 && low == BP;
    fields->is_pc_relative = IS_64 && has_no_base && !has_sib;
    fields->displacement = take(fields, mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0);
    if (has_index || fields->has_segment || fields->has_short_address)
        fields->base = OPERAND_UNKNOWN;
    else
        fields->base = has_no_base ? OPERAND_ZERO : dwarf_number(fields->rm);
}

static char layout_of(const struct fields *fields)
{
    switch (fields->map) {
    case MAP_PLAIN:
        /* Zeros are more likely to be padding or data than an addition. */
        return fields->is_vex || (fields->opcode == 0 && *fields->at == 0)
                   ? 'x'
                   : plain_layout[fields->opcode];
    case MAP_0F:
    case MAP_HALF_0F:
        return escaped_layout[fields->opcode];
    case MAP_0F38:
    case MAP_HALF_0F38:
        return 'm';
    default:
        return fields->map == MAP_0F3A ? 'B' : 'x';
    }
}

static bool read_operands(struct fields *fields)
{
    size_t full_size = fields->is_16_bit && !(fields->rex & REX_W) ? 2 : 4, size = 0;
    char layout = layout_of(fields);

    if (layout == 'x' || (!IS_64 && fields->has_short_address))
        return false;
    if (layout == 'm' || layout == 'B' || layout == 'Z')
        read_modrm(fields);
    /* Of the group f6 and f7, only TEST has an immediate. */
    if (fields->map == MAP_PLAIN && (fields->opcode | 1) == 0xf7 && (fields->reg & 7) < 2)
        layout = fields->opcode & 1 ? 'z' : 'b';

    if (layout == 'b' || layout == 'B')
        size = 1;
    else if (layout == 'z' || layout == 'Z')
        size = full_size;
    else if (layout == 'v')
        size = fields->rex & REX_W ? 8 : full_size;
    else if (layout == 'w')
        size = 2;
    else if (layout == 'o')
        size = fields->has_short_address ? 4 : WORD;
    fields->immediate = take(fields, size);
    return true;
}

static void spoil(struct instruction *out, unsigned number)
{
    out->spoiled |= UINT32_C(1) << dwarf_number(number);
}

static void spoil_all(struct instruction *out, unsigned numbers)
{
    for (; numbers; numbers &= numbers - 1)
        spoil(out, (unsigned)__builtin_ctz(numbers));
}

static unsigned register_in_opcode(const struct fields *fields)
{
    return (fields->opcode & 7) | (fields->rex & REX_B ? 8 : 0);
}

/* `letter` is one of those in the tables of what is written. */
static void note_writes(const struct fields *fields, char letter, struct instruction *out)
{
    /* Without REX, the byte registers 4 to 7 are the second bytes of 0 to 3. */
    unsigned mask = letter >= 'A' && letter <= 'Z' && !fields->rex ? 3 : 15;
    int kind = letter | 0x20;

    if (kind == 'r' || kind == 'x')
        spoil(out, fields->reg & mask);
    if ((kind == 'm' || kind == 'x') && !fields->has_memory)
        spoil(out, fields->rm & mask);
    else if (kind == 'm' || kind == 'x' || kind == '?' || kind == 's')
        out->may_store = true;
    if (kind == 'o')
        spoil(out, register_in_opcode(fields) & mask);
    else if (kind == 'a' || kind == 'd')
        spoil_all(out, 1 << AX | (kind == 'd') << DX);
    else if (kind == 's')
        spoil_all(out, 1 << AX | 1 << CX | 1 << SI | 1 << DI);
}

static bool moves_words(const struct fields *fields)
{
    return IS_64 ? fields->rex & REX_W : !fields->is_16_bit;
}

static void read_rm(const struct fields *fields, unsigned operand, struct instruction *out)
{
    if (fields->has_memory)
        instruction_add(out, EFFECT_LOAD, operand, fields->base, fields->displacement);
    else
        instruction_add(out, EFFECT_SET, operand, dwarf_number(fields->rm), 0);
}

static void write_rm(const struct fields *fields, unsigned operand, struct instruction *out)
{
    if (fields->has_memory)
        instruction_add(out, EFFECT_STORE, operand, fields->base, fields->displacement);
    else
        instruction_add(out, EFFECT_SET, dwarf_number(fields->rm), operand, 0);
}

/* Puts the immediate into a spare operand. */
static unsigned constant(const struct fields *fields, struct instruction *out)
{
    instruction_add(out, EFFECT_SET, OPERAND_TARGET, OPERAND_ZERO, fields->immediate);
    return OPERAND_TARGET;
}

static void push(const struct fields *fields, unsigned operand, struct instruction *out)
{
    instruction_add(out, EFFECT_STORE, operand, ARCH_SP, -WORD);
    instruction_add(out, EFFECT_SET, ARCH_SP, ARCH_SP, -WORD);
    if (fields->is_16_bit)
        out->flow = FLOW_STOP;
}

static void pop(const struct fields *fields, unsigned operand, struct instruction *out)
{
    instruction_add(out, EFFECT_SET, ARCH_SP, ARCH_SP, WORD);
    instruction_add(out, EFFECT_LOAD, operand, ARCH_SP, -WORD);
    if (fields->is_16_bit)
        out->flow = FLOW_STOP;
}

/* Opcodes 80 to 83: ADD, OR, ADC, SBB, AND, SUB, XOR or CMP with a constant. */
static void describe_arithmetic(const struct fields *fields, struct instruction *out)
{
    enum { ADD = 0, AND = 4, SUB = 5, CMP = 7 };
    unsigned operation = fields->reg & 7, operand = dwarf_number(fields->rm);
    uintptr_t negated = -(uintptr_t)fields->immediate;
    bool is_whole_register = fields->opcode != 0x80 && !fields->has_memory && moves_words(fields);

    if (is_whole_register && (operation == ADD || operation == SUB))
        instruction_add(out, EFFECT_SET, operand, operand,
                        operation == ADD ? fields->immediate : (intptr_t)negated);
    else if (is_whole_register && operation == AND && negated > 1 && !(negated & (negated - 1)))
        instruction_add(out, EFFECT_ALIGN, operand, operand, __builtin_ctzl(negated));
    else if (operation != CMP)
        note_writes(fields, fields->opcode == 0x80 ? 'M' : 'm', out);
}

static void describe_move(const struct fields *fields, struct instruction *out)
{
    unsigned operand = dwarf_number(fields->reg);

    if (!moves_words(fields))
        note_writes(fields, fields->opcode == 0x89 || fields->opcode == 0xc7 ? 'm' : 'r', out);
    else if (fields->opcode == 0x89)
        write_rm(fields, operand, out);
    else if (fields->opcode == 0x8b)
        read_rm(fields, operand, out);
    else if (fields->opcode == 0x8d)
        instruction_add(out, EFFECT_SET, operand, fields->base, fields->displacement);
    else
        write_rm(fields, constant(fields, out), out);
}

/* Opcode ff: INC, DEC, CALL, a far CALL, JMP, a far JMP or PUSH. */
static void describe_last_group(const struct fields *fields, struct instruction *out)
{
    switch (fields->reg & 7) {
    case 0:
    case 1:
        note_writes(fields, 'm', out);
        break;
    case 2:
        instruction_transfer(out, FLOW_CALL, 0);
        break;
    case 4:
        read_rm(fields, OPERAND_TARGET, out);
        instruction_transfer(out, FLOW_JUMP, 0);
        break;
    case 6:
        read_rm(fields, OPERAND_TARGET, out);
        push(fields, OPERAND_TARGET, out);
        break;
    default:
        out->flow = FLOW_STOP;
    }
}

static void describe_plain(const struct fields *fields, uintptr_t next, struct instruction *out)
{
    uintptr_t target = next + (uintptr_t)fields->immediate;
    unsigned in_opcode = dwarf_number(register_in_opcode(fields));

    switch (fields->opcode) {
    case 0x50 ... 0x57:
        push(fields, in_opcode, out);
        break;
    case 0x58 ... 0x5f:
        pop(fields, in_opcode, out);
        break;
    case 0x68:
    case 0x6a:
        push(fields, constant(fields, out), out);
        break;
    case 0x9c:
        push(fields, OPERAND_UNKNOWN, out);
        break;
    case 0x8f: /* POP r/m, or the prefix of AMD's XOP */
        pop(fields, OPERAND_TARGET, out);
        write_rm(fields, OPERAND_TARGET, out);
        out->flow = fields->reg & 7 ? FLOW_STOP : out->flow;
        break;
    case 0x9d:
        pop(fields, OPERAND_TARGET, out);
        break;
    case 0x80 ... 0x83:
        describe_arithmetic(fields, out);
        break;
    case 0x89 ... 0x8d:
    case 0xc7:
        describe_move(fields, out);
        break;
    case 0x90 ... 0x97: /* XCHG with AX, of which NOP is one */
        if (register_in_opcode(fields) != AX)
            spoil_all(out, 1 << AX | 1 << register_in_opcode(fields));
        break;
    case 0xb8 ... 0xbf:
        instruction_add(
            out, EFFECT_SET, in_opcode, fields->is_16_bit ? OPERAND_UNKNOWN : OPERAND_ZERO,
            moves_words(fields) ? fields->immediate : (intptr_t)(uint32_t)fields->immediate);
        break;
    case 0xc2:
    case 0xc3:
        pop(fields, OPERAND_TARGET, out);
        out->flow = FLOW_RETURN;
        out->popped_arguments = fields->immediate != 0;
        break;
    case 0xc9: /* LEAVE */
        instruction_add(out, EFFECT_SET, ARCH_SP, ARCH_FP, 0);
        pop(fields, ARCH_FP, out);
        break;
    case 0xcd: /* only INT 0x80, a system call, comes back */
        spoil(out, AX);
        out->flow = (uint8_t)fields->immediate == 0x80 ? FLOW_NEXT : FLOW_STOP;
        break;
    case 0xdf: /* among them FNSTSW AX */
        note_writes(fields, fields->has_memory ? '?' : 'a', out);
        break;
    case 0xe0 ... 0xe3: /* LOOP */
        spoil(out, CX);
        instruction_transfer(out, FLOW_BRANCH, target);
        break;
    case 0xe8: /* a call of the next instruction is how i386 code reads its PC */
        if (target == next)
            push(fields, OPERAND_UNKNOWN, out);
        else
            instruction_transfer(out, FLOW_CALL, target);
        break;
    case 0xe9:
    case 0xeb:
        instruction_transfer(out, FLOW_JUMP, target);
        break;
    case 0xf6:
    case 0xf7: /* TEST twice, NOT, NEG, and four that multiply and divide */
        note_writes(fields, (fields->opcode & 1 ? "--mmdddd" : "--MMaaaa")[fields->reg & 7], out);
        break;
    case 0xff:
        describe_last_group(fields, out);
        break;
    default:
        instruction_transfer(out, FLOW_BRANCH, target);
    }
}

static void describe_escaped(const struct fields *fields, uintptr_t next, struct instruction *out)
{
    switch (fields->opcode) {
    case 0x01: /* XGETBV, RDTSCP and their kin */
    case 0xa2: /* CPUID */
        spoil_all(out, 1 << AX | 1 << CX | 1 << DX | (fields->opcode == 0xa2) << BX);
        break;
    case 0x05: /* SYSCALL */
        spoil_all(out, 1 << AX | 1 << CX | IS_64 << R11);
        out->may_store = true;
        break;
    case 0x78:
    case 0x79: /* conversions to unsigned integers; without EVEX, AMD's with odd operands */
        note_writes(fields, fields->repeat ? 'r' : '-', out);
        out->flow = fields->is_vex ? FLOW_NEXT : FLOW_STOP;
        break;
    case 0x7e: /* MOVD from a vector, or with f3 a move between vectors */
        note_writes(fields, fields->repeat && fields->map == MAP_0F ? '-' : 'm', out);
        break;
    case 0xae: /* fences and saves of state; with f3, RDFSBASE */
        note_writes(fields, fields->repeat ? 'm' : '?', out);
        break;
    case 0xb0:
    case 0xb1:
    case 0xc7: /* CMPXCHG and RDRAND */
        note_writes(fields, fields->opcode == 0xb0 ? 'M' : 'm', out);
        note_writes(fields, 'd', out);
        break;
    case 0xba: /* BT, and the three that change the bit */
        note_writes(fields, (fields->reg & 7) == 4 ? '-' : 'm', out);
        break;
    default:
        instruction_transfer(out, FLOW_BRANCH, next + (uintptr_t)fields->immediate);
    }
}

/* Nearly all of the maps with three-byte opcodes work on vectors. */
static void describe_long(const struct fields *fields, struct instruction *out)
{
    uint8_t opcode = fields->opcode;

    out->may_store = fields->has_memory;
    if (opcode >= 0xf0) {
        /* BLSR and its kin write the register that VEX names, and MULX that one as well. */
        if (opcode != 0xf3)
            spoil(out, fields->reg);
        if (fields->is_vex && (opcode == 0xf3 || opcode == 0xf6))
            spoil(out, fields->vex_register);
    } else if (fields->map == MAP_0F3A && opcode >= 0x14 && opcode <= 0x17) { /* PEXTR */
        note_writes(fields, 'm', out);
    } else if (fields->map == MAP_0F3A && (opcode | 2) == 0x63) { /* PCMPxSTRI */
        spoil(out, CX);
    }
}

static void describe(const struct fields *fields, uintptr_t next, struct instruction *out)
{
    uint8_t opcode = fields->opcode;
    char letter = (fields->map == MAP_PLAIN ? plain_writes : escaped_writes)[opcode];

    /* ADD and SUB of registers, with which large frames are made */
    if (fields->map == MAP_PLAIN && (opcode == 0x01 || opcode == 0x29) && !fields->has_memory &&
        moves_words(fields))
        instruction_add(out, opcode == 0x01 ? EFFECT_ADD : EFFECT_SUBTRACT,
                        dwarf_number(fields->rm), dwarf_number(fields->rm),
                        (intptr_t)dwarf_number(fields->reg));
    else if (fields->map != MAP_PLAIN && fields->map != MAP_0F && fields->map != MAP_HALF_0F)
        describe_long(fields, out);
    else if (fields->is_vex && (opcode >> 4 == 4 || opcode >> 4 == 9)) /* mask registers */
        note_writes(fields, opcode == 0x93 ? 'r' : '?', out);
    else if (letter != '*')
        note_writes(fields, letter, out);
    else if (fields->map == MAP_PLAIN)
        describe_plain(fields, next, out);
    else
        describe_escaped(fields, next, out);
}

void arch_decode(const uint8_t *code, uintptr_t pc, struct instruction *instruction)
{
    struct fields fields = {.at = code};

    instruction_begin(instruction);
    read_prefixes(&fields);
    read_opcode(&fields);

    bool is_understood = read_operands(&fields) && fields.at - code <= LONGEST;
    instruction->size = (uint8_t)(fields.at - code);
    if (fields.is_pc_relative)
        fields.displacement = (intptr_t)(pc + instruction->size + (uintptr_t)fields.displacement);
    if (is_understood)
        describe(&fields, pc + instruction->size, instruction);
    else
        instruction->flow = FLOW_STOP;
}

#endif
