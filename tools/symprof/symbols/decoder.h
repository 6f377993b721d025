/* Capstone, set up for the architecture of a file. */
#ifndef SYMPROF_SYMBOLS_DECODER_H
#define SYMPROF_SYMBOLS_DECODER_H

#include <capstone/capstone.h>

#include "symbols/elf_file.h"

struct decoder {
    csh handle;
    cs_arch architecture;
    cs_insn *instruction; /* the last one decoded, with its operands */
};

/* False unless the file is for x86-64, i386 or AArch64. */
bool decoder_open(struct decoder *decoder, const struct elf_file *file);
void decoder_close(struct decoder *decoder);

/* Decodes the instruction at the start of `extent`, whose bytes are at `code`. If Capstone does not
 * know it, the instruction's id is 0 and its size the least that there can be. */
const cs_insn *decoder_decode(struct decoder *decoder, const uint8_t *code, struct extent extent);

/* Where the last instruction goes, if it is a direct call or jump. */
bool decoder_branch_target(const struct decoder *decoder, uint64_t *target);

enum control {
    CONTROL_GOES_ON, /* to the next instruction, perhaps after a call */
    CONTROL_BRANCHES,
    CONTROL_LEAVES, /* a return, or a jump without a condition */
};

enum control decoder_control(const struct decoder *decoder);

#endif
