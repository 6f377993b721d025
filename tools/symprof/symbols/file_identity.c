#include "symbols/file_identity.h"

#include <string.h>

#include "util/text.h"

#define DELETED " (deleted)"
#define MEMFD "/memfd:"

bool is_identifiable(const struct mapping *mapping)
{
    return *mapping->build_id || mapping->fingerprint;
}

bool has_layout_of(const struct mapping *mapping, const struct elf_file *file)
{
    return elf_file_fits_mapping(file, mapping->offset, mapping->limit - mapping->start);
}

bool may_be_file_of(const struct mapping *mapping, const struct elf_file *file)
{
    if (*mapping->build_id)
        return file->build_id == mapping->build_id;
    if (mapping->fingerprint && file->holds_code)
        return elf_file_fingerprint(file) == mapping->fingerprint;
    return !(mapping->fingerprint || mapping->spans_all_code) || has_layout_of(mapping, file);
}

bool is_private_path(const char *path)
{
    while (starts_with(path, "//") || starts_with(path, "/./"))
        path = strchr(path + 1, '/');
    return starts_with(path, "/proc/") || starts_with(path, "/dev/fd/") ||
           starts_with(path, "/dev/std");
}

bool had_vanished(const char *path)
{
    return is_private_path(path) || starts_with(path, MEMFD) || ends_with(path, DELETED);
}

const char *original_path(const char *path)
{
    size_t length = strlen(path) - (ends_with(path, DELETED) ? strlen(DELETED) : 0);
    size_t skip = starts_with(path, MEMFD) && length >= strlen(MEMFD) ? strlen(MEMFD) : 0;
    return intern_bytes(path + skip, length - skip);
}
