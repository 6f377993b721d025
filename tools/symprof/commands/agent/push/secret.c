#include "commands/agent/push/secret.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TELLING_RUN = 4 };

static bool set_text(struct secret *secret, const char *text, size_t size, const char *source,
                     struct error *error)
{
    if (size > MAX_SECRET_SIZE)
        return fail(error, "%s: the secret is longer than %d bytes", source, MAX_SECRET_SIZE);
    while (size && (text[size - 1] == '\n' || text[size - 1] == '\r'))
        size--;
    if (!size)
        return fail(error, "%s: the secret is empty", source);
    for (size_t i = 0; i < size; i++)
        if (iscntrl((unsigned char)text[i]))
            return fail(error, "%s: the secret must be one line of text", source);
    memcpy(secret->text, text, size);
    secret->text[size] = '\0';
    return true;
}

static bool read_file(struct secret *secret, int flags, struct error *error)
{
    char text[MAX_SECRET_SIZE + 1];
    int fd = open(secret->path, O_RDONLY | O_CLOEXEC | flags);
    ssize_t size = fd < 0 ? -1 : read(fd, text, sizeof(text));
    bool ok = size < 0 ? fail(error, "cannot read %s: %s", secret->path, strerror(errno))
                       : set_text(secret, text, (size_t)size, secret->path, error);

    if (fd >= 0)
        close(fd);
    return ok;
}

bool secret_refresh(struct secret *secret, struct error *error)
{
    return !secret->path || read_file(secret, O_NONBLOCK, error);
}

void secret_open(struct secret *secret, const struct push_options *options)
{
    char *variable = getenv(SECRET_VARIABLE);
    struct error error;
    struct stat status;

    secret->path = options->secret_file;
    if (secret->path) {
        if (!read_file(secret, 0, &error))
            die("%s", error.text);
        /* A pipe gives it once. */
        if (stat(secret->path, &status) == 0 && !S_ISREG(status.st_mode))
            secret->path = NULL;
    } else if (variable && *variable) {
        if (!set_text(secret, variable, strlen(variable), SECRET_VARIABLE, &error))
            die("%s", error.text);
    } else if (options->user) {
        die_usage("--push-user needs a password, in --push-secret-file or " SECRET_VARIABLE);
    }
    /* unsetenv alone would leave it in /proc. */
    if (variable)
        explicit_bzero(variable, strlen(variable));
    unsetenv(SECRET_VARIABLE);
}

bool repeats_part_of(const char *text, const char *secret)
{
    size_t size = strlen(secret), run = MIN(size, TELLING_RUN), text_size = strlen(text);

    for (size_t i = 0; size && i + run <= size; i++)
        if (memmem(text, text_size, secret + i, run))
            return true;
    return false;
}
