#include "follow/origin.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/proc.h"
#include "base/sys.h"

enum {
    NOBODY = 65534,
    /* A process extends its live file to at least this before it changes its user, and cannot cut
     * it afterwards. */
    LEAST_SECURED_SIZE = 1 << 20,
};

/* The effective ids. Returns a pid of 0 if the process has gone. */
static struct origin user_of(int pid)
{
    char path[PROC_PATH_SIZE], status[2048], *uids, *gids;

    if (!pid)
        return (struct origin){0};
    sys_read_text(proc_path(path, pid, "/status"), status, sizeof(status));
    strtoul(proc_status_field(status, "Uid:"), &uids, 10);
    strtoul(proc_status_field(status, "Gid:"), &gids, 10);
    return (struct origin){(uid_t)strtoul(uids, NULL, 10), (gid_t)strtoul(gids, NULL, 10),
                           *uids && *gids ? pid : 0};
}

/* By the inode alone, since overlayfs shows another device there. */
static bool has_mapped(int pid, const struct stat *file)
{
    char path[PROC_PATH_SIZE], inode[32], found[32];
    FILE *maps = fopen(proc_path(path, pid, "/maps"), "re");
    bool is_mapped = false;

    snprintf(inode, sizeof(inode), "%ju", (uintmax_t)file->st_ino);
    while (maps && !is_mapped && fscanf(maps, "%*s %*s %*s %*s %31s%*[^\n]", found) == 1)
        is_mapped = strcmp(found, inode) == 0;
    if (maps)
        fclose(maps);
    return is_mapped;
}

struct origin find_origin(struct known_writer *writer, const struct stat *file, bool is_live,
                          int pid)
{
    struct origin user = user_of(pid);

    if (user.pid && !file->st_uid && pid != writer->checked_pid) {
        writer->checked_pid = pid;
        writer->has_file_mapped = has_mapped(pid, file);
    }
    if (user.pid && writer->has_file_mapped)
        *writer = (struct known_writer){pid, true, true, user};
    else
        writer->origin.pid = 0;

    if (writer->is_known)
        return writer->origin;
    if (!file->st_uid && is_live && file->st_size >= LEAST_SECURED_SIZE)
        return (struct origin){NOBODY, NOBODY, 0};
    return (struct origin){file->st_uid, file->st_gid, user.uid == file->st_uid ? user.pid : 0};
}
