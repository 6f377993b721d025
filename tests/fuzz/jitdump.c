#include "symbols/jitdump.h"
#include "jit_code.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct jit_code code = sampled_code();
    struct error error;
    jitdump_read(&code, bytes, size, UINT64_MAX / 2, &error);
    jit_code_resolve(&code);
    for (size_t i = 0; i < code.wanted.count; i++) {
        const struct jit_address *wanted = &code.wanted.items[i];
        if (!wanted->block)
            continue;
        struct jit_text file = {0};
        jitdump_find_line(bytes, wanted->block, wanted->address, &file);
        check_lies_within(file, bytes, size);
        check_lies_within(wanted->block->name, bytes, size);
    }
    jit_code_release(&code);
    return 0;
}
