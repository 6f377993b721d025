/* Blocks one thread in each way, named for it, and ends once all have slept for a while. */
#include "harness/host.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/timerfd.h>

static pthread_mutex_t taken = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t being_read = PTHREAD_RWLOCK_INITIALIZER;
static pthread_t first_thread;
static int silent_pipe[2];
static sem_t started;

static void read_from(int fd)
{
    uint64_t word;

    REQUIRE(fd >= 0 && read(fd, &word, sizeof word) < 0);
}

static void mutex(void)
{
    pthread_mutex_lock(&taken);
}

static void rwlock(void)
{
    pthread_rwlock_wrlock(&being_read);
}

static void file_lock(void)
{
    REQUIRE(flock(open("locked", O_CREAT | O_RDWR, 0600), LOCK_EX) == 0);
    flock(open("locked", O_RDWR), LOCK_EX);
}

static void condition(void)
{
    static pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t never = PTHREAD_COND_INITIALIZER;

    pthread_mutex_lock(&own);
    for (;;)
        pthread_cond_wait(&never, &own);
}

static void semaphore(void)
{
    sem_t empty;

    sem_init(&empty, 0, 0);
    sem_wait(&empty);
}

static void event(void)
{
    read_from(eventfd(0, 0));
}

static void nap(void)
{
    sleep(1000);
}

static void empty_select(void)
{
    select(0, NULL, NULL, NULL, &(struct timeval){1000, 0});
}

static void timer(void)
{
    read_from(timerfd_create(CLOCK_MONOTONIC, 0));
}

static void child(void)
{
    pid_t pid = fork();

    if (pid == 0) {
        close(silent_pipe[1]);
        _exit((int)read(silent_pipe[0], &pid, 1));
    }
    status_of(pid);
}

static void join(void)
{
    pthread_join(first_thread, NULL);
}

static void socket_read(void)
{
    int ends[2];

    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    read_from(ends[0]);
}

static void listener(void)
{
    struct sockaddr_in loopback = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM, 0);

    REQUIRE(bind(fd, (struct sockaddr *)&loopback, sizeof loopback) == 0 && listen(fd, 1) == 0);
    REQUIRE(accept(fd, NULL, NULL) < 0);
}

static void pipe_read(void)
{
    read_from(silent_pipe[0]);
}

static void fifo_open(void)
{
    REQUIRE(mkfifo("unopened", 0600) == 0);
    REQUIRE(open("unopened", O_RDONLY) < 0);
}

static void fifo_read(void)
{
    REQUIRE(mkfifo("silent", 0600) == 0);
    read_from(open("silent", O_RDWR));
}

static void poller(void)
{
    poll(&(struct pollfd){.fd = silent_pipe[0], .events = POLLIN}, 1, 1000000);
}

static void epoller(void)
{
    epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, -1);
}

static void terminal(void)
{
    read_from(posix_openpt(O_RDWR | O_NOCTTY));
}

static void *block(void *way)
{
    const struct named_case *chosen = way;

    prctl(PR_SET_NAME, chosen->name);
    sem_post(&started);
    chosen->run();
    expect(0, "%s did not block", chosen->name);
    return NULL;
}

int main(int argc, char **argv)
{
#define WAY(name)   \
    {               \
#name, name \
    }
    /* clang-format off */
    static const struct named_case ways[] = {
        WAY(nap), WAY(mutex), WAY(rwlock), WAY(file_lock), WAY(condition), WAY(semaphore),
        WAY(event), WAY(empty_select), WAY(timer), WAY(child), WAY(join), WAY(socket_read),
        WAY(listener), WAY(pipe_read), WAY(fifo_open), WAY(fifo_read), WAY(poller), WAY(epoller),
        WAY(terminal),
    };
    /* clang-format on */

    REQUIRE(pipe(silent_pipe) == 0 && sem_init(&started, 0, 0) == 0);
    pthread_mutex_lock(&taken);
    pthread_rwlock_rdlock(&being_read);
    for (size_t i = 0; i < COUNT(ways); i++) {
        pthread_t thread = start_thread(block, (void *)&ways[i]);

        if (i == 0)
            first_thread = thread;
        sem_wait(&started);
    }
    usleep(1000 * number_argument(argc, argv, 1, 500));
    return verdict();
}
