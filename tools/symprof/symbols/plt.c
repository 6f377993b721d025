#include "symbols/plt.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/decoder.h"
#include "util/text.h"

/* Linkers differ in the size and shape of stubs, so they are found by their instructions:
 *
 *   x86-64   [endbr64]  jmp *slot(%rip)
 *   i386     [endbr32]  jmp *slot, or jmp *offset(%ebx) from the start of the GOT
 *   AArch64  [bti c]    adrp x16, page; ldr x17, [x16, offset]; ...; br x17
 */
struct stub_scan {
    struct plt *plt;
    const struct elf_file *file;
    struct range_index slots; /* an item is the stub that jumps through the slot */
    uint64_t got, page;
    uint64_t stub_start;
    bool stub_has_slot;
};

static const uint8_t AARCH64_BTI_C[] = {0x5f, 0x24, 0x03, 0xd5};

static bool is_plt(const struct elf_file *file, const GElf_Shdr *header)
{
    const char *name = elf_file_section_name(file, header);
    return starts_with(name, ".plt") || strcmp(name, ".iplt") == 0;
}

static void end_stub(struct stub_scan *scan, uint64_t end)
{
    if (end == scan->stub_start)
        return;
    range_index_add(&scan->plt->stubs, scan->stub_start, end, scan->plt->targets.count);
    ARRAY_PUSH(scan->plt->targets, NULL);
    scan->stub_start = end;
    scan->stub_has_slot = false;
}

static void note_slot(struct stub_scan *scan, uint64_t slot)
{
    range_index_add(&scan->slots, slot, slot + 1, scan->plt->targets.count);
    scan->stub_has_slot = true;
}

static void scan_x86(struct stub_scan *scan, const cs_insn *instruction)
{
    if (instruction->id == X86_INS_ENDBR64 || instruction->id == X86_INS_ENDBR32)
        end_stub(scan, instruction->address);
    const cs_x86_op *operand = &instruction->detail->x86.operands[0];
    if (instruction->id != X86_INS_JMP || operand->type != X86_OP_MEM)
        return;
    if (scan->stub_has_slot)
        end_stub(scan, instruction->address);
    uint64_t offset = (uint64_t)operand->mem.disp;
    if (operand->mem.base == X86_REG_RIP)
        note_slot(scan, instruction->address + instruction->size + offset);
    else
        note_slot(scan, (uint32_t)(operand->mem.base == X86_REG_EBX ? scan->got + offset : offset));
}

static void scan_aarch64(struct stub_scan *scan, const cs_insn *instruction)
{
    const cs_arm64_op *operand = &instruction->detail->arm64.operands[1];
    if (instruction->id && memcmp(instruction->bytes, AARCH64_BTI_C, sizeof AARCH64_BTI_C) == 0) {
        end_stub(scan, instruction->address);
    } else if (instruction->id == ARM64_INS_ADRP) {
        if (scan->stub_has_slot)
            end_stub(scan, instruction->address);
        scan->page = (uint64_t)operand->imm;
    } else if (instruction->id == ARM64_INS_LDR && operand->type == ARM64_OP_MEM) {
        note_slot(scan, scan->page + (uint64_t)operand->mem.disp);
    }
}

static void scan_section(struct stub_scan *scan, struct decoder *decoder, struct extent rest)
{
    const uint8_t *code = elf_file_bytes(scan->file, rest);
    if (!code)
        return;
    scan->stub_start = rest.start;
    while (rest.start < rest.end) {
        const cs_insn *instruction = decoder_decode(decoder, code, rest);
        if (decoder->architecture == CS_ARCH_X86)
            scan_x86(scan, instruction);
        else
            scan_aarch64(scan, instruction);
        code += instruction->size;
        rest.start += instruction->size;
    }
    end_stub(scan, rest.end);
}

