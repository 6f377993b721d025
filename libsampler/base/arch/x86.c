/* The instruction patterns that x86-64 and i386 share. */
#include "base/arch/arch.h"

#if defined(__x86_64__) || defined(__i386__)

#ifdef __x86_64__
#define WIDE "\x48"
#define SIGRETURN "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05"
#define END_BRANCH "\xf3\x0f\x1e\xfa"
#else
#define WIDE ""
#define SIGRETURN "\xb8\xad\x00\x00\x00\xcd\x80"
#define END_BRANCH "\xf3\x0f\x1e\xfb"
#endif

#define SIGRETURN_WITHOUT_INFO "\x58\xb8\x77\x00\x00\x00\xcd\x80"

enum { IS_I386 = sizeof(uintptr_t) == 4 };

#define MATCH(code, pattern) match(code, pattern, sizeof(pattern) - 1)

/* Returns the length of the pattern if the code starts with it, and otherwise 0. */
static size_t match(const uint8_t *code, const char *pattern, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (code[i] != (uint8_t)pattern[i])
            return 0;
    }
    return size;
}

static int32_t immediate32(const uint8_t *code)
{
    int32_t value;

    __builtin_memcpy(&value, code, sizeof value);
    return value;
}

uintptr_t arch_coroutine_return_address(const ucontext_t *made)
{
    return *(const uintptr_t *)arch_context_register(made, ARCH_SP);
}

/* The result has taken the number's place, but most callers load it just before the call. */
bool arch_may_have_called(long number, const uint8_t *code, const ucontext_t *context)
{
    const uint8_t *call = code + ARCH_CALL_SETUP_SIZE - ARCH_SYSCALL_SIZE;
    bool loads_constant = call[-5] == 0xb8 && call[-2] == 0 && call[-1] == 0;

    (void)context;
    return arch_is_system_call(call) && !MATCH(call - 2, "\x31\xc0") &&
           (!loads_constant || immediate32(call - 4) == number);
}

/* The length of an instruction with a one-byte opcode, from its ModRM and SIB bytes. */
static int length_with_operand(const uint8_t *instruction, int available)
{
    int mode = instruction[1] >> 6, base = instruction[1] & 7, length = 2;

    if (mode == 3)
        return length;
    if (base == 4) {
        if (available < 3)
            return 0;
        base = instruction[2] & 7;
        length++;
    }
    if (mode == 1)
        return length + 1;
    return mode == 2 || base == 5 ? length + 4 : length;
}

enum call_kind arch_call_before(const uint8_t *code, uintptr_t return_address, uintptr_t *target)
{
    const uint8_t *end = code + ARCH_CALL_SIZE;

    if (end[-5] == 0xe8) {
        *target = return_address + (uintptr_t)(intptr_t)immediate32(end - 4);
        return CALL_DIRECT;
    }
    for (int length = 2; length <= 7; length++) {
        const uint8_t *start = end - length;

        if (start[0] == 0xff && (start[1] >> 3 & 7) == 2 &&
            length_with_operand(start, length) == length)
            return CALL_INDIRECT;
    }
    return CALL_NONE;
}

static bool sets_frame_pointer(const uint8_t *code)
{
    return MATCH(code, WIDE "\x89\xe5") || MATCH(code, WIDE "\x8b\xec");
}

/* _init and _fini have no unwind data, and their first instruction takes a library's page fault. */
static bool begins_init_or_fini(const uint8_t *code)
{
    if (IS_I386)
        return MATCH(code, "\x53\x83\xec\x08\xe8") && MATCH(code + 9, "\x81\xc3");
    return MATCH(code, "\x48\x83\xec\x08") &&
           (MATCH(code + 4, "\x48\x83\xc4\x08\xc3") ||
            (MATCH(code + 4, "\x48\x8b\x05") && MATCH(code + 11, "\x48\x85\xc0\x74\x02\xff\xd0")));
}

/* -fzero-call-used-regs, which hardened kernels use for the vDSO, puts XORs before the return. */
static bool returns_after_clearing(const uint8_t *code, const uint8_t *end)
{
    for (; code + 3 < end; code += 2) {
        code += !IS_I386 && code[0] == 0x45;
        if (code[0] != 0x31 || code[1] < 0xc0 || (code[1] & 6) == 4) /* not into SP or FP */
            break;
    }
    return code[0] == 0xc3 || code[0] == 0xc2;
}

/* ADD $offset, REGISTER; PUSH %ebp; MOV %esp, %ebp */
static bool finds_got_then_makes_frame(const uint8_t *code)
{
    bool adds_to_eax = code[0] == 0x05;
    const uint8_t *next = code + (adds_to_eax ? 5 : 6);

    return (adds_to_eax || (code[0] == 0x81 && (code[1] & 0xfc) == 0xc0)) && next[0] == 0x55 &&
           sets_frame_pointer(next + 1);
}

enum code_shape arch_code_shape(const uint8_t code[ARCH_SHAPE_SIZE])
{
    const uint8_t *end = code + ARCH_SHAPE_SIZE;

    if (MATCH(code, SIGRETURN) || (IS_I386 && MATCH(code, SIGRETURN_WITHOUT_INFO)))
        return SHAPE_SIGRETURN;
    if (sets_frame_pointer(code))
        return SHAPE_FP_PUSHED;
    if (IS_I386 && finds_got_then_makes_frame(code))
        return SHAPE_PC_READ;

    code += MATCH(code, END_BRANCH);
    if (returns_after_clearing(code, end) || (code[0] == 0x55 && sets_frame_pointer(code + 1)) ||
        (IS_I386 && code[0] == 0xe8 && finds_got_then_makes_frame(code + 5)) ||
        begins_init_or_fini(code))
        return SHAPE_NO_FRAME;

    /* TEST %rax, %rax; JL; JZ; RET: glibc's clone, whose unwind data ends before its call */
    if (!IS_I386 && MATCH(code, "\x48\x85\xc0\x7c") && MATCH(code + 5, "\x74\x01\xc3"))
        return SHAPE_NO_FRAME;

    /* MOV (%esp), REGISTER; RET: how i386 code reads its PC */
    if (IS_I386 && code[0] == 0x8b && (code[1] & 0xc7) == 0x04 && MATCH(code + 2, "\x24\xc3"))
        return SHAPE_NO_FRAME;

    code += MATCH(code, "\xf2");
    if (MATCH(code, "\xff\x25") || (IS_I386 && MATCH(code, "\xff\xa3")))
        return SHAPE_STUB;
    return SHAPE_UNKNOWN;
}

size_t arch_prologue_reserve(const uint8_t code[ARCH_PROLOGUE_SIZE])
{
    for (const uint8_t *at = code; at < code + ARCH_PROLOGUE_SIZE - 8; at++) {
        const uint8_t *operand = at + sizeof(WIDE) + 1;

        if (MATCH(at, WIDE "\x83\xec") || MATCH(at, WIDE "\x83\xc4\x80"))
            return *operand;
        if (MATCH(at, WIDE "\x81\xec"))
            return (uint32_t)immediate32(operand);
        /* After a return, the bytes may belong to the next function. */
        if (MATCH(at, "\x5d\xc3") || MATCH(at, "\xc9\xc3"))
            break;
    }
    return 0;
}

#endif
