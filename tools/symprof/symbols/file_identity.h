/* Decides whether a file is the one that a mapping was made from. */
#ifndef SYMPROF_SYMBOLS_FILE_IDENTITY_H
#define SYMPROF_SYMBOLS_FILE_IDENTITY_H

#include "profile/profile.h"
#include "symbols/elf_file.h"

/* Whether the mapping has a build id or a fingerprint, by which its file is known under any name.
 */
bool is_identifiable(const struct mapping *mapping);

/* By the build id, or else by all else that was recorded. */
bool may_be_file_of(const struct mapping *mapping, const struct elf_file *file);
/* Whether the file's code has the mapping's size and offset. */
bool has_layout_of(const struct mapping *mapping, const struct elf_file *file);

/* Such as /proc/self/fd/3, which is another file for symprof than it was for the program. */
bool is_private_path(const char *path);
/* Whether the recorded path did not lead to the file even while the program ran. */
bool had_vanished(const char *path);
/* Without the kernel's marks on a deleted file or a memfd. Interned. */
const char *original_path(const char *path);

#endif
