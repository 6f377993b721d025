#include "input/part_files.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "format/metadata.h"
#include "input/file.h"
#include "util/text.h"

/* The writer removes the oldest parts, so only a user leaves gaps. */
enum { LONGEST_GAP = 64 };

size_t length_before_part(const char *name)
{
    const char *suffix = strrchr(name, '.');

    if (!suffix || !starts_with(suffix, PART_SUFFIX))
        return strlen(name);

    const char *number = suffix + strlen(PART_SUFFIX);
    return *number && !number[strspn(number, "0123456789")] ? (size_t)(suffix - name)
                                                            : strlen(name);
}

const char *stem_of_parts(const char *path, const struct process *writer)
{
    const char *name = finished_name(path);

    if (*writer->parts_path == '/')
        return writer->parts_path;
    if (*writer->parts_path)
        return intern_format("%s/%s", directory_name(path), writer->parts_path);
    return strcmp(writer->end, END_MOVED_ON) == 0 ? intern_bytes(name, length_before_part(name))
                                                  : name;
}

/* By name, since a listing of the folder could be older than the file that gave `part`. */
void list_earlier_parts(const char *stem, int64_t part, string_list *paths)
{
    for (int gap = 0; --part > 0 && gap <= LONGEST_GAP; gap++) {
        const char *path = intern_format("%s" PART_SUFFIX "%" PRId64 LIVE_SUFFIX, stem, part);
        struct stat status;

        if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
            ARRAY_PUSH(*paths, path);
            gap = 0;
        }
    }
}
