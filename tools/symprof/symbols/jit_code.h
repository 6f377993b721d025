/* The generated code that a profile has addresses in, and the names that JIT files give it. */
#ifndef SYMPROF_SYMBOLS_JIT_CODE_H
#define SYMPROF_SYMBOLS_JIT_CODE_H

#include "symbols/range_index.h"
#include "util/error.h"

/* Limits for either kind of file. A longer name is cut. */
#define MAX_JIT_FILE_SIZE (UINT64_C(4) << 30)
enum { MAX_JIT_NAME = 4096, MAX_JIT_BLOCKS = 1 << 24 };

/* Points into the file that it was read from. */
struct jit_text {
    const char *bytes;
    size_t size;
};

struct jit_block {
    size_t first, end; /* the wanted addresses that it covers */
    struct jit_text name;
    const uint8_t *lines, *lines_end; /* its jitdump debug record, or NULL */
    uint64_t lines_shift;             /* how far it has moved since that was written */
};

struct jit_address {
    uint64_t address;
    uint32_t location;
    const struct jit_block *block; /* the newest that holds it, after jit_code_resolve; or NULL */
};

/* Starts zeroed. Only blocks that hold a wanted address are kept, however long the file is. */
struct jit_code {
    ARRAY(struct jit_address) wanted;
    struct range_index by_address;
    ARRAY(struct jit_block) blocks; /* oldest first */
};

/* Call after filling `wanted`, which it sorts. */
void jit_code_prepare(struct jit_code *code);
/* Fills in `first` and `end`. Fails past MAX_JIT_BLOCKS. */
bool jit_code_add(struct jit_code *code, uint64_t start, uint64_t size, struct jit_block block,
                  struct error *error);
void jit_code_resolve(struct jit_code *code);
void jit_code_release(struct jit_code *code);

#endif
