#include "commands/agent/push/spool.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/text.h"

enum { MAX_BODY_SIZE = 4 << 20 };

/* Names sort by time. */
static const char *path_of(const struct spool *spool, const struct spooled *request)
{
    return intern_format("%s/%019" PRId64 "-%019" PRId64 "-%u.push", spool->folder, request->end_ns,
                         request->time_ns, request->stream);
}

static void append(struct spool *spool, struct spooled request)
{
    struct spooled *kept = xcalloc(1, sizeof(*kept));

    *kept = request;
    TAILQ_INSERT_TAIL(&spool->requests, kept, link);
    spool->count++;
    spool->size += request.body.size;
}

static void forget(struct spool *spool, struct spooled *request)
{
    TAILQ_REMOVE(&spool->requests, request, link);
    spool->count--;
    spool->size -= request->body.size;
    free((void *)request->body.data);
    free(request);
}

static bool read_body(const char *path, struct bytes *body)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    struct stat status;
    bool ok = fd >= 0 && fstat(fd, &status) == 0 && status.st_uid == geteuid() &&
              status.st_size > 0 && status.st_size <= MAX_BODY_SIZE;

    if (ok) {
        *body = (struct bytes){xcalloc((size_t)status.st_size, 1), (size_t)status.st_size};
        ok = read(fd, (void *)body->data, body->size) == status.st_size;
    }
    if (fd >= 0)
        close(fd);
    return ok;
}

static void load(struct spool *spool, const char *name)
{
    struct spooled request = {.is_saved = true};
    char *rest;

    request.end_ns = strtoll(name, &rest, 10);
    request.time_ns = strtoll(rest + (*rest == '-'), &rest, 10);
    request.stream = (unsigned)strtoul(rest + (*rest == '-'), NULL, 10);

    const char *path = path_of(spool, &request);
    if (strcmp(base_name(path), name) != 0)
        return;
    if (request.end_ns <= spool->committed_ns) {
        if (read_body(path, &request.body)) {
            append(spool, request);
            return;
        }
        complain("dropped %s, which cannot be read", path);
        free((void *)request.body.data);
    }
    unlink(path);
}

void spool_open(struct spool *spool, const char *state_folder, int64_t committed_ns)
{
    *spool = (struct spool){.committed_ns = committed_ns};
    TAILQ_INIT(&spool->requests);
    if (!state_folder)
        return;
    spool->folder = xasprintf("%s/spool", state_folder);

    struct dirent **entries;
    int count = mkdir(spool->folder, S_IRWXU) == 0 || errno == EEXIST
                    ? scandir(spool->folder, &entries, NULL, alphasort)
                    : -1;
    if (count < 0)
        die("cannot use %s: %s", spool->folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        load(spool, entries[i]->d_name);
        free(entries[i]);
    }
    free((void *)entries);
}

void spool_close(struct spool *spool)
{
    for (struct spooled *request = TAILQ_FIRST(&spool->requests), *next; request; request = next) {
        next = TAILQ_NEXT(request, link);
        forget(spool, request);
    }
    free(spool->folder);
}

/* A file that is cut short belongs to a round that was not committed, so it needs no other name. */
static bool save(struct spool *spool, const struct spooled *request)
{
    const char *path = path_of(spool, request);
    FILE *file = fopen(path, "wxe");
    bool ok = file && fwrite(request->body.data, request->body.size, 1, file) == 1;

    if (file)
        ok &= fclose(file) == 0;
    if (!ok && !spool->has_warned)
        complain("cannot write %s: %s. What waits to be pushed will not outlast the agent", path,
                 strerror(errno));
    if (!ok && file)
        unlink(path);
    spool->has_warned = !ok;
    return ok;
}

void spool_add(struct spool *spool, struct spooled request)
{
    request.is_saved = spool->folder && save(spool, &request);
    append(spool, request);
}

void spool_remove(struct spool *spool, struct spooled *request)
{
    if (request->is_saved)
        unlink(path_of(spool, request));
    forget(spool, request);
}

static bool is_committed(const struct spool *spool, const struct spooled *request)
{
    return request->end_ns <= spool->committed_ns;
}

void spool_withdraw_uncommitted(struct spool *spool)
{
    for (struct spooled *request = TAILQ_FIRST(&spool->requests), *next; request; request = next) {
        next = TAILQ_NEXT(request, link);
        if (!is_committed(spool, request))
            spool_remove(spool, request);
    }
}

void spool_move_to_back(struct spool *spool, struct spooled *request)
{
    TAILQ_REMOVE(&spool->requests, request, link);
    TAILQ_INSERT_TAIL(&spool->requests, request, link);
}

struct spooled *spool_next(const struct spool *spool)
{
    struct spooled *request = TAILQ_FIRST(&spool->requests);

    while (request && !is_committed(spool, request))
        request = TAILQ_NEXT(request, link);
    return request;
}

struct spooled *spool_oldest(const struct spool *spool, const struct spooled *spared)
{
    struct spooled *oldest = NULL;

    for (struct spooled *each = TAILQ_FIRST(&spool->requests); each; each = TAILQ_NEXT(each, link))
        if (each != spared && is_committed(spool, each) &&
            (!oldest || each->time_ns < oldest->time_ns))
            oldest = each;
    return oldest;
}
