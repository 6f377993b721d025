#include "dwarf/cfi.h"
#include "dwarf/cfi_step.h"
#include "harness/made_up_code.h"
#include "harness/unit.h"

enum { SPARE = 3, FAR_REGISTER = 100 };

static bool find_row(uintptr_t pc, struct cfi_row *row)
{
    struct cfi_frame frame = {0};
    bool is_found = cfi_find(made_up_tables(), pc, &frame);

    *row = frame.row;
    return is_found;
}

static struct cfi_row row_at(uintptr_t pc)
{
    struct cfi_row row = {0};

    assert_true(find_row(pc, &row));
    return row;
}

static void assert_refused(uintptr_t function)
{
    struct cfi_row row;

    assert_false(find_row(function + 8, &row));
}

TEST(every_function_is_found_and_no_gap_is)
{
    uintptr_t functions[70], gaps[70];
    struct fde fde;

    /* Each size of table splits differently in the search. */
    for (size_t count = 0; count < 70; count++) {
        gaps[count] = add_function_without_data();
        functions[count] = FUNCTION(CFA_NOP);
        for (size_t i = 0; i <= count; i++) {
            assert_false(eh_find_fde(made_up_tables(), gaps[i], &fde));
            assert_false(eh_find_fde(made_up_tables(), functions[i] - 1, &fde));
            assert_true(eh_find_fde(made_up_tables(), functions[i], &fde));
            assert_true(eh_find_fde(made_up_tables(), functions[i] + FUNCTION_SIZE - 1, &fde));
            assert_int_equal(fde.start, functions[i]);
        }
        assert_false(eh_find_fde(made_up_tables(), functions[count] + FUNCTION_SIZE, &fde));
    }
}

TEST(a_row_begins_at_its_own_address)
{
    enum { ADVANCE1 = 2, ADVANCE2, ADVANCE4 };
    uintptr_t function =
        FUNCTION(CFA_ADVANCE(8), CFA_OFFSET(2), ADVANCE1, 100, CFA_OFFSET(3), ADVANCE2, 0, 1,
                 CFA_OFFSET(4), ADVANCE4, 4, 0, 0, 0, CFA_OFFSET(5));
    const uintptr_t starts[] = {8, 108, 364, 368};

    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(row_at(function + starts[i] - 1).cfa_offset, (i + 1) * WORD);
        assert_int_equal(row_at(function + starts[i]).cfa_offset, (i + 2) * WORD);
    }
}

TEST(remembered_states_nest_and_include_the_cfa)
{
    uintptr_t function =
        FUNCTION(CFA_OFFSET(4), CFA_SAVED(ARCH_FP, 2), CFA_ADVANCE(8), CFA_REMEMBER,
                 CFA_IS(ARCH_FP, 2), CFA_ADVANCE(8), CFA_REMEMBER, CFA_IS(ARCH_SP, 1),
                 CFA_RESTORE(ARCH_FP), CFA_ADVANCE(8), CFA_RECALL, CFA_ADVANCE(8), CFA_RECALL);

    assert_int_equal(row_at(function + 16).how[ARCH_FP], CFI_UNCHANGED);
    assert_int_equal(row_at(function + 24).how[ARCH_FP], CFI_AT_OFFSET);
    assert_int_equal(row_at(function + 24).value[ARCH_FP], -2 * WORD);
    assert_int_equal(row_at(function + 24).cfa_register, ARCH_FP);
    assert_int_equal(row_at(function + 32).cfa_register, ARCH_SP);
    assert_int_equal(row_at(function + 32).cfa_offset, 4 * WORD);
}

TEST(restore_goes_back_to_the_common_entry)
{
    uintptr_t function = FUNCTION(CFA_SAVED(ARCH_RA, 5), CFA_ADVANCE(8), CFA_RESTORE(ARCH_RA));

    assert_int_equal(row_at(function).value[ARCH_RA], -5 * WORD);
    assert_int_equal(row_at(function + 8).value[ARCH_RA], -WORD);
}

TEST(registers_that_we_do_not_follow_are_passed_over)
{
    uintptr_t function = FUNCTION(CFA_UNDEFINED(FAR_REGISTER), CFA_SAVED(63, 2), CFA_OFFSET(3));

    assert_int_equal(row_at(function).cfa_offset, 3 * WORD);
}

