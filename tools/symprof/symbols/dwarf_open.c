#include "symbols/dwarf_open.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "util/text.h"

#define MAX_SECTION_SIZE (UINT64_C(4) << 30) /* that DWARF's usual offsets can span */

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

static bool decompress_zlib(void *plain, size_t plain_size, const void *packed, size_t size)
{
    struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
    bool ok = state && libdeflate_zlib_decompress(state, packed, size, plain, plain_size, NULL) ==
                           LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(state);
    return ok;
}

/* libelf could do this, but takes three times as long, and knows no zstd before version 0.189. */
static bool decompress(struct dwarf_file *result, const struct elf_file *file, Elf_Scn *section)
{
    GElf_Chdr header;
    void *plain = gelf_getchdr(section, &header) && header.ch_size <= MAX_SECTION_SIZE
                      ? xcalloc(header.ch_size, 1)
                      : NULL;
    if (!plain)
        return false;
    ARRAY_PUSH(result->buffers, plain);
    Elf_Data *data = elf_getdata(section, NULL);
    size_t skip = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT), size = data->d_size - skip;
    const char *packed = (const char *)data->d_buf + skip;
    if (header.ch_type == COMPRESSED_BY_ZSTD
            ? ZSTD_decompress(plain, header.ch_size, packed, size) != header.ch_size
            : !decompress_zlib(plain, header.ch_size, packed, size))
        return false;
    data->d_buf = plain;
    data->d_size = header.ch_size;
    data->d_type = ELF_T_BYTE;
    return true;
}

bool dwarf_file_open(struct dwarf_file *result, struct elf_file *file, struct error *error)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_file_next_section(file, section, &header));) {
        if (!(header.sh_flags & SHF_COMPRESSED))
            continue;
        if (is_unused(elf_file_section_name(file, &header)))
            header.sh_type = SHT_NOBITS;
        else if (decompress(result, file, section))
            header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
        gelf_update_shdr(section, &header);
    }
    result->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    return result->dwarf ||
           fail(error, "%s: its debug information is not used: %s", file->path, dwarf_errmsg(-1));
}

void dwarf_file_close(struct dwarf_file *file)
{
    dwarf_end(file->dwarf);
    for (size_t i = 0; i < file->buffers.count; i++)
        free(file->buffers.items[i]);
    free((void *)file->buffers.items);
}
