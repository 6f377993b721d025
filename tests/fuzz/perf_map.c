#include "symbols/perf_map.h"
#include "jit_code.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct jit_code code = sampled_code();
    struct error error;
    perf_map_read(&code, bytes, size, &error);
    jit_code_resolve(&code);
    for (size_t i = 0; i < code.wanted.count; i++)
        if (code.wanted.items[i].block)
            check_lies_within(code.wanted.items[i].block->name, bytes, size);
    jit_code_release(&code);
    return 0;
}
