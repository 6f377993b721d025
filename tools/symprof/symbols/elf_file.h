/* One open ELF file, of any architecture. */
#ifndef SYMPROF_SYMBOLS_ELF_FILE_H
#define SYMPROF_SYMBOLS_ELF_FILE_H

#include <gelf.h>
#include <time.h>

#include "symbols/range_index.h"
#include "util/error.h"

struct elf_file {
    const char *path;     /* interned */
    const char *build_id; /* interned lower-case hex, or "" */
    time_t modified;
    int fd;
    Elf *elf;
    GElf_Ehdr header;
    /* The executable sections, or segments if it lists no sections. */
    struct range_index code;
    /* False for a separate debug file, which describes the code but does not hold it. */
    bool holds_code;
};

/* NULL, with the cause in `error`, unless this is a whole ELF file. */
struct elf_file *elf_file_open(const char *path, struct error *error);
/* The same for a copy of these bytes, which may be compressed by xz. `name` serves as its path. */
struct elf_file *elf_file_from_bytes(const char *name, const void *bytes, size_t size);
/* Takes NULL too. */
void elf_file_close(struct elf_file *file);

/* Steps through the sections: pass NULL for the first. Gives NULL after the last. */
Elf_Scn *elf_file_next_section(const struct elf_file *file, Elf_Scn *section, GElf_Shdr *header);
const char *elf_file_section_name(const struct elf_file *file, const GElf_Shdr *header);
/* A section that has contents, or NULL. `header` may be NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);
Elf_Data *elf_file_section_data(const struct elf_file *file, const char *name);
bool elf_file_has_dwarf(const struct elf_file *file);
/* Whether a compiler or linker has signed the file with this word. */
bool elf_file_was_made_by(const struct elf_file *file, const char *tool);

/* From the first executable segment to the end of the last. `offset` gets its place in the file. */
struct extent elf_file_code_span(const struct elf_file *file, uint64_t *offset);

/* The file's own address for the start of a mapping of `size` bytes from file offset `offset`. */
uint64_t elf_file_mapping_address(const struct elf_file *file, uint64_t offset, uint64_t size);

/* Whether such a mapping would hold all of the file's code and no more. */
bool elf_file_fits_mapping(const struct elf_file *file, uint64_t offset, uint64_t size);
/* See format/fingerprint.h. */
uint64_t elf_file_fingerprint(const struct elf_file *file);

/* The bytes that are loaded at these addresses, or NULL if the file does not hold them all. */
const uint8_t *elf_file_bytes(const struct elf_file *file, struct extent extent);

/* Interned lower-case hex. */
const char *build_id_text(const void *bytes, size_t size);

#endif
