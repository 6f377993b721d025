/* Where the code of one process lies, and the walker's tables for it. */
#ifndef SYMPROF_OUTSIDE_ADDRESS_SPACE_H
#define SYMPROF_OUTSIDE_ADDRESS_SPACE_H

#include "outside/code_file.h"
#include "outside/proc_files.h"
#include "unwind/rules.h"

struct region {
    uint64_t start, end, offset;
    struct code_file *file;      /* NULL for generated code */
    uint64_t bias;               /* from the file's addresses to the process's */
    const struct module *module; /* once a walk has met it */
};

/* Starts zeroed. The kernel tells of no unmapping, so a region stays until another replaces it. */
struct address_space {
    ARRAY(struct region) regions; /* in order */
    struct stack_extent first_stack;
    struct walk_tables *tables;
    unsigned tables_version; /* changes when the modules' ids no longer hold */
};

void space_map(struct address_space *space, const struct mapped_range *range,
               struct code_file *file);

/* NULL if no code is there. */
struct region *space_region_at(const struct address_space *space, uint64_t address);

/* For a walk. The space must not move while it has them. */
struct code_map space_code(struct address_space *space);

/* For a child that was forked. */
struct address_space space_copy(const struct address_space *space);

/* Leaves it empty. */
void space_release(struct address_space *space);

#endif
