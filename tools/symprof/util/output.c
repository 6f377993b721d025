#include "util/output.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/alloc.h"

/* The temporary file, while there is one. */
static const char *volatile unfinished;

static void remove_unfinished(void)
{
    if (unfinished)
        unlink(unfinished);
}

/* A write past ulimit -f then fails, and says why. */
static void on_signal(int number)
{
    if (number == SIGXFSZ)
        return;
    remove_unfinished();
    signal(number, SIG_DFL);
    raise(number);
}

/* Handlers, unlike ignored signals, do not pass to Graphviz. */
static void prepare_for_sudden_ends(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ};

    atexit(remove_unfinished);
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        if (signal(fatal[i], on_signal) == SIG_IGN)
            signal(fatal[i], SIG_IGN);
}

bool output_open(struct output *output, const char *path, struct error *error)
{
    struct stat status;

    prepare_for_sudden_ends();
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
        unfinished = output->temporary;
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
    unfinished = NULL;
    free(output->temporary);
    return ok;
}
