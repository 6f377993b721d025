#include "made_up_code.h"

#include <string.h>
#include <sys/mman.h>

enum { MAX_FUNCTIONS = 256, CALL_END = 32, GUARD_SIZE = 64 * 1024 };

uintptr_t *made_up_stack;

static struct {
    uint8_t code[MAX_FUNCTIONS][FUNCTION_SIZE];
    struct eh_index_entry index[MAX_FUNCTIONS];
    uint8_t frames[MAX_FUNCTIONS * 128];
} image;

static size_t function_count;
static struct module_table modules;
static struct rule_cache rules;
static struct module *program_module;

static struct eh_tables *tables(void)
{
    return &program_module->image.tables;
}

const struct eh_tables *made_up_tables(void)
{
    return tables();
}

struct code_map made_up_code(void)
{
    return (struct code_map){&modules, &rules};
}

int made_up_code_init(void **state)
{
    const size_t size = STACK_WORDS * WORD;
    char *area = mmap(NULL, size + 2 * GUARD_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    (void)state;
    const struct elf_image program = {
        .code_start = (uintptr_t)image.code,
        .code_end = (uintptr_t)image.index,
        .readable_end = (uintptr_t)image.index,
        .tables = {.index = image.index,
                   .base = (uintptr_t)&image,
                   .frames = image.frames,
                   .frames_end = image.frames},
    };
    program_module = module_add(&modules, &program, "made-up");
    module_make_permanent(&modules, program_module);
    made_up_stack = (uintptr_t *)(area + GUARD_SIZE);
    return mprotect(made_up_stack, size, PROT_READ | PROT_WRITE);
}

static void put(const void *bytes, size_t size)
{
    memcpy((uint8_t *)tables()->frames_end, bytes, size);
    tables()->frames_end += size;
}

static void put32(size_t value)
{
    put(&(uint32_t){(uint32_t)value}, 4);
}

static void put_common_entry(bool is_signal_frame)
{
    const uint8_t version = 1, code_alignment = 1, data_alignment = -WORD & 0x7f;
    const uint8_t body[] = {
        version,
        'z',
        is_signal_frame ? 'S' : 'B',
        '\0',
        code_alignment,
        data_alignment,
        ARCH_RA,
        0,
        CFA_IS(ARCH_SP, 1),
        CFA_SAVED(ARCH_RA, 1),
    };

    put32(4 + sizeof body);
    put32(0);
    put(body, sizeof body);
}

uintptr_t add_function_without_data(void)
{
#ifdef __aarch64__
    static const uint8_t indirect_call[] = {0x00, 0x00, 0x3f, 0xd6};
#else
    static const uint8_t indirect_call[] = {0xff, 0xd0};
#endif
    uint8_t *code = image.code[function_count++];

    memcpy(code + CALL_END - sizeof indirect_call, indirect_call, sizeof indirect_call);
    return (uintptr_t)code;
}

uintptr_t add_function(bool is_signal_frame, const uint8_t *program, size_t size)
{
    const uintptr_t range[] = {add_function_without_data(), FUNCTION_SIZE};
    const uint8_t *common = tables()->frames_end;

    put_common_entry(is_signal_frame);
    image.index[tables()->count++] = (struct eh_index_entry){
        (int32_t)(range[0] - tables()->base),
        (int32_t)((uintptr_t)tables()->frames_end - tables()->base),
    };
    put32(4 + sizeof range + 1 + size);
    put32((size_t)(tables()->frames_end - common));
    put(range, sizeof range);
    put("", 1);
    put(program, size);
    return range[0];
}

uintptr_t return_into(uintptr_t function)
{
    return function + CALL_END;
}

/* Finds the register's place by trying each. */
void context_set(ucontext_t *context, int dwarf_number, uintptr_t value)
{
    for (size_t offset = 0;; offset += WORD) {
        ucontext_t probe = {0};

        memset((char *)&probe + offset, 1, WORD);
        if (dwarf_number < 0 ? arch_context_pc(&probe)
                             : arch_context_register(&probe, dwarf_number)) {
            memcpy((char *)context + offset, &value, WORD);
            return;
        }
    }
}

ucontext_t context_at(uintptr_t pc, const uintptr_t *sp, uintptr_t fp)
{
    ucontext_t context = {0};

    context_set(&context, -1, pc);
    context_set(&context, ARCH_SP, (uintptr_t)sp);
    context_set(&context, ARCH_FP, fp);
    return context;
}
