#include "commands/record/scratch.h"

#include <errno.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands/record/preload.h"
#include "input/file.h"
#include "input/recording.h"
#include "util/error.h"
#include "util/text.h"

enum { FOLDER_LEVELS = 2 };

static const char *create_folder(bool holds_library)
{
    const char *chosen = getenv("TMPDIR");
    char *parent = chosen ? realpath(chosen, NULL) : NULL;
    bool is_usable = parent && (!holds_library || fits_in_preload(parent));
    char *folder = xasprintf("%s/symprof-XXXXXX", is_usable ? parent : P_tmpdir);

    free(parent);
    if (!mkdtemp(folder))
        die("cannot create a folder in %s: %s; set TMPDIR to another place", directory_name(folder),
            strerror(errno));
    return intern_owned(folder);
}

/* Root's commands may become other users, who must be able to write too. Only they know the name:
 * it is in their environment, and the folder above cannot be listed. */
static const char *create_raw_folder(const char *folder)
{
    uint64_t secret[2];

    if (getrandom(secret, sizeof(secret), 0) != sizeof(secret))
        return NULL;

    const char *raw =
        intern_format("%s/" RAW_FOLDER_PREFIX "%" PRIx64 "%" PRIx64, folder, secret[0], secret[1]);
    if (mkdir(raw, 0700) != 0 ||
        (geteuid() == 0 && (chmod(raw, 01777) != 0 || chmod(folder, 0711) != 0)))
        return NULL;
    return raw;
}

struct scratch scratch_create(const char *library, const char *soname)
{
    bool holds_library = library && !fits_in_preload(library);
    struct scratch scratch = {.folder = create_folder(holds_library), .library = library};
    const char *raw = create_raw_folder(scratch.folder);

    if (holds_library)
        scratch.library = intern_format("%s/%s", scratch.folder, soname);
    if (!raw || (holds_library && symlink(library, scratch.library) != 0)) {
        const char *cause = strerror(errno);

        scratch_remove(&scratch);
        die("cannot prepare %s: %s; set TMPDIR to another place", scratch.folder, cause);
    }
    scratch.raw_folder = raw;
    return scratch;
}

void scratch_link(struct scratch *scratch, const char *output)
{
    const char *link = live_name(output);
    struct stat status;

    /* /dev/null and /dev/stdout get no neighbour. */
    if (lstat(output, &status) == 0 && !S_ISREG(status.st_mode))
        return;
    unlink(link);
    scratch->link = symlink(scratch->folder, link) == 0 ? link : NULL;
}

void scratch_unlink(const struct scratch *scratch)
{
    /* A later recording to the same name may have taken the link over. */
    char *target = scratch->link ? realpath(scratch->link, NULL) : NULL;
    char *own = realpath(scratch->folder, NULL);

    if (scratch->link && (!target || (own && strcmp(target, own) == 0)))
        unlink(scratch->link);
    free(own);
    free(target);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void scratch_remove(const struct scratch *scratch)
{
    scratch_unlink(scratch);
    nftw(scratch->folder, remove_entry, FOLDER_LEVELS, FTW_DEPTH | FTW_PHYS);
}
