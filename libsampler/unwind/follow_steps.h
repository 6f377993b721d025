/* The pieces that the follower's search is made of. */
#ifndef SAMPLER_UNWIND_FOLLOW_STEPS_H
#define SAMPLER_UNWIND_FOLLOW_STEPS_H

#include "unwind/follow.h"

enum progress { GOES_ON, DEAD_END, ARRIVED };

static inline bool is_spent(const struct follower *follower)
{
    return follower->code.walk->effort > follower->effort_limit;
}

static inline bool crosses_calls(const struct follower *follower)
{
    return follower->pass == PASS_ACROSS_CALLS || follower->code.stretch.has_data;
}

/* A return is nearer beyond a jump forward. Where calls are crossed, the straight way is safer,
 * since compilers move the calls that never return out of it. */
static inline bool prefers_target(const struct follower *follower, const struct instruction *branch,
                                  uintptr_t pc)
{
    if (follower->goal)
        return branch->target > pc && branch->target <= follower->goal;
    return branch->target > pc && !crosses_calls(follower);
}

/* These put the machine at the start of the path, and take it past the instruction at `pc`. */
void path_restart(struct follower *follower);
void path_run(struct follower *follower, const struct instruction *instruction, uintptr_t pc);

/* Runs the machine along the path as far as `end`, which the search has reached without it. If
 * `doubted_sp` is given, every call that is made with that SP must be shown to return. */
bool path_replay(struct follower *follower, uintptr_t end, const struct formula *doubted_sp);

/* The same, but only if the machine has fallen behind. */
bool path_catch_up(struct follower *follower, uintptr_t pc);

/* Where the indirect jump that the machine has just run will go, or 0. */
uintptr_t path_resolve_jump(struct follower *follower);

/* Whether the straight way through a function leads to a return. */
bool surely_returns(struct follower *follower, uintptr_t function);

/* Whether the machine has just jumped to its return address, which it had taken off the stack. */
bool jump_returns(struct follower *follower, uintptr_t destination);

/* Ends the path at `pc`: by that instruction, or without one by the unwind data there. */
enum progress arrive(struct follower *follower, uintptr_t pc,
                     const struct instruction *instruction);

/* Ends it at a jump that the machine has run, but whose destination is not known. */
enum progress arrive_at_unknown_jump(struct follower *follower, uintptr_t pc);

/* If a frame record has just been pushed, takes it off again and returns. */
enum progress arrive_at_prologue(struct follower *follower, uintptr_t pc);

#endif
