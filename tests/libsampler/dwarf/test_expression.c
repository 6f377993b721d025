#include "dwarf/expression.h"
#include "harness/made_up_code.h"
#include "harness/unit.h"

#include <string.h>

enum {
    CONST1U = 0x08,
    CONST1S,
    CONST2U,
    CONST2S,
    CONST4U,
    CONST4S,
    CONSTU = 0x10,
    CONSTS,
    DUP,
    DROP,
    OVER,
    SWAP = 0x16,
    AND = 0x1a,
    MINUS = 0x1c,
    MUL = 0x1e,
    NEG,
    NOT,
    OR,
    PLUS,
    PLUS_UCONST,
    SHL,
    SHR,
    XOR = 0x27,
    EQ = 0x29,
    GE,
    GT,
    LE,
    LT,
    NE,
    SKIP,
};

enum { FIRST_OPERAND = 1000, UNKNOWN_REGISTER = 2 };

static struct registers registers = {.known = ~REGISTER_BIT(UNKNOWN_REGISTER)};
static uintptr_t result;

static enum outcome evaluate(const uint8_t *code, size_t size)
{
    result = FIRST_OPERAND;
    return expression_evaluate((struct cursor){code, code + size, false}, &registers,
                               &(struct memory_reader){0}, &result);
}

#define OUTCOME(...) evaluate(PROGRAM(__VA_ARGS__))
#define ASSERT_GIVES(expected, ...)                           \
    do {                                                      \
        assert_int_equal(OUTCOME(__VA_ARGS__), OUTCOME_DONE); \
        assert_int_equal(result, (uintptr_t)(expected));      \
    } while (0)

TEST(constants_have_their_width_and_sign)
{
    ASSERT_GIVES(31, OP_LITERAL(31));
    ASSERT_GIVES(254, CONST1U, 0xfe);
    ASSERT_GIVES(-2, CONST1S, 0xfe);
    ASSERT_GIVES(0x8001, CONST2U, 1, 0x80);
    ASSERT_GIVES(-32767, CONST2S, 1, 0x80);
    ASSERT_GIVES(0x80000001, CONST4U, 1, 0, 0, 0x80);
    ASSERT_GIVES(-255, CONST4S, 1, 0xff, 0xff, 0xff);
    ASSERT_GIVES(12857, CONSTU, 0xb9, 0x64);
    ASSERT_GIVES(-129, CONSTS, 0xff, 0x7e);
}

TEST(operators_take_their_operands_in_order)
{
    static const struct {
        uint8_t operator;
        intptr_t of_13_and_3;
    } cases[] = {{AND, 1},   {OR, 15},   {XOR, 14},  {PLUS, 16}, {MINUS, 10}, {MUL, 39}, {SHL, 104},
                 {SHR, 1},   {EQ, 0},    {NE, 1},    {GE, 1},    {GT, 1},     {LE, 0},   {LT, 0},
                 {DROP, 13}, {OVER, 13}, {SWAP, 13}, {DUP, 3},   {NEG, -3},   {NOT, -4}};

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        ASSERT_GIVES(cases[i].of_13_and_3, OP_LITERAL(13), OP_LITERAL(3), cases[i].operator);
    ASSERT_GIVES(-10, OP_LITERAL(13), OP_LITERAL(3), SWAP, MINUS);
    ASSERT_GIVES(23, OP_LITERAL(13), OP_LITERAL(3), OVER, MINUS, MINUS);
    ASSERT_GIVES(FIRST_OPERAND + 128, PLUS_UCONST, 0x80, 1);
    ASSERT_GIVES(1, CONST1S, 0xff, OP_LITERAL(0), LT);
    ASSERT_GIVES(0, CONST1U, 64, SHL);
}

/* The linker's rule for a PLT: one more word is on the stack from byte 11 of each 16. */
TEST(a_plt_stub_has_pushed_from_its_eleventh_byte)
{
    registers.value[ARCH_SP] = 0x5000;
    for (uintptr_t pc = 0x1020; pc < 0x1030; pc++) {
        registers.value[ARCH_RA] = pc;
        ASSERT_GIVES(pc < 0x102b ? 0x5008 : 0x5010, OP_REGISTER(ARCH_SP, 8),
                     OP_REGISTER(ARCH_RA, 0), OP_LITERAL(15), AND, OP_LITERAL(11), GE,
                     OP_LITERAL(3), SHL, PLUS);
    }
}

TEST(memory_is_read_only_where_it_can_be)
{
    made_up_stack[STACK_WORDS - 1] = 42;
    registers.value[ARCH_SP] = (uintptr_t)&made_up_stack[STACK_WORDS];
    ASSERT_GIVES(42, OP_REGISTER(ARCH_SP, -WORD & 0x7f), OP_DEREF);
    assert_int_equal(OUTCOME(OP_REGISTER(ARCH_SP, 0), OP_DEREF), OUTCOME_BAD_STACK);
    assert_int_equal(OUTCOME(OP_REGISTER(ARCH_SP, -1 & 0x7f), OP_DEREF), OUTCOME_BAD_STACK);
    assert_int_equal(OUTCOME(OP_LITERAL(0), OP_DEREF), OUTCOME_BAD_STACK);
}

TEST(bad_expressions_are_refused)
{
    uint8_t overflowing[100];

    memset(overflowing, DUP, sizeof overflowing);
    assert_int_equal(evaluate(overflowing, sizeof overflowing), OUTCOME_BAD_DATA);
    assert_int_equal(OUTCOME(PLUS), OUTCOME_BAD_DATA);
    assert_int_equal(OUTCOME(DROP), OUTCOME_BAD_DATA);
    assert_int_equal(OUTCOME(CONST4U, 1, 2), OUTCOME_BAD_DATA);
    assert_int_equal(OUTCOME(DUP, SKIP, 0xfd, 0xff), OUTCOME_BAD_DATA);
    assert_int_equal(OUTCOME(OP_REGISTER(UNKNOWN_REGISTER, 0)), OUTCOME_NEEDS_REGISTER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_have_their_width_and_sign),
        cmocka_unit_test(operators_take_their_operands_in_order),
        cmocka_unit_test(a_plt_stub_has_pushed_from_its_eleventh_byte),
        cmocka_unit_test(memory_is_read_only_where_it_can_be),
        cmocka_unit_test(bad_expressions_are_refused),
    };

    return cmocka_run_group_tests(tests, made_up_code_init, NULL);
}
