/* The value that a variable exceeds, in either direction, with a given chance. */
#ifndef SYMPROF_UTIL_QUANTILES_H
#define SYMPROF_UTIL_QUANTILES_H

double normal_quantile(double chance);

/* Of Student's t, with one degree of freedom or more. */
double student_quantile(double chance, unsigned freedom);

#endif
