#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#include "util/key_table.h"

static struct key_table strings;
static size_t strings_size;

const char *intern_bytes(const void *bytes, size_t size)
{
    enum { OVERHEAD = 40 };
    bool added;
    uint32_t id = key_table_add(&strings, bytes, size, &added);

    strings_size += added ? size + OVERHEAD : 0;
    return key_table_key(&strings, id, NULL);
}

const char *intern(const char *text)
{
    return text ? intern_bytes(text, strlen(text)) : intern_bytes("", 0);
}

const char *intern_owned(char *text)
{
    const char *lasting = intern(text);

    free(text);
    return lasting;
}

size_t interned_bytes(void)
{
    return strings_size;
}

void intern_release_all(void)
{
    strings_size = 0;
    key_table_release(&strings);
}

bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);

    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

const char *directory_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? intern_bytes(path, slash == path ? 1 : (size_t)(slash - path)) : intern(".");
}

const char *next_folder(const char **list)
{
    if (!*list || !*(*list += strspn(*list, ":")))
        return NULL;

    size_t length = strcspn(*list, ":");
    *list += length;
    return intern_bytes(*list - length, length);
}
