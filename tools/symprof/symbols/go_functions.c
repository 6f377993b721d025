#include "symbols/go_functions.h"

#include <string.h>

#define MAGIC_OF_1_18 0xfffffff0
#define MAGIC_OF_1_20 0xfffffff1

/* Offsets count from the header's start. */
struct table_header {
    uint32_t magic;
    uint8_t zeros[2], instruction_size, pointer_size;
    uint64_t function_count, file_count;
    uint64_t text_start; /* 0 where the loader fills it in */
    uint64_t names, units, files, line_programs, functions;
};

/* One more follows the last function's, to give its end. */
struct table_entry {
    uint32_t start;   /* from text_start */
    uint32_t details; /* from the first entry; they begin with the start again, and then the name */
};

static bool read_at(const Elf_Data *table, uint64_t offset, void *value, size_t size)
{
    if (offset > table->d_size || size > table->d_size - offset)
        return false;
    memcpy(value, (const char *)table->d_buf + offset, size);
    return true;
}

static const char *name_at(const Elf_Data *table, uint64_t offset)
{
    const char *bytes = table->d_buf;

    return offset < table->d_size && memchr(bytes + offset, '\0', table->d_size - offset)
               ? bytes + offset
               : "";
}

void visit_go_functions(const struct elf_file *file,
                        void (*visit)(const char *name, struct extent extent, void *argument),
                        void *argument)
{
    const Elf_Data *table = elf_file_section_data(file, ".gopclntab");
    struct table_header header;
    struct table_entry entries[2];
    GElf_Shdr text;
    uint32_t name;

    table = table ? table : elf_file_section_data(file, ".data.rel.ro.gopclntab");
    if (!table || !read_at(table, 0, &header, sizeof header) ||
        (header.magic != MAGIC_OF_1_18 && header.magic != MAGIC_OF_1_20) ||
        header.pointer_size != sizeof(uint64_t))
        return;
    /* Go's own linker puts its code first, but one that also links C need not. */
    if (!header.text_start && !elf_file_section(file, ".comment", NULL) &&
        elf_file_section(file, ".text", &text))
        header.text_start = text.sh_addr;
    for (uint64_t i = 0; header.text_start && i < header.function_count; i++) {
        if (!read_at(table, header.functions + i * sizeof *entries, entries, sizeof entries) ||
            !read_at(table, header.functions + entries[0].details + sizeof name, &name,
                     sizeof name))
            return;
        if (entries[0].start < entries[1].start && *name_at(table, header.names + name))
            visit(name_at(table, header.names + name),
                  (struct extent){header.text_start + entries[0].start,
                                  header.text_start + entries[1].start},
                  argument);
    }
}
