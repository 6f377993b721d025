#include "symbols/jit_code.h"

#include <stdlib.h>

static int compare_addresses(const void *left, const void *right, void *unused)
{
    const struct jit_address *a = left, *b = right;
    (void)unused;
    return COMPARE(a->address, b->address);
}

void jit_code_prepare(struct jit_code *code)
{
    ARRAY_SORT(code->wanted, compare_addresses, NULL);
    for (size_t i = 0; i < code->wanted.count; i++)
        range_index_add(&code->by_address, code->wanted.items[i].address, UINT64_MAX, i);
    range_index_sort(&code->by_address);
}

bool jit_code_add(struct jit_code *code, uint64_t start, uint64_t size, struct jit_block block,
                  struct error *error)
{
    if (size == 0 || start + size < start)
        return true;
    block.first = start ? range_index_rank(&code->by_address, start - 1) : 0;
    block.end = range_index_rank(&code->by_address, start + size - 1);
    if (block.first == block.end)
        return true;
    if (code->blocks.count == MAX_JIT_BLOCKS)
        return fail(error, "it names the sampled code more than %d times", MAX_JIT_BLOCKS);
    if (block.name.size > MAX_JIT_NAME)
        block.name.size = MAX_JIT_NAME;
    ARRAY_PUSH(code->blocks, block);
    return true;
}

/* `skips[i]` addresses from the i-th on are taken. Halving paths keeps overlaps from costing the
 * product of blocks and addresses. */
static size_t next_untaken(size_t *skips, size_t i)
{
    for (; skips[i]; i += skips[i])
        skips[i] += skips[i + skips[i]];
    return i;
}

void jit_code_resolve(struct jit_code *code)
{
    size_t *skips = xcalloc(code->wanted.count + 1, sizeof *skips);
    for (size_t i = 0; i < code->wanted.count; i++)
        code->wanted.items[i].block = NULL;
    for (size_t newest = code->blocks.count; newest-- > 0;) {
        const struct jit_block *block = &code->blocks.items[newest];
        for (size_t i = block->first; (i = next_untaken(skips, i)) < block->end;) {
            code->wanted.items[i].block = block;
            skips[i] = 1;
        }
    }
    free(skips);
}

void jit_code_release(struct jit_code *code)
{
    free(code->wanted.items);
    free(code->blocks.items);
    range_index_release(&code->by_address);
}
