#include "util/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/alloc.h"

bool output_open(struct output *output, const char *path, struct error *error)
{
    struct stat status;

    *output = (struct output){.stream = stdout, .path = "standard output"};
    if (!path || strcmp(path, "-") == 0)
        return true;

    bool exists = lstat(path, &status) == 0;
    *output = (struct output){.path = path};
    if (!exists || (S_ISREG(status.st_mode) && access(path, W_OK) == 0)) {
        output->temporary = xasprintf("%s.tmp%d", path, getpid());
        output->stream = fopen(output->temporary, "wxe");
    }
    if (output->stream) {
        if (exists)
            fchmod(fileno(output->stream), status.st_mode & ACCESSPERMS);
        return true;
    }
    free(output->temporary);
    output->temporary = NULL;
    output->stream = fopen(path, "we");
    return output->stream || fail(error, "cannot write %s: %s", path, strerror(errno));
}

bool output_close(struct output *output, bool keep, struct error *error)
{
    bool ok = fflush(output->stream) == 0 && !ferror(output->stream);

    if (output->stream != stdout)
        ok &= fclose(output->stream) == 0;
    if (ok && keep && output->temporary)
        ok = rename(output->temporary, output->path) == 0;
    if (!ok)
        fail(error, "cannot write %s: %s", output->path, strerror(errno));
    if (output->temporary && !(ok && keep))
        unlink(output->temporary);
    free(output->temporary);
    return ok;
}
