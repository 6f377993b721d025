#include "symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/fingerprint.h"
#include "util/text.h"

enum { SMALLEST_PAGE = 4096, LARGEST_PAGE = 65536 };

const char *build_id_text(const void *bytes, size_t size)
{
    char *text = xcalloc(size * 2 + 1, 1);
    for (size_t i = 0; i < size; i++)
        snprintf(text + i * 2, 3, "%02x", ((const uint8_t *)bytes)[i]);
    return intern_owned(text);
}

Elf_Scn *elf_file_next_section(const struct elf_file *file, Elf_Scn *section, GElf_Shdr *header)
{
    section = elf_nextscn(file->elf, section);
    return section && gelf_getshdr(section, header) ? section : NULL;
}

const char *elf_file_section_name(const struct elf_file *file, const GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(file->elf, &names) != 0)
        return "";
    const char *name = elf_strptr(file->elf, names, header->sh_name);
    return name ? name : "";
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
    GElf_Shdr unwanted;
    if (!header)
        header = &unwanted;
    for (Elf_Scn *section = NULL; (section = elf_file_next_section(file, section, header));)
        if (header->sh_type != SHT_NOBITS && strcmp(elf_file_section_name(file, header), name) == 0)
            return section;
    return NULL;
}

Elf_Data *elf_file_section_data(const struct elf_file *file, const char *name)
{
    Elf_Data *data = elf_getdata(elf_file_section(file, name, NULL), NULL);
    return data && data->d_buf ? data : NULL;
}

bool elf_file_has_dwarf(const struct elf_file *file)
{
    return elf_file_section(file, ".debug_info", NULL) ||
           elf_file_section(file, ".zdebug_info", NULL);
}

bool elf_file_was_made_by(const struct elf_file *file, const char *tool)
{
    Elf_Data *comments = elf_file_section_data(file, ".comment");
    return comments && memmem(comments->d_buf, comments->d_size, tool, strlen(tool));
}

/* Finds the first executable segment whose number is at least `*index`. */
static bool find_code_segment(const struct elf_file *file, int *index, GElf_Phdr *segment)
{
    for (; gelf_getphdr(file->elf, *index, segment); ++*index)
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
            return true;
    return false;
}

static void index_code(struct elf_file *file)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_file_next_section(file, section, &header));) {
        if (!(header.sh_flags & SHF_EXECINSTR))
            continue;
        range_index_add(&file->code, header.sh_addr, header.sh_addr + header.sh_size, 0);
        file->holds_code |= header.sh_type != SHT_NOBITS;
    }
    if (file->code.ranges.count == 0) {
        GElf_Phdr segment;
        for (int i = 0; find_code_segment(file, &i, &segment); i++) {
            range_index_add(&file->code, segment.p_vaddr, segment.p_vaddr + segment.p_memsz, 0);
            file->holds_code = true;
        }
    }
    range_index_sort(&file->code);
}

/* libelf takes a file that ends before its section table for one without sections. */
static bool is_cut(const struct elf_file *file)
{
    size_t sections;
    return elf_getshdrnum(file->elf, &sections) != 0 || (sections == 0 && file->header.e_shnum > 0);
}

/* Takes over the descriptor and `elf`. */
static struct elf_file *adopt(const char *path, int fd, Elf *elf, struct error *error)
{
    struct elf_file *file = xcalloc(1, sizeof *file);
    *file = (struct elf_file){.path = intern(path), .fd = fd, .elf = elf};
    bool is_elf = gelf_getehdr(elf, &file->header);
    if (!is_elf || is_cut(file)) {
        fail(error, is_elf ? "the file is cut short" : "not an ELF file");
        elf_file_close(file);
        return NULL;
    }
    const void *id = NULL;
    ssize_t id_size = dwelf_elf_gnu_build_id(elf, &id);
    file->build_id = build_id_text(id, id_size > 0 ? (size_t)id_size : 0);
    index_code(file);
    return file;
}

struct elf_file *elf_file_open(const char *path, struct error *error)
{
    /* The path comes from a profile, and merely opening a device or a FIFO can have effects. */
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        fail(error, "not a regular file");
        return NULL;
    }
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 || fstat(fd, &status) != 0) {
        fail(error, "%s", strerror(errno));
        return NULL;
    }
    elf_version(EV_CURRENT);
    /* Private, so that section headers can be changed in memory. */
    struct elf_file *file = adopt(path, fd, elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL), error);
    if (file)
        file->modified = status.st_mtime;
    return file;
}

