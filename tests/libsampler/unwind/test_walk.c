#include "harness/made_up_code.h"
#include "harness/unit.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/prctl.h>

#define MARK(name) (LIVE_PSEUDO | LIVE_##name)
#define AT(index) ((uintptr_t)&made_up_stack[index])
#define ASSERT_FRAMES(...)                           \
    assert_frames((const live_frame[]){__VA_ARGS__}, \
                  sizeof((const live_frame[]){__VA_ARGS__}) / sizeof(live_frame))

typedef enum walk_end walker(struct walk *walk, const ucontext_t *context);

static live_frame frames[TRACE_CAPACITY];
static size_t depth;
static uintptr_t root, plain, framed, no_data;

static int make_functions(void **state)
{
    int failure = made_up_code_init(state);

    root = FUNCTION(CFA_UNDEFINED(ARCH_RA));
    plain = FUNCTION(CFA_NOP);
    framed = FUNCTION(CFA_IS(ARCH_FP, 2), CFA_SAVED(ARCH_FP, 2));
    no_data = add_function_without_data();
    return failure;
}

#define SET_STACK(...)                                                                    \
    memcpy(memset(made_up_stack, 0, STACK_WORDS *WORD), (const uintptr_t[]){__VA_ARGS__}, \
           sizeof((const uintptr_t[]){__VA_ARGS__}))

static void walk_in(const struct stack_extent *extent, walker *walk_by, ucontext_t context)
{
    struct walk walk;

    walk_begin(&walk, made_up_code(), reader_of_own_thread(extent), frames, TRACE_WALK_LIMIT);
    trace_finish(&walk.trace, walk_by(&walk, &context));
    depth = walk.trace.depth;
}

static void walk(walker *walk_by, ucontext_t context)
{
    walk_in(&(struct stack_extent){AT(0) - ARCH_RED_ZONE, AT(STACK_WORDS), AT(STACK_WORDS), 0},
            walk_by, context);
}

static void assert_frames(const live_frame *expected, size_t count)
{
    for (size_t i = 0; i < count && i < depth; i++)
        assert_int_equal(frames[i] & (LIVE_ADDRESS_MASK | LIVE_PSEUDO), expected[i]);
    assert_int_equal(depth, count);
}

TEST(frames_by_sp_and_by_fp_mix)
{
    SET_STACK(return_into(framed), 0, 0, AT(6), return_into(plain), return_into(framed), 0,
              return_into(root));
    /* The second walk finds its rules in the cache. */
    for (int round = 0; round < 2; round++) {
        walk(walk_by_cfi, context_at(plain, made_up_stack, AT(3)));
        ASSERT_FRAMES(plain, return_into(framed), return_into(plain), return_into(framed),
                      return_into(root));
        assert_false(frames[0] & LIVE_RETURN_ADDRESS);
        assert_true(frames[1] & LIVE_RETURN_ADDRESS);
    }
}

TEST(a_call_at_the_very_end_belongs_to_its_own_function)
{
    uintptr_t ends_in_call = FUNCTION(CFA_OFFSET(2));
    uintptr_t next = FUNCTION(CFA_UNDEFINED(ARCH_RA));

    assert_int_equal(next, ends_in_call + FUNCTION_SIZE);
    SET_STACK(next, 0, return_into(root));
    walk(walk_by_cfi, context_at(plain, made_up_stack, 0));
    ASSERT_FRAMES(plain, next, return_into(root));
}

TEST(a_signal_frame_leads_to_the_exact_instruction)
{
    uintptr_t trampoline = SIGNAL_TRAMPOLINE(CFA_OFFSET(2));
    uintptr_t interrupted = FUNCTION(CFA_ADVANCE(8), CFA_OFFSET(2)) + 8;

    SET_STACK(return_into(trampoline), 0, interrupted, 0, return_into(root));
    walk(walk_by_cfi, context_at(plain, made_up_stack, 0));
    ASSERT_FRAMES(plain, return_into(trampoline), interrupted, return_into(root));
    assert_false(frames[2] & LIVE_RETURN_ADDRESS);
}

TEST(a_frame_may_hang_on_any_saved_register)
{
    enum { BASE = 3 };
    uintptr_t saves = FUNCTION(CFA_OFFSET(2), CFA_SAVED(BASE, 2));
    uintptr_t hangs = FUNCTION(CFA_IS(BASE, 1));

    SET_STACK(AT(5), return_into(hangs), 0, 0, 0, return_into(root));
    walk(walk_by_cfi, context_at(saves, made_up_stack, 0));
    ASSERT_FRAMES(saves, return_into(hangs), return_into(root));
}

TEST(code_without_data_is_crossed_by_its_frame_pointer)
{
    SET_STACK(return_into(no_data), 0, AT(4), return_into(framed), 0, return_into(root));
    walk(walk_by_cfi, context_at(plain, made_up_stack, AT(2)));
    ASSERT_FRAMES(plain, return_into(no_data), return_into(framed), return_into(root));
}

