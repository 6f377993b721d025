/* The symbols of gfortran and flang. */
#ifndef SYMPROF_SYMBOLS_DEMANGLE_FORTRAN_H
#define SYMPROF_SYMBOLS_DEMANGLE_FORTRAN_H

/* Only DWARF has the program's own name. */
#define FORTRAN_PROGRAM "main program"

/* Such as solver::relax for a procedure of a module. Interned, and NULL for any other symbol. */
const char *demangle_fortran(const char *symbol);

#endif
