/* A made-up program: functions with the unwind data that a test gives them, and a stack. On every
 * processor a function begins with the return address on top of the stack. */
#ifndef UNIT_LIBRARY_MADE_UP_CODE_H
#define UNIT_LIBRARY_MADE_UP_CODE_H

#include "dwarf/eh_frame.h"
#include "unwind/walk.h"

enum { WORD = sizeof(uintptr_t), FUNCTION_SIZE = 512, STACK_WORDS = 16384 };

#define CFA_NOP 0x00
#define CFA_ADVANCE(bytes) (0x40 | (bytes))
#define CFA_SAVED(number, words_below) (0x80 | (number)), (words_below)
#define CFA_RESTORE(number) (0xc0 | (number))
#define CFA_UNDEFINED(number) 0x07, (number)
#define CFA_IN_REGISTER(number, holder) 0x09, (number), (holder)
#define CFA_REMEMBER 0x0a
#define CFA_RECALL 0x0b
#define CFA_IS(number, words) 0x0c, (number), ((words)*WORD)
#define CFA_OFFSET(words) 0x0e, ((words)*WORD)
#define CFA_EXPRESSION(size) 0x0f, (size)
#define CFA_SAVED_AT_EXPRESSION(number, size) 0x10, (number), (size)
#define OP_DEREF 0x06
#define OP_LITERAL(value) (0x30 + (value))
#define OP_REGISTER(number, offset) (0x70 + (number)), (offset)

/* Between two pages that cannot be read. */
extern uintptr_t *made_up_stack;

/* A cmocka set-up function, for a whole group. */
int made_up_code_init(void **state);

const struct eh_tables *made_up_tables(void);
struct code_map made_up_code(void);

/* Each returns the address of a new function. */
#define FUNCTION(...) add_function(false, PROGRAM(__VA_ARGS__))
#define SIGNAL_TRAMPOLINE(...) add_function(true, PROGRAM(__VA_ARGS__))
#define PROGRAM(...) (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})
uintptr_t add_function(bool is_signal_frame, const uint8_t *program, size_t size);
uintptr_t add_function_without_data(void);

/* The address after the function's one call. */
uintptr_t return_into(uintptr_t function);

ucontext_t context_at(uintptr_t pc, const uintptr_t *sp, uintptr_t fp);
void context_set(ucontext_t *context, int dwarf_number, uintptr_t value);

#endif
