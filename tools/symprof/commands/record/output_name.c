#include "commands/record/output_name.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "format/launchers.h"
#include "input/file.h"
#include "input/siblings.h"
#include "util/text.h"

static const char *variable(const char *name)
{
    return getenv(name);
}

bool is_special_output(const char *path)
{
    struct stat status;

    return starts_with(path, "/dev/std") || starts_with(path, "/dev/fd/") ||
           starts_with(path, "/proc/") || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

void claim_output_name(struct output_name *name)
{
    stat(name->path, &name->at_start);
}

struct output_name choose_output_name(const char *given)
{
    const char *rank = find_job_place(variable).rank;
    struct output_name name = {given, given, strtol(rank, NULL, 10) == 0, {0}};

    if (*rank && !is_special_output(given))
        name.path = intern_format("%s" RANK_SUFFIX "%s", given, rank);
    claim_output_name(&name);
    return name;
}

static bool has_other_link(const char *path, const char *folder)
{
    char target[PATH_MAX] = "";

    return readlink(live_name(path), target, sizeof(target) - 1) > 0 && strcmp(target, folder) != 0;
}

static bool was_rewritten(const struct output_name *name)
{
    struct stat now;

    return stat(name->path, &now) == 0 && now.st_size &&
           (now.st_ino != name->at_start.st_ino ||
            modified_ns(&now) != modified_ns(&name->at_start));
}

void yield_output_name(struct output_name *name, const char *folder)
{
    /* In this order nothing is missed: the other writes its file before it removes its link. */
    if (is_special_output(name->path) ||
        (!has_other_link(name->path, folder) && !was_rewritten(name)))
        return;

    const char *own = intern_format("%s_%d", name->path, getpid());
    complain("another recording has taken %s; using %s", name->path, own);
    name->path = name->of_all = own;
}

void check_writable(const char *output)
{
    struct stat status;
    bool exists = stat(output, &status) == 0;

    if (exists && S_ISDIR(status.st_mode))
        errno = EISDIR;
    else if (exists ? access(output, W_OK) == 0
                    : errno == ENOENT && access(directory_name(output), W_OK | X_OK) == 0)
        return;
    die("cannot write %s: %s", output, strerror(errno));
}
