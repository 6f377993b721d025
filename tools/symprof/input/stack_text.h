/* What the text formats of heap and contention profiles share: rows that end in "@ 0xLEAF
 * 0xCALLER ...", and then the process's mappings. Go gives names instead, after each row. */
#ifndef SYMPROF_INPUT_STACK_TEXT_H
#define SYMPROF_INPUT_STACK_TEXT_H

#include "input/legacy_text.h"

struct stack_text {
    struct profile *profile;
    struct bytes rest; /* of the rows */
    size_t line_number;
    size_t deepest; /* of all rows' stacks */
    bool has_maps, has_names, is_cut;
    struct legacy_text maps;
    ARRAY(char) line;
    ARRAY(uint32_t) stack;
};

/* For sscanf: a number that cannot overflow. */
#define SCAN_NUMBER "%18" SCNd64

/* The first line that is neither blank nor a comment. */
struct bytes stack_text_heading(struct bytes input);

void stack_text_open(struct stack_text *text, struct profile *profile, struct bytes input);

/* The next line that is neither blank nor a comment, until the next call. NULL after the last. */
const char *stack_text_next(struct stack_text *text);

/* Adds the stack whose addresses end the present line. The writer kept at most `depth_limit`
 * frames, or 0 if that is not known. */
bool stack_text_add_stack(struct stack_text *text, const char *addresses, size_t depth_limit,
                          uint32_t *stack, struct error *error);

/* Takes whether the rows were read well, and adds the line's number to the error if not. */
bool stack_text_close(struct stack_text *text, bool ok, struct error *error);

#endif
