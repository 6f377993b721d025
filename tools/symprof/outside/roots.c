#include "outside/roots.h"

#include <string.h>

#include "base/arch/arch.h"

enum { BYTES_AFTER = 20, ENTRY_SIZE = 80 };

/* The ways to write the system call that ends a thread. */
static const struct {
    const char *bytes;
    size_t size;
} exits[] = {
#ifdef __aarch64__
    {"\xa8\x0b\x80\xd2\x01\x00\x00\xd4", 8}, /* mov x8, 93; svc 0 */
#else
    {"\xb0\x3c\x0f\x05", 4},             /* mov $60, %al; syscall */
    {"\xb8\x3c\x00\x00\x00\x0f\x05", 7}, /* the same with %eax */
#endif
};

static const struct code_file *file_at(const struct address_space *space, uint64_t address)
{
    const struct region *region = space_region_at(space, address);

    if (!region || !region->file)
        return NULL;
    code_file_load(region->file);
    return region->file->can_walk ? region->file : NULL;
}

/* From ARCH_CALL_SIZE bytes before the address; or NULL. */
static const uint8_t *code_around(const struct address_space *space, uint64_t address)
{
    const struct code_file *file = file_at(space, address);
    uintptr_t here =
        file ? (uintptr_t)(address - space_region_at(space, address)->bias) + file->bias : 0;

    if (!file || here < file->image.code_start + ARCH_CALL_SIZE ||
        here + BYTES_AFTER > file->image.readable_end)
        return NULL;
    return (const uint8_t *)file->memory + (here - ARCH_CALL_SIZE - (uintptr_t)file->memory);
}

static enum call_kind kind_of_call(const uint8_t *code, uint64_t return_address)
{
    uintptr_t unused;

    return arch_call_before(code, (uintptr_t)return_address, &unused);
}

bool ends_thread(const struct address_space *space, uint64_t return_address)
{
    const uint8_t *code = code_around(space, return_address);

    if (!code || kind_of_call(code, return_address) != CALL_INDIRECT)
        return false;
    for (size_t i = 0; i < COUNT_OF(exits); i++)
        if (memmem(code + ARCH_CALL_SIZE, BYTES_AFTER, exits[i].bytes, exits[i].size))
            return true;
    return false;
}

bool is_entry_code(const struct address_space *space, uint64_t address)
{
    const struct code_file *file = file_at(space, address);

    return file && file->is_runtime &&
           address - space_region_at(space, address)->bias - file->elf->header.e_entry < ENTRY_SIZE;
}

bool is_go_code(const struct address_space *space, uint64_t address)
{
    const struct code_file *file = file_at(space, address);

    return file && file->is_go;
}

bool ends_go_stack(const struct address_space *space, uint64_t return_address)
{
    /* In runtime.mcall on x86-64: call *%r12, and then pop %rax. */
    static const uint8_t in_mcall[] = {0x41, 0xff, 0xd4, 0x58};
    const uint8_t *code =
        is_go_code(space, return_address) ? code_around(space, return_address) : NULL;

    return code &&
           (memcmp(code + ARCH_CALL_SIZE + 1 - sizeof(in_mcall), in_mcall, sizeof(in_mcall)) == 0 ||
            ends_thread(space, return_address));
}

bool ends_goroutine(const struct address_space *space, uint64_t return_address)
{
    const uint8_t *code =
        is_go_code(space, return_address) ? code_around(space, return_address) : NULL;

    return code && kind_of_call(code, return_address) == CALL_NONE;
}
