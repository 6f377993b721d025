#include "symbols/debuginfod.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/error.h"
#include "util/text.h"

/* Loaded on demand: it brings in curl and some thirty libraries, which would slow every start. */
#define LIBRARY "libdebuginfod.so.1"

/* With a length of 0 the id is hex text. Returns a descriptor, or a negative errno. */
typedef int find_function(void *client, const char *build_id, int length, char **path);

static struct {
    bool was_tried;
    void *client;
    find_function *find[2];
} server;

static void start_client(void)
{
    server.was_tried = true;
    const char *urls = getenv("DEBUGINFOD_URLS");
    if (!urls || !*urls)
        return;
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        complain("DEBUGINFOD_URLS is set, but " LIBRARY " is missing: install libdebuginfod1");
        return;
    }
    void *(*begin)(void) = dlsym(library, "debuginfod_begin");
    server.find[DEBUGINFOD_DEBUG_FILE] = dlsym(library, "debuginfod_find_debuginfo");
    server.find[DEBUGINFOD_EXECUTABLE] = dlsym(library, "debuginfod_find_executable");
    server.client = begin();
}

const char *debuginfod_fetch(enum debuginfod_kind kind, const char *build_id)
{
    if (!server.was_tried)
        start_client();
    if (!server.client || !*build_id)
        return NULL;
    char *path;
    int fd = server.find[kind](server.client, build_id, 0, &path);
    if (fd < 0)
        return NULL;
    close(fd);
    return intern_owned(path);
}
