/* A process cannot single-step itself here, and the emulator offers no ptrace. So instructions that
 * use the PC are interpreted, and each of the others runs in a slot, followed by breakpoints. */
#include "stepping.h"

#ifdef __aarch64__

#include <assert.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>

enum { SLOTS = 1 << 15, LINK = 30, ZERO = 31, SIZE = 4 };

static const uint32_t BREAKPOINT = 0xd4200000;

/* An instruction keeps its slot: the emulator is slow to notice changed code. */
struct slot {
    uint32_t instruction;
    uint32_t falls_through;
    uint32_t branch_taken;
    uint32_t unused;
    uint8_t literal[16];
};

static struct slot *slots, *running;
static uintptr_t next_pc, branch_target, return_address;

static int64_t signed_field(uint32_t word, int lowest, int bits)
{
    return (int64_t)((uint64_t)word << (64 - lowest - bits)) >> (64 - bits);
}

static struct slot *slot_for(uint32_t word)
{
    size_t index = word * 2654435761U % (SLOTS - 1);

    if (!slots)
        slots = mmap(NULL, SLOTS * sizeof *slots, PROT_READ | PROT_WRITE | PROT_EXEC,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert(slots != MAP_FAILED);
    while (slots[index].instruction && slots[index].instruction != word)
        index = (index + 1) % SLOTS;
    if (!slots[index].instruction) {
        slots[index] = (struct slot){word, BREAKPOINT, BREAKPOINT, 0, {0}};
        __builtin___clear_cache((char *)&slots[index], (char *)&slots[index + 1]);
    }
    return &slots[index];
}

/* Makes a conditional branch, whose offset has so many bits, lead to its slot's `branch_taken`. */
static uint32_t redirect(uint32_t word, uintptr_t pc, int bits)
{
    branch_target = pc + (uintptr_t)(signed_field(word, 5, bits) * SIZE);
    return (word & ~(((1U << bits) - 1) << 5)) | 2 << 5;
}

/* Makes the load take a copy of its literal from the slot. */
static uint32_t with_literal(uint32_t word, uintptr_t pc)
{
    const uint32_t offset_bits = ((1U << 19) - 1) << 5;
    uint32_t moved = (word & ~offset_bits) | (uint32_t)offsetof(struct slot, literal) / SIZE << 5;

    memcpy(slot_for(moved)->literal,
           (const void *)(pc + (uintptr_t)signed_field(word, 5, 19) * SIZE),
           (size_t)SIZE << (word >> 30));
    return moved;
}

/* A trap between an exclusive load and its store would fail the store for ever. */
static uint32_t make_ordinary(uint32_t word, mcontext_t *machine)
{
    const uint32_t is_load = 1 << 22, status_register = 31 << 16, ordered = 1 << 23 | 1 << 15;

    if (!(word & is_load) && (word >> 16 & 31) != ZERO)
        machine->regs[word >> 16 & 31] = 0;
    return word | status_register | ordered;
}

static bool interpret(uint32_t word, mcontext_t *machine)
{
    uintptr_t pc = machine->pc;
    bool links = false;

    if ((word & 0x7c000000) == 0x14000000) { /* B, BL */
        machine->pc += (uintptr_t)(signed_field(word, 0, 26) * SIZE);
        links = word >> 31;
    } else if ((word & 0xff9ffc1f) == 0xd61f0000) { /* BR, BLR, RET */
        machine->pc = machine->regs[word >> 5 & 31];
        links = word >> 21 & 1;
    } else if ((word & 0x1f000000) == 0x10000000) { /* ADR, ADRP */
        uintptr_t offset = (uintptr_t)(signed_field(word, 5, 19) * 4) + (word >> 29 & 3);

        machine->regs[word & 31] = word >> 31 ? (pc & ~0xfffUL) + (offset << 12) : pc + offset;
        machine->pc += SIZE;
    } else if ((word & 0xbf000000) == 0x18000000) { /* LDR of a literal, into a general register */
        const void *literal = (const void *)(pc + (uintptr_t)(signed_field(word, 5, 19) * SIZE));

        machine->regs[word & 31] =
            word >> 30 ? *(const uint64_t *)literal : *(const uint32_t *)literal;
        machine->pc += SIZE;
    } else {
        return false;
    }
    if (links)
        machine->regs[LINK] = return_address = pc + SIZE;
    return true;
}

void stepping_arrive(ucontext_t *context)
{
    mcontext_t *machine = &context->uc_mcontext;

    if (running && machine->pc == (uintptr_t)&running->falls_through)
        machine->pc = next_pc;
    else if (running && machine->pc == (uintptr_t)&running->branch_taken)
        machine->pc = branch_target;
    else
        machine->pc += SIZE; /* over TRAP() */
    running = NULL;
}

bool stepping_advance(ucontext_t *context)
{
    mcontext_t *machine = &context->uc_mcontext;
    uint32_t word = *(const uint32_t *)machine->pc;

    return_address = 0;
    if (interpret(word, machine))
        return true;
    if ((word & 0xff000010) == 0x54000000 || (word & 0x7e000000) == 0x34000000) /* B.cond, CBZ */
        word = redirect(word, machine->pc, 19);
    else if ((word & 0x7e000000) == 0x36000000) /* TBZ */
        word = redirect(word, machine->pc, 14);
    else if ((word & 0x3fa00000) == 0x08000000) /* LDXR, STXR */
        word = make_ordinary(word, machine);
    else if ((word & 0x3b000000) == 0x18000000) /* LDR of a literal, into a vector register */
        word = with_literal(word, machine->pc);
    next_pc = machine->pc + SIZE;
    running = slot_for(word);
    machine->pc = (uintptr_t)running;
    return false;
}

void stepping_release(ucontext_t *context)
{
    (void)context;
}

uintptr_t stepping_call_made(const ucontext_t *context)
{
    (void)context;
    return return_address;
}

bool stepping_at_system_call(const ucontext_t *context)
{
    return *(const uint32_t *)context->uc_mcontext.pc == 0xd4000001;
}

#endif
