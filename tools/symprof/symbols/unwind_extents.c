#include "symbols/unwind_extents.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

/* libdw splits .eh_frame into entries, but leaves the addresses in them encoded. */
struct eh_frame {
    const unsigned char *ident;
    Elf_Data *data;
    uint64_t address;
};

enum { FORMAT_MASK = 0x0f, BASE_MASK = 0x70 };

/* 0 for the variable-length formats, which no toolchain uses for addresses. */
static size_t encoded_size(const struct eh_frame *frame, uint8_t encoding)
{
    switch (encoding & FORMAT_MASK & ~DW_EH_PE_signed) {
    case DW_EH_PE_absptr:
        return frame->ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    case DW_EH_PE_udata2:
        return 2;
    case DW_EH_PE_udata4:
        return 4;
    case DW_EH_PE_udata8:
        return 8;
    default:
        return 0;
    }
}

static uint64_t read_number(const struct eh_frame *frame, const uint8_t *bytes, uint8_t encoding)
{
    size_t size = encoded_size(frame, encoding);
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[frame->ident[EI_DATA] == ELFDATA2MSB ? i : size - 1 - i];
    uint64_t sign = size && (encoding & DW_EH_PE_signed) ? UINT64_C(1) << (size * 8 - 1) : 0;
    return (value ^ sign) - sign;
}

/* How the functions that share the CIE at this offset encode their addresses. */
static uint8_t address_encoding(const struct eh_frame *frame, Dwarf_Off offset)
{
    Dwarf_CFI_Entry entry;
    Dwarf_Off next;
    if (dwarf_next_cfi(frame->ident, frame->data, true, offset, &next, &entry) != 0 ||
        !dwarf_cfi_cie_p(&entry))
        return DW_EH_PE_omit;
    size_t at = 0;
    for (const char *letter = entry.cie.augmentation;
         *letter && at < entry.cie.augmentation_data_size; letter++) {
        if (*letter == 'R')
            return entry.cie.augmentation_data[at];
        if (*letter == 'P')
            at += 1 + encoded_size(frame, entry.cie.augmentation_data[at]);
        else if (*letter == 'L')
            at++;
    }
    return DW_EH_PE_absptr;
}

static void add_function(const struct eh_frame *frame, const Dwarf_FDE *function, uint8_t encoding,
                         struct range_index *extents)
{
    size_t size = encoded_size(frame, encoding);
    if (size == 0 || function->end - function->start < (ptrdiff_t)(2 * size))
        return;
    uint64_t start = read_number(frame, function->start, encoding);
    if ((encoding & BASE_MASK) == DW_EH_PE_pcrel)
        start += frame->address + (uint64_t)(function->start - (uint8_t *)frame->data->d_buf);
    uint64_t length = read_number(frame, function->start + size, encoding);
    range_index_add(extents, start, start + length, 0);
}

void unwind_extents_read(const struct elf_file *file, struct range_index *extents)
{
    GElf_Shdr header;
    Elf_Data *data = elf_rawdata(elf_file_section(file, ".eh_frame", &header), NULL);
    if (!data || !data->d_buf)
        return;
    struct eh_frame frame = {file->header.e_ident, data, header.sh_addr};
    Dwarf_Off next, cie = (Dwarf_Off)-1;
    uint8_t encoding = DW_EH_PE_omit;
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off offset = 0; dwarf_next_cfi(frame.ident, data, true, offset, &next, &entry) == 0;
         offset = next) {
        if (dwarf_cfi_cie_p(&entry))
            continue;
        if (entry.fde.CIE_pointer != cie) {
            cie = entry.fde.CIE_pointer;
            encoding = address_encoding(&frame, cie);
        }
        add_function(&frame, &entry.fde, encoding, extents);
    }
    range_index_sort(extents);
}
