/* A program or library with all that is known about its code. Addresses are the file's own. */
#ifndef SYMPROF_SYMBOLS_MODULE_H
#define SYMPROF_SYMBOLS_MODULE_H

#include <pthread.h>

#include "symbols/file_search.h"
#include "symbols/plt.h"
#include "symbols/source_frame.h"
#include "symbols/unsized.h"

struct module {
    const char *label; /* stands before the address of a function that has no name */
    uint64_t bias;     /* an address of the mapping, less this, is the file's */
    struct elf_file *binary, *debug, *mini_debug;
    struct dwarf_index *dwarf;
    struct symbol_table symbols;
    struct plt plt;
    struct range_index unwind_extents;
    bool has_read_unwind_extents;
    struct unsized_functions unsized;
    const char *last_symbol, *last_in_dwarf, *last_name; /* neighbours need not demangle it again */
    uint64_t last_start;
    const char *last_sharers;

    pthread_t reader;
    bool has_reader;
    struct error dwarf_error;
};

/* Finds the files, and has another thread decompress and index them. NULL if no file of the
 * mapping's build is found. */
struct module *module_start_opening(const struct mapping *mapping,
                                    const struct symbol_options *options,
                                    struct search_failure *failure);
/* Call once, before any other use of the module. */
void module_finish_opening(struct module *module, const struct symbol_options *options);
/* Makes it stand for another mapping of the same file. */
void module_place(struct module *module, const struct mapping *mapping);
/* Takes NULL too. */
void module_close(struct module *module);

/* The function, or part of one, that holds the address. Returns false if it has no symbol, and is
 * therefore named after its place in the file. */
bool module_find_symbol(struct module *module, uint64_t address, struct symbol *symbol);

/* Replaces `frames` with at least one, under whole names. Returns false if the physical function
 * has no name of its own. `inlined_as`, unless NULL, gets that function as DWARF describes it,
 * which is how it appears where it is inlined. */
bool module_find_frames(struct module *module, uint64_t address, source_frames *frames,
                        struct function *inlined_as);

#endif
