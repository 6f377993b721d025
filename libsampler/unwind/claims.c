#include "unwind/claims.h"

bool claim_holds(struct claim *claim)
{
    struct instruction instruction;

    for (uintptr_t pc = claim->start; pc - claim->start < claim->size; pc += instruction.size) {
        enum verdict verdict = claim->judge(claim, pc, &instruction);

        if (verdict)
            return verdict == VERDICT_TRUE;
    }
    return true;
}

bool kept_claim_holds(struct verdicts *verdicts, struct claim *claim)
{
    live_frame place = hash_add(hash_add(0, claim->kind),
                                claim->start | (uint64_t)claim->module->id << LIVE_MODULE_SHIFT);
    enum verdict verdict = verdict_find(verdicts, place);

    if (!verdict) {
        verdict = claim_holds(claim) ? VERDICT_TRUE : VERDICT_FALSE;
        verdict_keep(verdicts, place, verdict);
    }
    return verdict == VERDICT_TRUE;
}
