/* Has no signal handlers, so its large writes and reads on a pipe and on a socket with time-outs
 * must all be whole.  Build: cc -O2 -pthread whole_transfers.c
 * Right profile: send_blocks 0.4 s, mostly in the kernel; the rest under receive_blocks. */
#include "harness/host.h"

#include <sys/socket.h>

enum { BLOCK = 1 << 20 };

static int pipe_ends[2], sockets[2];

static NOINLINE void *receive_blocks(void *unused)
{
    static char block[BLOCK];
    ssize_t size;

    while ((size = recv(sockets[0], block, BLOCK, MSG_WAITALL)) != 0) {
        expect(size == BLOCK, "received %zd bytes (errno %d)", size, errno);
        for (ssize_t left = BLOCK; left > 0; left -= size)
            REQUIRE((size = read(pipe_ends[0], block, left)) > 0);
    }
    return unused;
}

static NOINLINE void send_blocks(void)
{
    static char block[BLOCK];

    FOR_CPU_MS (400) {
        SPIN(20000);
        REQUIRE(send(sockets[1], block, BLOCK, 0) == BLOCK);
        REQUIRE(write(pipe_ends[1], block, BLOCK) == BLOCK);
    }
    close(sockets[1]);
}

int main(void)
{
    /* With a time-out, these calls fail with EINTR even under SA_RESTART. */
    struct timeval minute = {60, 0};

    REQUIRE(pipe(pipe_ends) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0);
    REQUIRE(setsockopt(sockets[0], SOL_SOCKET, SO_RCVTIMEO, &minute, sizeof minute) == 0);
    REQUIRE(setsockopt(sockets[1], SOL_SOCKET, SO_SNDTIMEO, &minute, sizeof minute) == 0);

    pthread_t receiver = start_thread(receive_blocks, NULL);
    send_blocks();
    join_thread(receiver);
    return verdict();
}
