/* Go's own table of functions, which its runtime needs, and which therefore outlasts strip. */
#ifndef SYMPROF_SYMBOLS_GO_FUNCTIONS_H
#define SYMPROF_SYMBOLS_GO_FUNCTIONS_H

#include "symbols/elf_file.h"

/* Visits none unless it is a 64-bit program of Go 1.18 or later. Names last as long as the file. */
void visit_go_functions(const struct elf_file *file,
                        void (*visit)(const char *name, struct extent extent, void *argument),
                        void *argument);

#endif