struct elf_file *elf_file_from_bytes(const char *name, const void *bytes, size_t size)
{
    int fd = memfd_create("symprof", MFD_CLOEXEC);
    if (fd < 0)
        return NULL;
    elf_version(EV_CURRENT);
    struct error ignored;
    Elf *elf = write(fd, bytes, size) == (ssize_t)size ? dwelf_elf_begin(fd) : NULL;
    return adopt(name, fd, elf, &ignored);
}

void elf_file_close(struct elf_file *file)
{
    if (!file)
        return;
    range_index_release(&file->code);
    elf_end(file->elf);
    close(file->fd);
    free(file);
}

struct extent elf_file_code_span(const struct elf_file *file, uint64_t *offset)
{
    struct extent code = {UINT64_MAX, 0};
    GElf_Phdr segment;
    for (int i = 0; find_code_segment(file, &i, &segment); i++) {
        if (segment.p_vaddr < code.start) {
            code.start = segment.p_vaddr;
            *offset = segment.p_offset;
        }
        code.end = segment.p_vaddr + segment.p_memsz;
    }
    return code;
}

static bool fills_pages(struct extent code, uint64_t page, uint64_t size)
{
    uint64_t end = (code.start & -page) + size;
    return end == code.end || end == ((code.end + page - 1) & -page);
}

/* A debug file keeps the segments' addresses but not their offsets. The mapping starts at the page
 * of the first executable segment, and its size tells how large pages were. */
static uint64_t mapping_address_from_size(const struct elf_file *file, uint64_t size)
{
    uint64_t unused;
    struct extent code = elf_file_code_span(file, &unused);
    for (uint64_t page = SMALLEST_PAGE; page <= LARGEST_PAGE; page *= 4)
        if (fills_pages(code, page, size))
            return code.start & -page;
    return code.start & -(uint64_t)SMALLEST_PAGE;
}

bool elf_file_fits_mapping(const struct elf_file *file, uint64_t offset, uint64_t size)
{
    uint64_t own_offset = 0;
    struct extent code = elf_file_code_span(file, &own_offset);
    for (uint64_t page = SMALLEST_PAGE; page <= LARGEST_PAGE; page *= 4)
        if (fills_pages(code, page, size) && (!file->holds_code || (own_offset & -page) == offset))
            return true;
    return false;
}

uint64_t elf_file_fingerprint(const struct elf_file *file)
{
    uint64_t unused;
    struct extent code = elf_file_code_span(file, &unused);
    struct fingerprint_parts parts = {.code_size = code.end - code.start};
    uint64_t headers_end =
        file->header.e_phoff + (uint64_t)file->header.e_phnum * file->header.e_phentsize;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        uint64_t start = segment.p_vaddr, head_end = MIN(segment.p_filesz, FINGERPRINT_FIRST_PAGE);
        if (segment.p_type == PT_GNU_EH_FRAME) {
            parts.index = elf_file_bytes(file, (struct extent){start, start + segment.p_filesz});
            parts.index_size = parts.index ? segment.p_filesz : 0;
        } else if (segment.p_type == PT_LOAD && segment.p_offset == 0 && headers_end < head_end &&
                   (segment.p_flags & (PF_R | PF_W)) == PF_R) {
            parts.head =
                elf_file_bytes(file, (struct extent){start + headers_end, start + head_end});
            parts.head_size = parts.head ? head_end - headers_end : 0;
        }
    }
    return fingerprint_of(&parts);
}

uint64_t elf_file_mapping_address(const struct elf_file *file, uint64_t offset, uint64_t size)
{
    if (!file->holds_code)
        return mapping_address_from_size(file, size);
    GElf_Phdr segment;
    for (int i = 0; find_code_segment(file, &i, &segment); i++)
        if (offset < segment.p_offset + segment.p_filesz)
            return offset + segment.p_vaddr - segment.p_offset;
    return offset;
}

const uint8_t *elf_file_bytes(const struct elf_file *file, struct extent extent)
{
    size_t size;
    const uint8_t *image = (const uint8_t *)elf_rawfile(file->elf, &size);
    if (!image || !file->holds_code || extent.end < extent.start)
        return NULL;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD || segment.p_offset > size ||
            segment.p_filesz > size - segment.p_offset)
            continue;
        if (extent.start >= segment.p_vaddr && extent.end - segment.p_vaddr <= segment.p_filesz)
            return image + segment.p_offset + (extent.start - segment.p_vaddr);
    }
    return NULL;
}
