/* Runs a function's call frame instructions up to one address. */
#ifndef SAMPLER_DWARF_CFI_H
#define SAMPLER_DWARF_CFI_H

#include "base/arch/arch.h"
#include "dwarf/eh_frame.h"

/* The CFA (canonical frame address) is the caller's SP. */
enum cfi_how {
    CFI_UNCHANGED,
    CFI_UNDEFINED,
    CFI_AT_OFFSET,     /* saved at CFA + value */
    CFI_IS_OFFSET,     /* equal to CFA + value */
    CFI_IN_REGISTER,   /* in the register `value` */
    CFI_AT_EXPRESSION, /* for these two, `value` is the expression's offset in .eh_frame */
    CFI_IS_EXPRESSION,
};

enum { CFI_CFA_BY_EXPRESSION = 0xff };

struct cfi_row {
    int32_t cfa_offset; /* or the offset of its expression */
    int32_t value[ARCH_REGISTERS];
    uint8_t how[ARCH_REGISTERS];
    uint8_t cfa_register;
    bool is_mended; /* the data had a known fault */
};

/* The addresses that a row holds for. */
struct cfi_range {
    uintptr_t start;
    uintptr_t end;
};

/* All that the unwind data says of one address. */
struct cfi_frame {
    struct fde fde;
    struct cfi_row row;
    struct cfi_range range;
};

bool cfi_find(const struct eh_tables *tables, uintptr_t pc, struct cfi_frame *frame);

#endif
