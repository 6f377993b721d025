/* Fetches files from the debuginfod servers that the user has named in DEBUGINFOD_URLS. */
#ifndef SYMPROF_SYMBOLS_DEBUGINFOD_H
#define SYMPROF_SYMBOLS_DEBUGINFOD_H

enum debuginfod_kind { DEBUGINFOD_DEBUG_FILE, DEBUGINFOD_EXECUTABLE };

/* The interned path of the file in debuginfod's cache, or NULL. Without DEBUGINFOD_URLS nothing is
 * loaded or contacted. */
const char *debuginfod_fetch(enum debuginfod_kind kind, const char *build_id);

#endif
