/* Evaluates the DWARF expressions of unwind data: PLT stubs, realigned stacks, signal frames. */
#ifndef SAMPLER_DWARF_EXPRESSION_H
#define SAMPLER_DWARF_EXPRESSION_H

#include "base/reader.h"
#include "dwarf/cursor.h"
#include "dwarf/registers.h"

enum outcome {
    OUTCOME_DONE,
    OUTCOME_NEEDS_REGISTER, /* one whose value is not known in this frame */
    OUTCOME_BAD_STACK,
    OUTCOME_BAD_DATA,
};

/* `*value` is first on the expression's stack, and receives the result. */
enum outcome expression_evaluate(struct cursor code, const struct registers *registers,
                                 struct memory_reader *reader, uintptr_t *value);

#endif
