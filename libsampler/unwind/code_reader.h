/* Decodes the instructions at any address, without ever faulting. */
#ifndef SAMPLER_UNWIND_CODE_READER_H
#define SAMPLER_UNWIND_CODE_READER_H

#include "base/arch/instruction.h"
#include "unwind/walk.h"

enum { CODE_COPY_SIZE = 512 };

struct code_reader {
    struct walk *walk;
    const struct module *running; /* one that cannot be unloaded during the walk, or NULL */
    uintptr_t running_page;       /* the same for a page of generated code, or 0 */

    /* What lies around the last instruction: a function with unwind data, the code between two
     * of those, or a page of generated code. */
    const struct module *module;
    struct eh_stretch stretch;

    /* The bytes at hand */
    const uint8_t *bytes;
    uintptr_t start;
    uintptr_t size;
    uint8_t copy[CODE_COPY_SIZE + ARCH_DECODE_SIZE];
};

void code_reader_begin(struct code_reader *reader, struct walk *walk, const struct module *running,
                       uintptr_t running_page);

/* What cannot be read is a FLOW_STOP. Each call adds to the walk's effort. */
void code_read(struct code_reader *reader, uintptr_t pc, struct instruction *instruction);

#endif
