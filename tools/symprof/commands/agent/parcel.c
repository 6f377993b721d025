#include "commands/agent/parcel.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "follow/untrusted.h"
#include "profile/pprof_writer.h"

int parcel_pack(const struct profile *profile)
{
    int fd = memfd_create("profile", MFD_CLOEXEC);
    FILE *out = fd < 0 ? NULL : fdopen(fcntl(fd, F_DUPFD_CLOEXEC, 0), "w");

    if (out) {
        pprof_write(profile, out);
        if (!(ferror(out) | fclose(out)))
            return fd;
    }
    if (fd >= 0)
        close(fd);
    return -1;
}

bool parcel_unpack(int fd, struct profile *profile, struct error *error)
{
    if (fd < 0)
        return fail(error, "%s", strerror(errno));

    bool ok = read_untrusted_pprof(fd, profile, error);
    close(fd);
    return ok;
}
