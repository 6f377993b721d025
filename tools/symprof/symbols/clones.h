/* What compilers add to a function's symbol to name the code that they make from it. */
#ifndef SYMPROF_SYMBOLS_CLONES_H
#define SYMPROF_SYMBOLS_CLONES_H

/* The symbol of the function that this is a copy or a part of: foo for foo.part.0. Interned. */
const char *symbol_without_clone_suffix(const char *symbol);

/* An OpenMP region counts as a function of its own. Returns where its suffix, such as "._omp_fn.0",
 * begins in the symbol; or NULL. */
const char *find_region_suffix(const char *symbol);

#endif
