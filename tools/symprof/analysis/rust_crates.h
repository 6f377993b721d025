/* Which crate a Rust function belongs to, going by its name. */
#ifndef SYMPROF_ANALYSIS_RUST_CRATES_H
#define SYMPROF_ANALYSIS_RUST_CRATES_H

#include "profile/profile.h"

/* Interned. For <TYPE as TRAIT>::method, the type's, unless only the trait is from outside the
 * standard library. NULL for the standard library, and for what is not Rust. */
const char *rust_crate_of(const struct function *function);

/* The standard library's functions, and the allocator's entry points that the compiler makes. */
bool is_standard_rust(const struct function *function);

#endif
