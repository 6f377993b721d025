/* Hands a file to libdw. */
#ifndef SYMPROF_SYMBOLS_DWARF_OPEN_H
#define SYMPROF_SYMBOLS_DWARF_OPEN_H

#include <elfutils/libdw.h>

#include "symbols/elf_file.h"

/* Starts zeroed. */
struct dwarf_file {
    Dwarf *dwarf;
    ARRAY(void *) buffers; /* of the sections that were decompressed for it */
};

/* Call at most once for a file, which must outlive the result. */
bool dwarf_file_open(struct dwarf_file *result, struct elf_file *file, struct error *error);
void dwarf_file_close(struct dwarf_file *file);

#endif
