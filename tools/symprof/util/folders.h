/* Makes the folders that symprof writes in. */
#ifndef SYMPROF_UTIL_FOLDERS_H
#define SYMPROF_UTIL_FOLDERS_H

#include <sys/types.h>

#include "util/error.h"

/* Those above it too, if they are missing. Only the last gets `mode`. */
bool make_folders(const char *path, mode_t mode, struct error *error);

/* The same, and locks it. Returns the descriptor that holds the lock, or -1. */
int claim_folder(const char *path, mode_t mode, struct error *error);

#endif
