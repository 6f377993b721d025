#include "output/descriptor.h"

#include "base/sys.h"

#include <errno.h>
#include <poll.h>

static int write_patiently(int fd, const char *bytes, size_t size)
{
    while (size > 0) {
        long written = SYS(SYS_write, fd, bytes, size);

        if (written == -EAGAIN) {
            struct pollfd writable = {.fd = fd, .events = POLLOUT};
            struct sys_time patience = {2, 0};

            if (SYS(SYS_ppoll, &writable, 1, &patience, NULL) == 0)
                return -ETIMEDOUT;
        } else if (written > 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (written != -EINTR) {
            return written < 0 ? (int)written : -EIO;
        }
    }
    return 0;
}

int write_all(int fd, const void *bytes, size_t size)
{
    signal_bits mask = sys_sigmask(SIG_BLOCK, signal_bit(SIGPIPE) | signal_bit(SIGXFSZ));
    signal_bits pending = sys_sigpending();

    int error = write_patiently(fd, bytes, size);
    if (error == -EPIPE || error == -EFBIG)
        sys_take_signal(signal_bit(error == -EPIPE ? SIGPIPE : SIGXFSZ) & ~pending, NULL);
    sys_sigmask(SIG_SETMASK, mask);
    return error;
}