static void try_junk_frame_pointers(void)
{
    const uintptr_t junk[] = {0,
                              1,
                              WORD,
                              4096,
                              AT(0) + 1,
                              AT(0) - 2 * WORD,
                              AT(2),
                              AT(4),
                              AT(6),
                              AT(STACK_WORDS),
                              AT(STACK_WORDS - 1),
                              UINTPTR_MAX,
                              UINTPTR_MAX - WORD + 1};

    /* Records that point at themselves, at an address that follows no call, and at nothing. */
    SET_STACK(0, 0, AT(2), return_into(no_data), AT(8), plain + 8);
    for (size_t i = 0; i < sizeof junk / sizeof *junk; i++) {
        walk(walk_by_cfi, context_at(no_data + 4, made_up_stack, junk[i]));
        assert_int_equal(depth, 2);
        assert_true(frames[1] & LIVE_PSEUDO);
        walk(walk_by_frame_pointers, context_at(plain, made_up_stack, junk[i]));
        assert_int_equal(depth, 2);
        assert_true(frames[1] & LIVE_PSEUDO);
    }
}

TEST(junk_in_the_frame_pointer_adds_no_frame)
{
    try_junk_frame_pointers();
}

/* A filter cannot be removed, so this runs last. */
TEST(junk_is_also_safe_under_a_seccomp_filter)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof code / sizeof code[0], code};

    assert_int_equal(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0)
        skip(); /* QEMU has no filters */
    try_junk_frame_pointers();
}

TEST(a_loop_of_frame_records_ends)
{
    SET_STACK(AT(2), return_into(no_data), AT(0), return_into(no_data));
    walk(walk_by_frame_pointers, context_at(no_data + 4, made_up_stack, AT(0)));
    ASSERT_FRAMES(no_data + 4, return_into(no_data), return_into(no_data), MARK(NO_UNWIND_DATA));

    SET_STACK(AT(2), return_into(framed), AT(0), return_into(framed));
    walk(walk_by_cfi, context_at(framed, made_up_stack, AT(0)));
    assert_in_range(depth, 4, TRACE_LEAF_FRAMES);
    assert_int_equal(frames[depth - 1], MARK(BAD_STACK));
}

TEST(a_walk_stops_at_memory_that_cannot_be_read)
{
    made_up_stack[STACK_WORDS - 1] = return_into(plain);
    walk(walk_by_cfi, context_at(plain, &made_up_stack[STACK_WORDS - 1], 0));
    ASSERT_FRAMES(plain, return_into(plain), MARK(BAD_STACK));
    walk(walk_by_cfi, context_at(plain, &made_up_stack[-64], 0));
    ASSERT_FRAMES(plain, MARK(BAD_STACK));
    walk(walk_by_cfi, context_at(0, made_up_stack, 0));
    ASSERT_FRAMES(MARK(BAD_STACK));
}

TEST(a_return_address_that_is_no_code_is_dropped)
{
    SET_STACK(AT(100));
    walk(walk_by_cfi, context_at(plain, made_up_stack, 0));
    ASSERT_FRAMES(plain, MARK(NO_UNWIND_DATA));
}

TEST(a_null_return_address_is_a_root_only_on_a_coroutine_stack)
{
    SET_STACK(return_into(plain), 0);
    walk_in(&(struct stack_extent){0}, walk_by_cfi, context_at(plain, made_up_stack, 0));
    ASSERT_FRAMES(plain, return_into(plain));
    walk(walk_by_cfi, context_at(plain, made_up_stack, 0));
    ASSERT_FRAMES(plain, return_into(plain), MARK(BAD_STACK));
}

/* The copy is of the code's own stack, but lies elsewhere, and nothing else can be read. */
static bool refuse(struct memory_source *source, void *copy, uintptr_t address, size_t size)
{
    (void)source, (void)copy, (void)address, (void)size;
    return false;
}

static void walk_copy(size_t words, uintptr_t pc, uintptr_t fp)
{
    struct registers registers = {.pc = pc};
    uintptr_t copy[16];
    struct walk walk;

    memcpy(copy, made_up_stack, sizeof copy);
    memset(made_up_stack, 0xff, sizeof copy);
    register_set(&registers, ARCH_SP, AT(0));
    register_set(&registers, ARCH_FP, fp);
    walk_begin(&walk, made_up_code(),
               reader_of_copy(&(struct stack_extent){0}, copy, AT(0), words * WORD,
                              &(struct memory_source){refuse}),
               frames, TRACE_WALK_LIMIT);
    trace_finish(&walk.trace, walk_from_registers(&walk, &registers));
    depth = walk.trace.depth;
    memcpy(made_up_stack, copy, sizeof copy);
}

