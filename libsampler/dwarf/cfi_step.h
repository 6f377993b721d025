/* Steps to a caller by the whole of the unwind data, for frames that no short rule describes. */
#ifndef SAMPLER_DWARF_CFI_STEP_H
#define SAMPLER_DWARF_CFI_STEP_H

#include "dwarf/eh_frame.h"
#include "dwarf/expression.h"

/* On success replaces `registers` by the caller's, with a PC of 0 if there is no caller. */
enum outcome cfi_step(const struct eh_tables *tables, struct registers *registers,
                      struct memory_reader *reader);

#endif