TEST(bad_programs_are_refused)
{
    assert_refused(FUNCTION(CFA_RECALL));
    assert_refused(FUNCTION(CFA_IS(FAR_REGISTER, 1)));
    assert_refused(FUNCTION(CFA_EXPRESSION(9), OP_DEREF));
    assert_refused(FUNCTION(0x3f, 0));    /* no such instruction */
    assert_refused(FUNCTION(0x0e, 0x80)); /* ends inside a number */
}

static struct registers registers_at(uintptr_t pc, uintptr_t fp)
{
    ucontext_t context = context_at(pc, made_up_stack, fp);
    struct registers registers;

    context_set(&context, SPARE, 77);
    registers_from_context(&registers, &context);
    return registers;
}

static enum outcome step(struct registers *registers)
{
    return cfi_step(made_up_tables(), registers, &(struct memory_reader){0});
}

TEST(a_step_recovers_saved_moved_and_untouched_registers)
{
    struct registers registers = registers_at(
        FUNCTION(CFA_OFFSET(3), CFA_SAVED(ARCH_FP, 3), CFA_IN_REGISTER(0, SPARE), CFA_UNDEFINED(1)),
        0);

    made_up_stack[0] = 0x1110;
    made_up_stack[2] = 0x2220;
    assert_int_equal(step(&registers), OUTCOME_DONE);
    assert_int_equal(registers.pc, 0x2220);
    assert_true(registers.follows_call);
    assert_ptr_equal(registers.value[ARCH_SP], &made_up_stack[3]);
    assert_int_equal(registers.value[ARCH_FP], 0x1110);
    assert_int_equal(registers.value[0], 77);
    assert_int_equal(registers.value[SPARE], 77);
    assert_false(register_is_known(&registers, 1));
}

TEST(a_step_follows_the_expressions_of_a_realigned_frame)
{
    struct registers registers =
        registers_at(FUNCTION(CFA_EXPRESSION(3), OP_REGISTER(ARCH_FP, WORD), OP_DEREF,
                              CFA_SAVED_AT_EXPRESSION(ARCH_FP, 2), OP_REGISTER(ARCH_FP, 0)),
                     (uintptr_t)&made_up_stack[4]);

    made_up_stack[4] = 0x1110;
    made_up_stack[5] = (uintptr_t)&made_up_stack[20];
    made_up_stack[19] = 0x2220;
    assert_int_equal(step(&registers), OUTCOME_DONE);
    assert_int_equal(registers.pc, 0x2220);
    assert_ptr_equal(registers.value[ARCH_SP], &made_up_stack[20]);
    assert_int_equal(registers.value[ARCH_FP], 0x1110);
}

TEST(a_step_says_what_it_lacks)
{
    uintptr_t framed = FUNCTION(CFA_IS(ARCH_FP, 2));
    struct registers registers = registers_at(framed, (uintptr_t)&made_up_stack[STACK_WORDS]);

    assert_int_equal(step(&registers), OUTCOME_BAD_STACK);
    registers.known &= ~REGISTER_BIT(ARCH_FP);
    assert_int_equal(step(&registers), OUTCOME_NEEDS_REGISTER);
    registers.pc = add_function_without_data();
    assert_int_equal(step(&registers), OUTCOME_BAD_DATA);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_function_is_found_and_no_gap_is),
        cmocka_unit_test(a_row_begins_at_its_own_address),
        cmocka_unit_test(remembered_states_nest_and_include_the_cfa),
        cmocka_unit_test(restore_goes_back_to_the_common_entry),
        cmocka_unit_test(registers_that_we_do_not_follow_are_passed_over),
        cmocka_unit_test(bad_programs_are_refused),
        cmocka_unit_test(a_step_recovers_saved_moved_and_untouched_registers),
        cmocka_unit_test(a_step_follows_the_expressions_of_a_realigned_frame),
        cmocka_unit_test(a_step_says_what_it_lacks),
    };

    return cmocka_run_group_tests(tests, made_up_code_init, NULL);
}
