/* The programs and libraries named on the command line. */
#ifndef SYMPROF_SYMBOLS_GIVEN_BINARY_H
#define SYMPROF_SYMBOLS_GIVEN_BINARY_H

#include "profile/profile.h"

/* Whether this is an ELF file, or a script such as a wrapper around the profiled program. */
bool is_program_file(const char *path);

/* Makes `path` the binary of the mappings that it belongs to: by build id or fingerprint, or else
 * by name, or else, if only one vanished file or one program is left that it could be, of that. */
void assign_binary(struct profile *profile, const char *path);

#endif
