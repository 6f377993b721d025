#include "outside/code_files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/proc.h"
#include "input/parsing.h"
#include "outside/code_file.h"
#include "outside/rebuilt_file.h"
#include "symbols/file_identity.h"
#include "symbols/file_search.h"
#include "util/text.h"

/* Another mount of our own root may have other mounts under it. */
static bool identify_root(const char *path, uint64_t key[3])
{
    struct statx status;

    if (statx(AT_FDCWD, path, 0, STATX_INO | STATX_MNT_ID, &status) != 0)
        return false;
    key[0] = status.stx_ino;
    key[1] = (uint64_t)status.stx_dev_major << 32 | status.stx_dev_minor;
    key[2] = status.stx_mask & STATX_MNT_ID ? status.stx_mnt_id : 0;
    return true;
}

const char *hold_root(struct code_files *files, pid_t pid)
{
    char path[PROC_PATH_SIZE];
    uint64_t key[3], own[3];
    bool added;

    if (!identify_root(proc_path(path, pid, "/root"), key))
        return NULL;
    if (identify_root("/", own) && own[2] && memcmp(key, own, sizeof(key)) == 0)
        return intern("");

    uint32_t id = key_table_add(&files->root_identities, key, sizeof(key), &added);
    if (added)
        ARRAY_PUSH(files->roots, open(path, O_PATH | O_CLOEXEC));
    return intern_format("/proc/self/fd/%d", files->roots.items[id]);
}

static struct elf_file *open_if_mapped(const char *path, const struct mapped_range *range)
{
    struct stat status;
    struct error unused;

    /* The device is not compared: overlayfs and btrfs show another in maps than in stat. */
    return stat(path, &status) == 0 && status.st_ino == range->inode ? elf_file_open(path, &unused)
                                                                     : NULL;
}

static struct elf_file *open_rebuilt(pid_t pid, const struct mapped_range *range)
{
    int fd = rebuild_file(pid, range);
    struct error unused;

    if (fd < 0)
        return NULL;

    struct elf_file *elf = elf_file_open(intern_format("/proc/self/fd/%d", fd), &unused);
    close(fd);
    return elf;
}

static struct elf_file *open_mapped_file(pid_t pid, const char *root,
                                         const struct mapped_range *range)
{
    const char *rooted = intern_format("%s%s", root, range->path);
    char link[2 * PROC_PATH_SIZE], program[PROC_PATH_SIZE];
    struct elf_file *elf = NULL;
    struct error unused;

    /* The first needs privilege. After a chroot, the path may count from our own root. */
    snprintf(link, sizeof(link), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, range->start,
             range->end);

    const char *paths[] = {link, proc_path(program, pid, "/exe"), rooted, range->path};
    for (size_t i = 0; !elf && i < COUNT_OF(paths); i++)
        elf = open_if_mapped(paths[i], range);
    if (elf)
        return elf;

    /* Some file systems show another inode too, and then only the content can tell. */
    struct elf_file *rebuilt = open_rebuilt(pid, range);
    elf = had_vanished(range->path) ? NULL : elf_file_open(rooted, &unused);
    if (elf && (!rebuilt || (rebuilt->build_id == elf->build_id &&
                             elf_file_fingerprint(rebuilt) == elf_file_fingerprint(elf)))) {
        elf_file_close(rebuilt);
        return elf;
    }
    elf_file_close(elf);
    return rebuilt;
}

/* Ours is the same, unless the process has another word size. Those have theirs below 4 GiB. */
static struct elf_file *open_vdso(const struct mapped_range *range)
{
    return range->start > UINT32_MAX || sizeof(uintptr_t) == sizeof(uint32_t) ? open_own_vdso()
                                                                              : NULL;
}

struct code_file *find_code_file(struct code_files *files, pid_t pid, const char *root,
                                 const struct mapped_range *range)
{
    bool is_vdso = strcmp(range->path, VDSO_PATH) == 0, added;
    uint64_t key[] = {range->device, range->inode, is_vdso && range->start > UINT32_MAX};

    if (!is_vdso && (range->path[0] != '/' || is_anonymous_path(range->path)))
        return NULL;

    uint32_t id = key_table_add(&files->identities, key, sizeof(key), &added);
    if (added)
        ARRAY_PUSH(files->latest, NULL);

    struct code_file **latest = &files->latest.items[id];
    const char *path = original_path(range->path);
    if (*latest && (*latest)->elf && !code_file_was_overwritten(*latest))
        return *latest;

    struct elf_file *elf = is_vdso ? open_vdso(range) : open_mapped_file(pid, root, range);
    /* Runtimes map memfds and deleted files twice, to write code through one and run the other. */
    if (!elf && had_vanished(range->path) && !strstr(base_name(path), ".so"))
        return NULL;
    if (elf || !*latest || (*latest)->elf || (*latest)->path != path) {
        *latest = code_file_new(path, elf);
        ARRAY_PUSH(files->all, *latest);
    }
    return *latest;
}

static bool is_unused(const struct code_file *file)
{
    return !file->is_mapped && file->mapping == NO_ID;
}

void drop_unused_files(struct code_files *files)
{
    struct key_table identities = {0};
    size_t kept = 0;

    for (uint32_t i = 0; i < files->latest.count; i++) {
        struct code_file *file = files->latest.items[i];
        size_t size;
        const void *key = key_table_key(&files->identities, i, &size);

        if (file && !is_unused(file))
            files->latest.items[key_table_add(&identities, key, size, NULL)] = file;
    }
    key_table_release(&files->identities);
    files->identities = identities;
    files->latest.count = key_table_count(&identities);

    for (size_t i = 0; i < files->all.count; i++) {
        struct code_file *file = files->all.items[i];

        if (is_unused(file)) {
            code_file_free(file);
        } else {
            file->is_mapped = false;
            files->all.items[kept++] = file;
        }
    }
    files->all.count = kept;
}

void lead_to_files(const struct code_files *files, struct profile *profile)
{
    for (size_t i = 0; i < profile->mappings.count; i++) {
        struct mapping *mapping = &profile->mappings.items[i];

        for (size_t k = 0; is_identifiable(mapping) && k < files->all.count; k++)
            if (files->all.items[k]->elf && may_be_file_of(mapping, files->all.items[k]->elf))
                mapping->binary = files->all.items[k]->own_path;
    }
}

void code_files_release(struct code_files *files)
{
    for (size_t i = 0; i < files->all.count; i++)
        code_file_free(files->all.items[i]);
    for (size_t i = 0; i < files->roots.count; i++)
        close(files->roots.items[i]);
    free((void *)files->all.items);
    free((void *)files->latest.items);
    free(files->roots.items);
    key_table_release(&files->identities);
    key_table_release(&files->root_identities);
}
