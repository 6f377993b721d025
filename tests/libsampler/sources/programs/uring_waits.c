/* Usage: uring_waits CASE THREADS
 * Each thread uses 0.25 s of CPU, mostly in the kernel, waiting on an io_uring of its own for data
 * that comes in pieces. There are no signal handlers, so no wait may end early. */
#include "harness/host.h"

#include <liburing.h>
#include <sys/socket.h>

enum { PIECE = 64 << 10, MESSAGE = 2 * PIECE, CPU_MS = 250, LIMIT_US = 100, MAX_THREADS = 8 };

static __thread struct io_uring ring;
static __thread long interruptions;

static int count_if_interrupted(int result)
{
    interruptions += result == -EINTR;
    return result;
}

static void wait_for_ever(void)
{
    struct io_uring_cqe *done;

    REQUIRE(io_uring_submit(&ring) == 1);
    while (count_if_interrupted(io_uring_wait_cqe(&ring, &done)) != 0)
        continue;
}

/* Having submitted something, the call hides an interruption behind that count. */
static void submit_and_wait(void)
{
    struct io_uring_cqe *done;

    REQUIRE(io_uring_submit_and_wait(&ring, 1) == 1);
    interruptions += io_uring_cq_ready(&ring) == 0;
    while (count_if_interrupted(io_uring_wait_cqe(&ring, &done)) != 0)
        continue;
}

static void wait_with_limit(void)
{
    struct __kernel_timespec limit = {0, LIMIT_US * 1000};
    struct io_uring_cqe *done;
    int result;

    REQUIRE(io_uring_submit(&ring) == 1);
    do {
        double began_ms = clock_ms(CLOCK_MONOTONIC);

        result = count_if_interrupted(io_uring_wait_cqe_timeout(&ring, &done, &limit));
        expect(result != -ETIME || clock_ms(CLOCK_MONOTONIC) - began_ms >= LIMIT_US / 1e3,
               "a wait timed out early");
    } while (result != 0);
}

/* The kernel puts this mask in force for the wait, whatever the thread's own is. */
static void wait_with_mask(void)
{
    struct io_uring_cqe *done;
    sigset_t none;

    sigemptyset(&none);
    REQUIRE(io_uring_submit(&ring) == 1);
    while (count_if_interrupted(io_uring_wait_cqes(&ring, &done, 1, NULL, &none)) != 0)
        continue;
}

static const struct named_case ways[] = {
    {"for_ever", wait_for_ever},
    {"submit_and_wait", submit_and_wait},
    {"with_limit", wait_with_limit},
    {"with_mask", wait_with_mask},
};

static void *send_pieces(void *socket)
{
    static const char piece[PIECE];

    while (send(*(int *)socket, piece, sizeof piece, MSG_NOSIGNAL) > 0)
        usleep(1);
    return NULL;
}

static NOINLINE void receive_messages(int socket, const char *way)
{
    char *message = malloc(MESSAGE);
    long messages = 0;

    FOR_CPU_MS (CPU_MS) {
        struct io_uring_cqe *done;

        io_uring_prep_recv(io_uring_get_sqe(&ring), socket, message, MESSAGE, MSG_WAITALL);
        RUN_CASE(ways, way);
        REQUIRE(io_uring_peek_cqe(&ring, &done) == 0);
        expect(done->res > 0, "a receive gave %d", done->res);
        io_uring_cqe_seen(&ring, done);
        messages++;
    }
    expect(interruptions == 0, "%ld waits for %ld messages were cut short", interruptions,
           messages);
    free(message);
}

static void *serve(void *way)
{
    int sockets[2];

    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0);
    REQUIRE((errno = -io_uring_queue_init(8, &ring, 0)) == 0);

    pthread_t sender = start_thread(send_pieces, &sockets[1]);
    receive_messages(sockets[0], way);
    REQUIRE(shutdown(sockets[0], SHUT_RDWR) == 0);
    join_thread(sender);
    io_uring_queue_exit(&ring);
    return NULL;
}

int main(int argc, char **argv)
{
    long count = number_argument(argc, argv, 2, 1);
    pthread_t threads[MAX_THREADS];

    if (argc == 1) /* only asks whether the system allows it */
        return io_uring_queue_init(8, &ring, 0) != 0;
    REQUIRE(count <= MAX_THREADS);
    for (long i = 1; i < count; i++)
        threads[i] = start_thread(serve, argv[1]);
    serve(argv[1]);
    for (long i = 1; i < count; i++)
        join_thread(threads[i]);
    return verdict();
}
