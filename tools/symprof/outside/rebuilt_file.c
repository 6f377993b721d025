#include "outside/rebuilt_file.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum { MAX_SEGMENTS = 64, LARGEST_COPY = 1 << 30 };

struct loaded_file {
    const struct mapped_range *code;
    uint64_t start; /* of its first page in the process */
    uint64_t bias;
    ElfW(Ehdr) header;
    ElfW(Phdr) segments[MAX_SEGMENTS];
    uint8_t *bytes;
    size_t size;
};

static void note_first_page(const struct mapped_range *range, void *argument)
{
    struct loaded_file *file = argument;

    if (range->inode == file->code->inode && range->device == file->code->device &&
        !range->offset && range->start <= file->code->start)
        file->start = range->start;
}

static bool read_headers(pid_t pid, struct loaded_file *file)
{
    const ElfW(Ehdr) *header = &file->header;

    if (!read_process_memory(pid, &file->header, file->start, sizeof(*header)) ||
        memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_phentsize != sizeof(*file->segments) || header->e_phnum > MAX_SEGMENTS ||
        !read_process_memory(pid, file->segments, file->start + header->e_phoff,
                             header->e_phnum * sizeof(*file->segments)))
        return false;
    for (const ElfW(Phdr) *at = file->segments; at < file->segments + header->e_phnum; at++) {
        if (at->p_type != PT_LOAD)
            continue;
        if (at->p_offset > LARGEST_COPY || at->p_filesz > LARGEST_COPY)
            return false;
        file->bias = file->size ? file->bias : file->start - (at->p_vaddr - at->p_offset);
        file->size = MAX(file->size, roundup(at->p_offset + at->p_filesz, sizeof(uint64_t)));
    }
    return file->size >= sizeof(*header);
}

static bool read_segments(pid_t pid, struct loaded_file *file)
{
    file->bytes = xcalloc(file->size, 1);
    for (const ElfW(Phdr) *at = file->segments; at < file->segments + file->header.e_phnum; at++)
        if (at->p_type == PT_LOAD && !read_process_memory(pid, file->bytes + at->p_offset,
                                                          file->bias + at->p_vaddr, at->p_filesz))
            return false;
    return true;
}

/* A value of the dynamic section, to which glibc's loader has added the bias if it is an address.
 * The tables that we want lie in the first segment, where addresses are offsets. */
static size_t dynamic_value(const struct loaded_file *file, int tag)
{
    for (const ElfW(Phdr) *at = file->segments; at < file->segments + file->header.e_phnum; at++) {
        ElfW(Dyn) entry;

        for (size_t i = 0; at->p_type == PT_DYNAMIC && i < at->p_filesz &&
                           at->p_offset + i <= file->size - sizeof(entry);
             i += sizeof(entry)) {
            memcpy(&entry, file->bytes + at->p_offset + i, sizeof(entry));
            if (entry.d_tag == tag)
                return entry.d_un.d_val - (entry.d_un.d_val >= file->start ? file->start : 0);
        }
    }
    return 0;
}

/* Sections are not loaded. Nor is the number of symbols: they reach up to the next table. */
static size_t describe_symbols(const struct loaded_file *file, ElfW(Shdr) sections[3])
{
    static const int tables[] = {DT_STRTAB, DT_VERSYM, DT_VERDEF, DT_VERNEED, DT_HASH, DT_GNU_HASH};
    size_t start = dynamic_value(file, DT_SYMTAB), end = SIZE_MAX;

    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (dynamic_value(file, tables[i]) > start)
            end = MIN(end, dynamic_value(file, tables[i]));
    sections[1] = (ElfW(Shdr)){.sh_type = SHT_STRTAB,
                               .sh_offset = dynamic_value(file, DT_STRTAB),
                               .sh_size = dynamic_value(file, DT_STRSZ)};
    sections[2] = (ElfW(Shdr)){.sh_type = SHT_DYNSYM,
                               .sh_offset = start,
                               .sh_size = (end - start) / sizeof(ElfW(Sym)) * sizeof(ElfW(Sym)),
                               .sh_link = 1,
                               .sh_entsize = sizeof(ElfW(Sym))};
    return start && end <= file->size ? 3 : 0;
}

static int write_file(struct loaded_file *file)
{
    ElfW(Shdr) sections[3] = {0};
    size_t count = describe_symbols(file, sections), table_size = count * sizeof(*sections);
    int fd = memfd_create("symprof", MFD_CLOEXEC);

    file->header.e_shoff = count ? file->size : 0;
    file->header.e_shnum = (uint16_t)count;
    file->header.e_shstrndx = SHN_UNDEF;
    memcpy(file->bytes, &file->header, sizeof(file->header));
    if (fd < 0 || (write(fd, file->bytes, file->size) == (ssize_t)file->size &&
                   write(fd, sections, table_size) == (ssize_t)table_size))
        return fd;
    close(fd);
    return -1;
}

int rebuild_file(pid_t pid, const struct mapped_range *code)
{
    struct loaded_file file = {.code = code, .start = code->offset ? 0 : code->start};

    if (!file.start)
        visit_mapped_ranges(pid, note_first_page, &file);

    int fd = read_headers(pid, &file) && read_segments(pid, &file) ? write_file(&file) : -1;
    free(file.bytes);
    return fd;
}
