/* A program or library of the target, laid out in our own memory for the walker to read. */
#ifndef SYMPROF_OUTSIDE_CODE_FILE_H
#define SYMPROF_OUTSIDE_CODE_FILE_H

#include "modules/elf_image.h"
#include "symbols/elf_file.h"

struct code_file {
    const char *path; /* as the target knows it */
    /* Held open, so that it lasts whatever happens to the path. NULL if it could not be found. */
    struct elf_file *elf;
    const char *own_path; /* that leads to it from here */
    int64_t modified_ns;
    uint32_t mapping; /* in the profile, once it is there; or NO_ID */
    bool is_mapped;   /* for drop_unused_files */

    /* The rest is set by code_file_load. */
    bool is_loaded;
    bool can_walk;
    bool is_go;
    bool is_runtime;            /* it holds the C library or the loader */
    struct elf_image image;     /* with the addresses that it has here */
    uintptr_t bias;             /* from the file's addresses to those */
    uintptr_t coroutine_return; /* among those; see struct landmarks */
    void *memory;
    size_t memory_size;
};

/* `elf` may be NULL. The file takes it over. */
struct code_file *code_file_new(const char *path, struct elf_file *elf);

/* As when a plugin is copied over one that was unloaded. */
bool code_file_was_overwritten(const struct code_file *file);

/* Whether it has another word size than symprof. */
bool code_file_is_foreign(const struct code_file *file);

/* Does nothing the second time. */
void code_file_load(struct code_file *file);

void code_file_free(struct code_file *file);

#endif
