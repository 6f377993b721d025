#include "base/environment.h"

#include "base/buffer.h"

#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static char **find(const char *name, size_t length)
{
    for (char **entry = environ; entry && *entry; entry++) {
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return entry;
    }
    return NULL;
}

char *environment_value(const char *name)
{
    char **entry = find(name, strlen(name));

    return entry ? *entry + strlen(name) + 1 : NULL;
}

const char *environment_get(const char *name)
{
    return getauxval(AT_SECURE) ? NULL : environment_value(name);
}

bool environment_has_prefix(const char *prefix)
{
    for (char **entry = getauxval(AT_SECURE) ? NULL : environ; entry && *entry; entry++) {
        if (strncmp(*entry, prefix, strlen(prefix)) == 0)
            return true;
    }
    return false;
}

void environment_put(char *entry)
{
    char **existing = find(entry, strcspn(entry, "="));
    char *const tail[] = {entry, NULL};
    struct byte_buffer longer = {0};
    size_t count = 0;

    if (existing) {
        *existing = entry;
        return;
    }
    while (environ && environ[count])
        count++;
    byte_buffer_append(&longer, environ, count * sizeof *environ);
    byte_buffer_append(&longer, tail, sizeof tail);
    if (!longer.failed)
        environ = (char **)longer.data;
}
