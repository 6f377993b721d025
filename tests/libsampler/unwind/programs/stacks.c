#include "stacks.h"

#include "modules/layout.h"
#include "unwind/own_code.h"
#include "unwind/walk_libunwind.h"

#include <assert.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_COUNTS = 64, SHOWN_MISMATCHES = 4 };

static struct {
    const char *name;
    unsigned value;
} counts[MAX_COUNTS];

static struct stack_extent extent;

static struct libunwind libunwind;

bool stacks_init(void)
{
    layout_init();
    extent = stack_extent_of(getpid());

    const char *problem = libunwind_load(&libunwind);
#ifdef HAVE_LIBUNWIND_H
    assert(!problem);
#endif
    return !problem;
}

enum walk_end ask_libunwind(struct walk *walk, const ucontext_t *context)
{
    return walk_by_libunwind(walk, &libunwind, context);
}

enum walk_end ask_libunwind_or_cfi(struct walk *walk, const ucontext_t *context)
{
    return walk_by_libunwind_or_cfi(walk, &libunwind, context);
}

void stacks_move_to_thread(void *frame, void *(*routine)(void *))
{
    pthread_attr_t attributes;
    void *low;
    size_t size;

    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &low, &size);
    extent = (struct stack_extent){(uintptr_t)low, (uintptr_t)low + size, (uintptr_t)frame,
                                   (uintptr_t)routine};
}

void stack_take(struct stack *stack, walker *walk_by, const ucontext_t *context)
{
    struct walk walk;

    walk_begin(&walk, own_code(), reader_of_own_thread(&extent), stack->frames, TRACE_WALK_LIMIT);
    trace_finish(&walk.trace, walk_by(&walk, context));
    stack->depth = walk.trace.depth;
    for (size_t i = 0; i < stack->depth; i++)
        stack->frames[i] &= LIVE_ADDRESS_MASK | LIVE_RETURN_ADDRESS | LIVE_PSEUDO;
}

enum walk_end walk_as_blocked(struct walk *walk, const ucontext_t *context)
{
    static struct other_thread_memory memory;

    walk->reader = reader_of_source(&extent, other_thread_memory_reset(&memory));
    return walk_blocked(walk,
                        (struct blocked_registers){arch_context_pc(context),
                                                   arch_context_register(context, ARCH_SP), 0});
}

bool stack_is_whole(const struct stack *stack)
{
    return !(stack->frames[stack->depth - 1] & LIVE_PSEUDO);
}

bool stack_ends_with(const struct stack *stack, const struct stack *root_end)
{
    return stack->depth >= root_end->depth &&
           memcmp(stack->frames + stack->depth - root_end->depth, root_end->frames,
                  root_end->depth * sizeof(live_frame)) == 0;
}

bool stacks_are_equal(const struct stack *a, const struct stack *b)
{
    return a->depth == b->depth && stack_ends_with(a, b);
}

bool stack_is_part_of(const struct stack *part, const struct stack *whole)
{
    size_t at = 0;

    for (size_t i = 0; i < part->depth; i++) {
        if (part->frames[i] & LIVE_PSEUDO)
            continue;
        while (at < whole->depth && whole->frames[at] != part->frames[i])
            at++;
        if (at++ >= whole->depth)
            return false;
    }
    return true;
}

bool stack_marks_its_gaps(const struct stack *part, const struct stack *whole)
{
    size_t at = 0;

    for (size_t i = 0; i < part->depth; i++) {
        if (part->frames[i] & LIVE_PSEUDO) {
            while (at < whole->depth &&
                   (i + 1 == part->depth || whole->frames[at] != part->frames[i + 1]))
                at++;
        } else if (at == whole->depth || whole->frames[at++] != part->frames[i]) {
            return false;
        }
    }
    return at == whole->depth;
}

static uintptr_t instruction_of(live_frame frame)
{
    return (uintptr_t)(frame & LIVE_ADDRESS_MASK) - !!(frame & LIVE_RETURN_ADDRESS);
}

bool stack_has_unwind_data(const struct stack *stack)
{
    struct fde fde;

    for (size_t i = 0; i < stack->depth; i++) {
        uintptr_t address = instruction_of(stack->frames[i]);
        const struct module *module = module_at(&own_modules, address);

        if (!module || !eh_find_fde(&module->image.tables, address, &fde))
            return false;
    }
    return true;
}

bool is_in_runtime(uintptr_t pc)
{
    const struct module *module = module_at(&own_modules, pc);

    return module && module->is_runtime;
}

static unsigned add_one(const char *name)
{
    size_t i = 0;

    while (counts[i].name && strcmp(counts[i].name, name) != 0)
        i++;
    assert(i + 1 < MAX_COUNTS);
    counts[i].name = name;
    return ++counts[i].value;
}

void count(const char *name)
{
    add_one(name);
}

static const char *name_of(const struct module *module)
{
    const char *slash = module ? strrchr(module->path, '/') : NULL;

    return slash ? slash + 1 : module ? module->path : "[anonymous]";
}

/* stdio's streams may be in the middle of the interrupted code's work. */
static void show(const char *title, const struct stack *stack)
{
    char line[4096];
    size_t length = (size_t)snprintf(line, sizeof line, "%s:", title);

    for (size_t i = 0; i < stack->depth && length < sizeof line / 2; i++) {
        uintptr_t address = instruction_of(stack->frames[i]);
        const struct module *module = module_at(&own_modules, address);

        if (module)
            address -= module->image.code_start - module->image.file_offset;
        length +=
            (size_t)snprintf(line + length, sizeof line - length, " %s+%#" PRIxPTR,
                             stack->frames[i] & LIVE_PSEUDO ? "mark" : name_of(module), address);
    }
    line[length++] = '\n';
    SYS(SYS_write, STDERR_FILENO, line, length);
}

void count_mismatch(const char *name, const struct stack *found, const struct stack *expected)
{
    if (add_one(name) <= SHOWN_MISMATCHES) {
        show(name, found);
        show("  expected", expected);
    }
}

void count_point(uintptr_t pc)
{
    count("points");
    count(name_of(module_at(&own_modules, pc)));
}

void print_counts(void)
{
    for (size_t i = 0; counts[i].name; i++)
        printf("%u %s\n", counts[i].value, counts[i].name);
}
