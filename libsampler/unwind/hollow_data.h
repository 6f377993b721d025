/* Assembly often has .cfi_startproc and .cfi_endproc, and nothing between them. That says that the
 * function has no frame, which is true of a compiler's small functions, and false of these. */
#ifndef SAMPLER_UNWIND_HOLLOW_DATA_H
#define SAMPLER_UNWIND_HOLLOW_DATA_H

#include "dwarf/cfi.h"
#include "modules/elf_image.h"

static ALWAYS_INLINE bool says_nothing(const struct cfi_frame *frame)
{
    const struct fde *fde = &frame->fde;
    const uint8_t *at = fde->program.at;

    /* The common entry may have said it all, as that this is a root. */
    if (frame->row.how[ARCH_RA] == CFI_UNDEFINED || frame->row.cfa_register != ARCH_SP ||
        frame->row.cfa_offset != ARCH_CALL_PUSHES * (int32_t)sizeof(uintptr_t))
        return false;
    while (at < fde->program.end && *at == 0) /* DW_CFA_nop */
        at++;
    return at == fde->program.end;
}

/* Whether the function makes a frame within its first instructions. */
bool moves_sp(const struct elf_image *image, const struct fde *fde);

#endif
