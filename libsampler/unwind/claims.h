/* Claims about a whole function, which hold unless one of its instructions says otherwise. */
#ifndef SAMPLER_UNWIND_CLAIMS_H
#define SAMPLER_UNWIND_CLAIMS_H

#include "base/arch/instruction.h"
#include "modules/table.h"
#include "unwind/verdicts.h"

enum claim_kind { CLAIM_REGULAR = 1, CLAIM_NEVER_RETURNS, CLAIM_KEEPS_FRAME_BASE };

/* Embed it to give `judge` more to go by. */
struct claim {
    enum claim_kind kind;
    const struct module *module;
    uintptr_t start;
    uintptr_t size;
    /* Reads the instruction at `pc`, and returns VERDICT_NONE if the next must be read too. */
    enum verdict (*judge)(struct claim *claim, uintptr_t pc, struct instruction *instruction);
};

bool claim_holds(struct claim *claim);

/* The same, but reads the function only if no verdict has been kept. */
bool kept_claim_holds(struct verdicts *verdicts, struct claim *claim);

#endif
