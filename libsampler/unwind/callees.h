/* What can be told of a function from the address that is called. */
#ifndef SAMPLER_UNWIND_CALLEES_H
#define SAMPLER_UNWIND_CALLEES_H

#include "unwind/walk.h"

/* Whether it only passes the call on. */
bool is_stub(struct walk *walk, uintptr_t entry);

/* Where a call ends up, past stubs and other plain jumps; or 0. */
uintptr_t skip_stubs(struct walk *walk, uintptr_t entry);

/* False if a call is unlikely to have made the frame at `pc`. */
bool may_lead_to(struct walk *walk, uintptr_t entry, uintptr_t pc);

/* These need the function's unwind data, to know where it ends, and are false without. A regular
 * one keeps its frame as it made it until it returns: it makes no tail call, and does not grow. */
bool function_is_regular(struct walk *walk, uintptr_t entry);
bool function_never_returns(struct walk *walk, uintptr_t entry);

#endif
