/* Steps to a caller by the whole of the unwind data, for frames that no short rule describes. */
#ifndef SAMPLER_SIGSAFE_CFI_STEP_H
#define SAMPLER_SIGSAFE_CFI_STEP_H

#include "sigsafe/eh_frame.h"
#include "sigsafe/expression.h"

/* On success replaces `registers` by the caller's, with a PC of 0 if there is no caller. */
enum outcome cfi_step(const struct eh_tables *tables, struct registers *registers,
                      struct stack_reader *reader);

#endif
