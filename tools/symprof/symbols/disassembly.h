/* The instructions of the functions that were sampled. */
#ifndef SYMPROF_SYMBOLS_DISASSEMBLY_H
#define SYMPROF_SYMBOLS_DISASSEMBLY_H

#include "profile/profile.h"
#include "symbols/options.h"
#include "util/error.h"

/* Starts zeroed, but for the first two fields. Keeps the last module open. */
struct disassembler {
    const struct profile *profile;
    const struct symbol_options *options;
    struct module *module;
    uint32_t mapping;
};

struct sampled_address {
    uint64_t address; /* as in the profile */
    bool is_leaf;     /* so that an instruction is known to start there */
};

/* Strings are interned, and "" when unknown. */
struct instruction {
    uint64_t address, size; /* as in the profile */
    uint64_t file_address;
    const char *text;
    const char *function, *file; /* the innermost, if it was inlined */
    int64_t line;
};

typedef ARRAY(struct instruction) instruction_list;

/* Appends, in order, all of each function that holds one of these ascending addresses. */
bool disassemble(struct disassembler *disassembler, uint32_t mapping,
                 const struct sampled_address *addresses, size_t count, instruction_list *result,
                 struct error *error);
void disassembler_release(struct disassembler *disassembler);

#endif
