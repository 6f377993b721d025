#include "symbols/dwarf_open.h"

#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "util/text.h"

enum { COMPRESSED_BY_ZSTD = 2 }; /* ELFCOMPRESS_ZSTD, which older <elf.h> lack */

/* libdw decompresses every section that it knows, and these large ones never name code. */
static bool is_unused(const char *name)
{
    static const char *const prefixes[] = {".debug_loc", ".debug_mac", ".debug_pub", ".debug_frame",
                                           ".debug_aranges"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(name, prefixes[i]))
            return true;
    return false;
}

/* libelf knows only zlib before version 0.189. */
static bool decompress_zstd(struct dwarf_file *result, const struct elf_file *file,
                            Elf_Scn *section)
{
    GElf_Chdr header;
    if (!gelf_getchdr(section, &header) || header.ch_type != COMPRESSED_BY_ZSTD)
        return false;
    Elf_Data *data = elf_getdata(section, NULL);
    size_t skip = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
    void *plain = malloc(header.ch_size);
    if (!plain)
        return false;
    ARRAY_PUSH(result->buffers, plain);
    if (ZSTD_decompress(plain, header.ch_size, (char *)data->d_buf + skip, data->d_size - skip) !=
        header.ch_size)
        return false;
    data->d_buf = plain;
    data->d_size = header.ch_size;
    data->d_type = ELF_T_BYTE;
    return true;
}

bool dwarf_file_open(struct dwarf_file *result, struct elf_file *file)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_file_next_section(file, section, &header));) {
        if (!(header.sh_flags & SHF_COMPRESSED))
            continue;
        if (is_unused(elf_file_section_name(file, &header)))
            header.sh_type = SHT_NOBITS;
        else if (decompress_zstd(result, file, section))
            header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
        gelf_update_shdr(section, &header);
    }
    result->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    if (!result->dwarf)
        complain("%s: its debug information is not used: %s", file->path, dwarf_errmsg(-1));
    return result->dwarf;
}

void dwarf_file_close(struct dwarf_file *file)
{
    dwarf_end(file->dwarf);
    for (size_t i = 0; i < file->buffers.count; i++)
        free(file->buffers.items[i]);
    free((void *)file->buffers.items);
}