/* i386 relocations have no addend: it is what the slot holds. */
static bool read_relocation(const struct elf_file *file, Elf_Data *data, int index, GElf_Rela *out)
{
    if (data->d_type == ELF_T_RELA)
        return gelf_getrela(data, index, out);
    GElf_Rel bare;
    if (!gelf_getrel(data, index, &bare))
        return false;
    uint32_t addend = 0;
    const uint8_t *slot =
        elf_file_bytes(file, (struct extent){bare.r_offset, bare.r_offset + sizeof addend});
    if (slot)
        memcpy(&addend, slot, sizeof addend);
    *out = (GElf_Rela){bare.r_offset, bare.r_info, addend};
    return true;
}

static const char *relocation_target(const struct elf_file *file, const GElf_Shdr *relocations,
                                     const GElf_Rela *relocation,
                                     const struct symbol_table *symbols)
{
    if (GELF_R_SYM(relocation->r_info) == 0) {
        uint64_t resolver = (uint64_t)relocation->r_addend;
        const char *name = symbol_table_indirect_name(symbols, resolver);
        return name ? name : intern_format("%s+0x%" PRIx64, base_name(file->path), resolver);
    }
    Elf_Scn *table = elf_getscn(file->elf, relocations->sh_link);
    GElf_Shdr header;
    GElf_Sym symbol;
    if (!gelf_getshdr(table, &header) ||
        !gelf_getsym(elf_getdata(table, NULL), (int)GELF_R_SYM(relocation->r_info), &symbol))
        return NULL;
    return elf_strptr(file->elf, header.sh_link, symbol.st_name);
}

static void name_stubs(const struct stub_scan *scan, const struct symbol_table *symbols)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         (section = elf_file_next_section(scan->file, section, &header));) {
        if ((header.sh_type != SHT_RELA && header.sh_type != SHT_REL) ||
            !(header.sh_flags & SHF_ALLOC))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Rela relocation;
        for (int i = 0; data && read_relocation(scan->file, data, i, &relocation); i++) {
            const struct range *slot = range_index_find(&scan->slots, relocation.r_offset);
            if (slot)
                scan->plt->targets.items[slot->item] =
                    relocation_target(scan->file, &header, &relocation, symbols);
        }
    }
}

static void read_stubs(struct plt *plt, const struct elf_file *file,
                       const struct symbol_table *symbols)
{
    plt->is_read = true;
    struct decoder decoder;
    if (!decoder_open(&decoder, file))
        return;
    struct stub_scan scan = {.plt = plt, .file = file};
    GElf_Shdr header;
    if (elf_file_section(file, ".got.plt", &header) || elf_file_section(file, ".got", &header))
        scan.got = header.sh_addr;
    for (Elf_Scn *section = NULL; (section = elf_file_next_section(file, section, &header));)
        if (is_plt(file, &header))
            scan_section(&scan, &decoder,
                         (struct extent){header.sh_addr, header.sh_addr + header.sh_size});
    decoder_close(&decoder);
    range_index_sort(&plt->stubs);
    range_index_sort(&scan.slots);
    name_stubs(&scan, symbols);
    range_index_release(&scan.slots);
}

static bool lies_in_plt(const struct elf_file *file, uint64_t address)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_file_next_section(file, section, &header));)
        if (address - header.sh_addr < header.sh_size && is_plt(file, &header))
            return true;
    return false;
}

bool plt_find(struct plt *plt, const struct elf_file *file, const struct symbol_table *symbols,
              uint64_t address, struct symbol *symbol)
{
    if (!plt->is_read && lies_in_plt(file, address))
        read_stubs(plt, file, symbols);
    const struct range *stub = range_index_find(&plt->stubs, address);
    if (!stub)
        return false;
    /* The stubs without a target are those that lead a first call into the loader. */
    const char *target = plt->targets.items[stub->item];
    *symbol =
        (struct symbol){.name = intern_format("%s" PLT_SUFFIX, target ? target : "[lazy binding]"),
                        .file = intern(""),
                        .extent = {stub->start, stub->end}};
    return true;
}

void plt_release(struct plt *plt)
{
    range_index_release(&plt->stubs);
    free(plt->targets.items);
}