TEST(a_copy_is_walked_as_far_as_it_goes)
{
    SET_STACK(return_into(no_data), 0, AT(4), return_into(framed), 0, return_into(plain),
              return_into(root));
    walk_copy(7, plain, AT(2));
    ASSERT_FRAMES(plain, return_into(no_data), return_into(framed), return_into(plain),
                  return_into(root));
    walk_copy(6, plain, AT(2));
    ASSERT_FRAMES(plain, return_into(no_data), return_into(framed), return_into(plain),
                  MARK(BAD_STACK));
}

TEST(no_walk_keeps_a_hold_on_the_modules)
{
    SET_STACK(return_into(no_data), 0, AT(4), return_into(framed), 0, return_into(root));
    walk(walk_by_cfi, context_at(plain, made_up_stack, AT(2)));
    walk(walk_by_frame_pointers, context_at(plain, made_up_stack, AT(2)));
    assert_int_equal(made_up_code().modules->holds, 0);

    modules_begin_unload(made_up_code().modules);
    walk(walk_by_cfi, context_at(plain, made_up_stack, AT(2)));
    assert_int_equal(made_up_code().modules->holds, 0);
    modules_end_unload(made_up_code().modules);
}

/* Every frame has an address of its own within a stretch that is longer than the root end. */
static uintptr_t numbered_frame(size_t number, size_t count)
{
    return number + 1 == count ? return_into(root) : plain + 1 + number % 509;
}

static void assert_both_ends_are_kept(size_t count)
{
    bool has_gap = count > TRACE_WHOLE_FRAMES;

    for (size_t i = 1; i < count; i++)
        made_up_stack[i - 1] = numbered_frame(i, count);
    walk(walk_by_cfi, context_at(numbered_frame(0, count), made_up_stack, 0));
    assert_int_equal(depth, has_gap ? TRACE_WHOLE_FRAMES : count);
    for (size_t i = 0; i < depth; i++) {
        size_t number = i < TRACE_LEAF_FRAMES ? i : count - (depth - i);

        assert_int_equal(frames[i] & (LIVE_ADDRESS_MASK | LIVE_PSEUDO),
                         has_gap && i == TRACE_LEAF_FRAMES ? MARK(OMITTED)
                                                           : numbered_frame(number, count));
    }
}

TEST(deep_stacks_keep_both_ends_in_order)
{
    for (size_t count = TRACE_LEAF_FRAMES - 2; count < TRACE_WHOLE_FRAMES + 300; count++)
        assert_both_ends_are_kept(count);
    assert_both_ends_are_kept(STACK_WORDS);
}

TEST(a_deep_stack_that_ends_early_has_both_marks)
{
    for (size_t i = 0; i < STACK_WORDS; i++)
        made_up_stack[i] = return_into(plain);
    walk(walk_by_cfi, context_at(plain, made_up_stack, 0));
    assert_int_equal(depth, TRACE_CAPACITY);
    assert_int_equal(frames[TRACE_LEAF_FRAMES], MARK(OMITTED));
    assert_int_equal(frames[depth - 1], MARK(BAD_STACK));
}

TEST(a_walk_writes_no_frame_past_its_limit)
{
    ucontext_t context = context_at(plain, made_up_stack, 0);
    struct walk limited;

    SET_STACK(return_into(plain), return_into(plain), return_into(root));
    frames[2] = 0;
    walk_begin(&limited, made_up_code(), reader_of_own_thread(&(struct stack_extent){0}), frames,
               2);
    assert_int_equal(walk_by_cfi(&limited, &context), WALK_TOO_DEEP);
    assert_int_equal(limited.trace.depth, 2);
    assert_int_equal(frames[2], 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_by_sp_and_by_fp_mix),
        cmocka_unit_test(a_call_at_the_very_end_belongs_to_its_own_function),
        cmocka_unit_test(a_signal_frame_leads_to_the_exact_instruction),
        cmocka_unit_test(a_frame_may_hang_on_any_saved_register),
        cmocka_unit_test(code_without_data_is_crossed_by_its_frame_pointer),
        cmocka_unit_test(junk_in_the_frame_pointer_adds_no_frame),

        cmocka_unit_test(a_loop_of_frame_records_ends),
        cmocka_unit_test(a_walk_stops_at_memory_that_cannot_be_read),
        cmocka_unit_test(a_return_address_that_is_no_code_is_dropped),
        cmocka_unit_test(a_null_return_address_is_a_root_only_on_a_coroutine_stack),
        cmocka_unit_test(a_copy_is_walked_as_far_as_it_goes),
        cmocka_unit_test(no_walk_keeps_a_hold_on_the_modules),
        cmocka_unit_test(deep_stacks_keep_both_ends_in_order),
        cmocka_unit_test(a_deep_stack_that_ends_early_has_both_marks),
        cmocka_unit_test(a_walk_writes_no_frame_past_its_limit),
        cmocka_unit_test(junk_is_also_safe_under_a_seccomp_filter),
    };

    return cmocka_run_group_tests(tests, make_functions, NULL);
}
