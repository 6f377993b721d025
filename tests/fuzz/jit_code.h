/* What the fuzz targets of the JIT readers share. */
#ifndef FUZZ_JIT_CODE_H
#define FUZZ_JIT_CODE_H

#include <assert.h>

#include "symbols/jit_code.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* Addresses that the seeds name, and the two extremes. */
static inline struct jit_code sampled_code(void)
{
    static const uint64_t addresses[] = {0, 0x1010, 0x2010, 0x7f0000001080, UINT64_MAX};
    struct jit_code code = {0};
    for (uint32_t i = 0; i < COUNT_OF(addresses); i++)
        ARRAY_PUSH(code.wanted, (struct jit_address){addresses[i], i, NULL});
    jit_code_prepare(&code);
    return code;
}

static inline void check_lies_within(struct jit_text text, const uint8_t *bytes, size_t size)
{
    const uint8_t *start = (const uint8_t *)text.bytes;
    assert(text.size == 0 || (start >= bytes && start + text.size <= bytes + size));
}

#endif
