#include "modules/frame_index.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool read_at(int fd, uint64_t offset, void *bytes, size_t size)
{
    return pread(fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

/* Section headers are not loaded, so they come from the file. */
static bool find_section(int fd, ElfW(Shdr) * section)
{
    static const char wanted[] = ".eh_frame";
    char name[sizeof wanted];
    ElfW(Ehdr) header;
    ElfW(Shdr) names;

    if (!read_at(fd, 0, &header, sizeof header) ||
        !read_at(fd, header.e_shoff + header.e_shstrndx * sizeof names, &names, sizeof names))
        return false;
    for (size_t i = 0; i < header.e_shnum; i++) {
        if (read_at(fd, header.e_shoff + i * sizeof *section, section, sizeof *section) &&
            read_at(fd, names.sh_offset + section->sh_name, name, sizeof name) &&
            memcmp(name, wanted, sizeof name) == 0)
            return section->sh_flags & SHF_ALLOC;
    }
    return false;
}

static int by_function(const void *left, const void *right)
{
    const struct eh_index_entry *a = left, *b = right;

    return (a->function > b->function) - (a->function < b->function);
}

static void index_entries(const struct eh_tables *tables, struct byte_buffer *index)
{
    struct cursor rest = {tables->frames, tables->frames_end, false};

    while (cursor_left(&rest)) {
        uintptr_t address = (uintptr_t)rest.at;
        uint64_t length = cursor_fixed(&rest, 4);
        struct fde fde;

        cursor_take(&rest, length);
        if (eh_decode_fde(tables, address, &fde) && fde.size) {
            struct eh_index_entry entry = {(int32_t)(fde.start - tables->base),
                                           (int32_t)(address - tables->base)};

            byte_buffer_append(index, &entry, sizeof entry);
        }
    }
}

void frame_index_build(struct eh_tables *tables, const char *path, uintptr_t bias)
{
    int fd = sys_open(path, O_RDONLY);
    struct byte_buffer index = {0};
    ElfW(Shdr) section;
    uint8_t byte;

    if (fd < 0)
        return;

    bool is_found = find_section(fd, &section);
    sys_close(fd);
    if (!is_found)
        return;

    uintptr_t start = bias + section.sh_addr, end = start + section.sh_size;
    struct eh_tables built = {
        .base = start, .frames = (const uint8_t *)start, .frames_end = (const uint8_t *)end};
    if (!memory_copy(&byte, start, 1) || !memory_copy(&byte, end - 1, 1))
        return;
    index_entries(&built, &index);
    if (index.failed || !index.data) {
        byte_buffer_release(&index);
        return;
    }
    built.index = (const struct eh_index_entry *)index.data;
    built.count = index.size / sizeof *built.index;
    qsort(index.data, built.count, sizeof *built.index, by_function);
    *tables = built;
}
