/* Usage: junk random|library
 * Walks from arbitrary addresses with arbitrary registers: in random bytes between unreadable
 * pages, or anywhere in the C library with its unwind data hidden. No walk may crash or go on for
 * long. */
#include "modules/layout.h"
#include "unwind/own_code.h"
#include "unwind/walk_steps.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { WALKS = 20000, AREA_SIZE = 64 * 1024, WORDS = AREA_SIZE / sizeof(uintptr_t) };

static uintptr_t code_start, code_size, *stack;

static void *map_between_holes(void)
{
    char *area = mmap(NULL, (size_t)3 * AREA_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int failure = mprotect(area + AREA_SIZE, AREA_SIZE, PROT_READ | PROT_WRITE);

    assert(!failure);
    return area + AREA_SIZE;
}

static uintptr_t below(uintptr_t limit)
{
    return (uintptr_t)random() % limit;
}

/* Half of them just after a call, and some at the edges. */
static uintptr_t code_address(void)
{
    uintptr_t address = code_start + (below(8) ? below(code_size) : code_size - below(40)), unused;

    for (int left = below(2) ? 400 : 0; left > 0 && address > code_start + 2 * ARCH_CALL_SIZE;
         left--) {
        address--;
        if (arch_call_before((const uint8_t *)address - ARCH_CALL_SIZE, address, &unused))
            break;
    }
    return below(64) ? address & -(uintptr_t)(ARCH_CALL_PUSHES ? 1 : 4) : code_start + below(9);
}

static uintptr_t any_word(void)
{
    switch (below(5)) {
    case 0:
        return (uintptr_t)(stack + below(WORDS + 4));
    case 1:
        return below(2) ? below(5000) : -below(5000);
    case 2:
        return (uintptr_t)random() * (uintptr_t)random();
    default:
        return code_address();
    }
}

static void choose_code(const char *kind)
{
    if (strcmp(kind, "random") == 0) {
        uint8_t *bytes = map_between_holes();

        for (size_t i = 0; i < AREA_SIZE; i++)
            bytes[i] = (uint8_t)random();
        code_start = (uintptr_t)bytes;
        code_size = AREA_SIZE;
    } else {
        const struct module *library = module_at(&own_modules, (uintptr_t)qsort);

        own_modules.entries[library->id].image.tables.count = 0;
        code_start = library->image.code_start;
        code_size = library->image.readable_end - code_start;
    }
}

int main(int argc, char **argv)
{
    static live_frame frames[TRACE_CAPACITY];
    unsigned most_effort = 0, with_callers = 0;

    assert(argc == 2);
    layout_init();
    choose_code(argv[1]);
    stack = map_between_holes();

    uintptr_t high = (uintptr_t)(stack + WORDS);
    const struct stack_extent extent = {(uintptr_t)stack, high, high - 64, 0};
    for (int i = 0; i < WALKS; i++) {
        struct registers registers = {.pc = code_address()};
        struct walk walk;

        for (size_t count = i ? 16 : 4 * WORDS; count > 0; count--)
            stack[below(WORDS)] = any_word();
        for (unsigned number = 0; number < ARCH_REGISTERS; number++)
            register_set(&registers, number, any_word());
        register_set(&registers, ARCH_SP, (uintptr_t)(stack + below(WORDS)));
        walk_begin(&walk, own_code(), reader_of_own_thread(&extent), frames, TRACE_WALK_LIMIT);
        walk_from_registers(&walk, &registers);
        most_effort = walk.effort > most_effort ? walk.effort : most_effort;
        with_callers += walk.trace.depth > 1;
    }
    assert(own_modules.holds == 0);
    printf("%d walks\n%u with callers\n%u most effort\n%d effort limit\n", WALKS, with_callers,
           most_effort, MAX_EFFORT);
    return 0;
}
