/* Assembly often has unwind data of a single row for all of its code: .cfi_startproc with nothing
 * after it, or one frame for a whole interpreter. That is right for a compiler's small functions
 * and cold parts, but not for code that changes the register on which the row rests. */
#ifndef SAMPLER_UNWIND_BLANKET_DATA_H
#define SAMPLER_UNWIND_BLANKET_DATA_H

#include "dwarf/cfi.h"
#include "modules/table.h"
#include "unwind/verdicts.h"

static ALWAYS_INLINE bool is_blanket(const struct cfi_frame *frame)
{
    return frame->range.start == frame->fde.start &&
           frame->range.end - frame->range.start >= frame->fde.size &&
           frame->row.cfa_register < ARCH_REGISTERS && frame->row.how[ARCH_RA] != CFI_UNDEFINED &&
           !frame->fde.is_signal_frame;
}

static inline bool is_as_at_entry(const struct cfi_row *row)
{
    return row->cfa_register == ARCH_SP &&
           row->cfa_offset == ARCH_CALL_PUSHES * (int32_t)sizeof(uintptr_t);
}

bool blanket_is_wrong(struct verdicts *verdicts, const struct module *module,
                      const struct cfi_frame *frame);

#endif
