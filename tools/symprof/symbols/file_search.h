/* Finds the files that describe a module, and makes sure that they are of the same build. */
#ifndef SYMPROF_SYMBOLS_FILE_SEARCH_H
#define SYMPROF_SYMBOLS_FILE_SEARCH_H

#include "profile/profile.h"
#include "symbols/elf_file.h"
#include "symbols/options.h"

#define VDSO_PATH "[vdso]"

/* Why a search found nothing. */
struct search_failure {
    const char *other_build; /* the first candidate that is of another build, or NULL */
    struct error cause;      /* why the first file that is there is unreadable, or "" */
};

/* It serves for that of any process of the same kernel and word size. May be NULL. */
struct elf_file *open_own_vdso(void);

/* The program or library itself, or failing that its debug file. The caller closes each result. */
struct elf_file *find_binary(const struct mapping *mapping, const struct symbol_options *options,
                             struct search_failure *failure);

/* A separate file with the DWARF or symbols of `binary`, which was loaded from `recorded_path`. */
struct elf_file *find_debug_file(const struct elf_file *binary, const char *recorded_path,
                                 const struct symbol_options *options);

/* The file of shared DWARF (from dwz) that `debug` refers to by this name and build id. */
struct elf_file *find_shared_debug_file(const struct elf_file *debug, const char *name,
                                        const char *build_id, const struct symbol_options *options);

#endif
