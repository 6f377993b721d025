#include "symbols/decoder.h"

#include <string.h>

bool decoder_open(struct decoder *decoder, const struct elf_file *file)
{
    int machine = file->header.e_machine;
    if (machine != EM_X86_64 && machine != EM_386 && machine != EM_AARCH64)
        return false;
    decoder->architecture = machine == EM_AARCH64 ? CS_ARCH_ARM64 : CS_ARCH_X86;
    cs_mode mode = machine == EM_AARCH64 ? CS_MODE_ARM
                   : machine == EM_386   ? CS_MODE_32
                                         : CS_MODE_64;
    if (cs_open(decoder->architecture, mode, &decoder->handle) != CS_ERR_OK)
        return false;
    if (decoder->architecture == CS_ARCH_X86)
        cs_option(decoder->handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
    cs_option(decoder->handle, CS_OPT_DETAIL, CS_OPT_ON);
    decoder->instruction = cs_malloc(decoder->handle);
    if (!decoder->instruction)
        die("out of memory");
    return true;
}

void decoder_close(struct decoder *decoder)
{
    cs_free(decoder->instruction, 1);
    cs_close(&decoder->handle);
}

const cs_insn *decoder_decode(struct decoder *decoder, const uint8_t *code, struct extent extent)
{
    cs_insn *instruction = decoder->instruction;
    size_t size = extent.end - extent.start;
    uint64_t address = extent.start;
    if (!cs_disasm_iter(decoder->handle, &code, &size, &address, instruction)) {
        instruction->id = 0;
        instruction->address = extent.start;
        instruction->size = decoder->architecture == CS_ARCH_ARM64 && size >= 4 ? 4 : 1;
    }
    return instruction;
}

bool decoder_branch_target(const struct decoder *decoder, uint64_t *target)
{
    const cs_insn *instruction = decoder->instruction;
    if (instruction->id == 0 || !(cs_insn_group(decoder->handle, instruction, CS_GRP_JUMP) ||
                                  cs_insn_group(decoder->handle, instruction, CS_GRP_CALL)))
        return false;
    if (decoder->architecture == CS_ARCH_X86) {
        const cs_x86 *x86 = &instruction->detail->x86;
        if (x86->op_count != 1 || x86->operands[0].type != X86_OP_IMM)
            return false;
        *target = (uint64_t)x86->operands[0].imm;
        return true;
    }
    const cs_arm64 *arm = &instruction->detail->arm64;
    if (arm->op_count == 0 || arm->operands[arm->op_count - 1].type != ARM64_OP_IMM)
        return false;
    *target = (uint64_t)arm->operands[arm->op_count - 1].imm;
    return true;
}

enum control decoder_control(const struct decoder *decoder)
{
    static const char *const leaving[] = {"jmp", "jmpl", "jmpq", "ud2", "hlt", "b", "br", "brk"};
    const cs_insn *instruction = decoder->instruction;
    const char *space = strrchr(instruction->mnemonic, ' '); /* after a prefix */
    const char *mnemonic = space ? space + 1 : instruction->mnemonic;
    if (strncmp(mnemonic, "ret", strlen("ret")) == 0)
        return CONTROL_LEAVES;
    for (size_t i = 0; i < COUNT_OF(leaving); i++)
        if (strcmp(mnemonic, leaving[i]) == 0)
            return CONTROL_LEAVES;
    /* Capstone counts AArch64's calls among the jumps. */
    bool is_call = strcmp(mnemonic, "bl") == 0 || strcmp(mnemonic, "blr") == 0;
    return !is_call && cs_insn_group(decoder->handle, instruction, CS_GRP_JUMP) ? CONTROL_BRANCHES
                                                                                : CONTROL_GOES_ON;
}
