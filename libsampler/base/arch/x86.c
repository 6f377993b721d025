/* The instruction patterns that x86-64 and i386 share. */
#include "base/arch/arch.h"

#if defined(__x86_64__) || defined(__i386__)

#ifdef __x86_64__
#define WIDE "\x48"
#define SIGRETURN "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05"
#else
#define WIDE ""
#define SIGRETURN "\xb8\xad\x00\x00\x00\xcd\x80"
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
    if (MATCH(end - 6, "\xff\x15"))
        *target = (IS_I386 ? 0 : return_address) + (uintptr_t)(intptr_t)immediate32(end - 4);
    for (int length = 2; length <= 7; length++) {
        const uint8_t *start = end - length;

        if (start[0] == 0xff && (start[1] >> 3 & 7) == 2 &&
            length_with_operand(start, length) == length)
            return CALL_INDIRECT;
    }
    return CALL_NONE;
}

bool arch_is_sigreturn(const uint8_t code[ARCH_SIGRETURN_SIZE])
{
    return MATCH(code, SIGRETURN) || (IS_I386 && MATCH(code, SIGRETURN_WITHOUT_INFO));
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
