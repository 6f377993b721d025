#include "format/live_pprof.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct byte_buffer out = {0};
    const char *problem = live_to_pprof(data, size, &out);

    assert(problem || (out.size > 0 && !out.failed));
    byte_buffer_release(&out);
    return 0;
}
