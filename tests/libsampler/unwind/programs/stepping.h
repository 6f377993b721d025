/* Runs code one instruction at a time, in the process itself, by SIGTRAP. */
#ifndef WALKER_STEPPING_H
#define WALKER_STEPPING_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#ifdef __aarch64__
#define TRAP() __asm__ volatile("brk #0" ::: "memory")
#else
#define TRAP() __asm__ volatile("int3" ::: "memory")
#endif

/* Makes the context one that a signal could have: at the next instruction of the real code. */
void stepping_arrive(ucontext_t *context);

/* Executes the next instruction and returns true, or arranges for a trap after it. */
bool stepping_advance(ucontext_t *context);

/* Lets the context run freely. */
void stepping_release(ucontext_t *context);

/* The return address if the last instruction was a call, and otherwise 0. */
uintptr_t stepping_call_made(const ucontext_t *context);

bool stepping_at_system_call(const ucontext_t *context);

#endif
