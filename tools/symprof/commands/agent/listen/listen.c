#include "commands/agent/listen/listen.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/queue.h>
#include <unistd.h>

#include "commands/agent/listen/address.h"
#include "commands/agent/listen/exchange.h"
#include "util/clock.h"

enum {
    MAX_CLIENTS = 64,
    MAX_REQUEST_SIZE = 32 << 10,
    /* These are for the whole, since libmicrohttpd's own limit lets a trickle go on for ever. */
    ASKING_SECONDS = 5,
    READING_SECONDS = 60,
};
#define ASKING_SECONDS_WHEN_FULL 0.25

enum phase { ASKING, WAITING, READING, DISMISSED };

struct client {
    TAILQ_ENTRY(client) link;
    struct MHD_Connection *connection;
    int fd;
    enum phase phase;
    double deadline; /* of the phase */
    struct exchange exchange;
    struct answer answer; /* between the end of a wait and libmicrohttpd's asking for it */
};

struct listener {
    struct outlet outlet;
    const struct listen_options *options;
    struct site_content content;
    struct MHD_Daemon *daemon;
    TAILQ_HEAD(, client) clients;
    size_t client_count;
    bool has_closed; /* if it was full, libmicrohttpd accepts again only from its next run */
};

static void enter(struct client *client, enum phase phase, double seconds)
{
    client->phase = phase;
    client->deadline = monotonic_seconds() + seconds;
}

/* libmicrohttpd then sees the connection end, and frees it. */
static void dismiss(struct client *client)
{
    shutdown(client->fd, SHUT_RDWR);
    enter(client, DISMISSED, INFINITY);
}

static void on_connection(void *argument, struct MHD_Connection *connection, void **context,
                          enum MHD_ConnectionNotificationCode event)
{
    struct listener *listener = argument;
    struct client *client = *context;

    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        *context = client = xcalloc(1, sizeof(*client));
        client->connection = connection;
        client->fd =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        enter(client, ASKING, ASKING_SECONDS);
        TAILQ_INSERT_TAIL(&listener->clients, client, link);
        listener->client_count++;
        return;
    }
    if (client->answer.response)
        MHD_destroy_response(client->answer.response);
    TAILQ_REMOVE(&listener->clients, client, link);
    listener->client_count--;
    listener->has_closed = true;
    free(client);
}

static const char *header(const struct client *client, const char *name)
{
    return MHD_lookup_connection_value(client->connection, MHD_HEADER_KIND, name);
}

/* The status is 0 if nothing is wrong. */
static struct answer check_headers(const struct listener *listener, const struct client *client,
                                   const char *method)
{
    const char *length = header(client, MHD_HTTP_HEADER_CONTENT_LENGTH);

    if (!is_our_host(listener->options, client->fd, header(client, MHD_HTTP_HEADER_HOST)))
        return refusal(MHD_HTTP_FORBIDDEN, "The agent does not answer under this host name. Use "
                                           "its address, or add the name with --listen-host.");
    if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
        return refusal(MHD_HTTP_METHOD_NOT_ALLOWED, "Only GET and HEAD are served.");
    if ((length && strcmp(length, "0") != 0) || header(client, MHD_HTTP_HEADER_TRANSFER_ENCODING))
        return refusal(MHD_HTTP_BAD_REQUEST, "A request may have no body.");
    return (struct answer){0};
}

/* What ends a wait early: the client leaves, or its page is ready. */
static void watch(const struct listener *listener, const struct client *client, int operation)
{
    epoll_ctl(listener->outlet.fd, operation, client->fd,
              &(struct epoll_event){.events = EPOLLRDHUP});
    if (client->exchange.job.child)
        epoll_ctl(listener->outlet.fd, operation, client->exchange.job.outcome,
                  &(struct epoll_event){.events = EPOLLIN});
}

/* Comes after the headers, again after the body, and once more after a wait. */
static enum MHD_Result on_request(void *argument, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *body, size_t *body_size, void **context)
{
    struct listener *listener = argument;
    struct client *client =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    struct answer answer = client->answer;

    (void)version, (void)body;
    if (client->phase == DISMISSED || *body_size)
        return MHD_NO;
    client->answer = (struct answer){0};
    if (!*context) {
        *context = client;
        answer = check_headers(listener, client, method);
        if (!answer.status)
            return MHD_YES;
    } else if (!answer.status) {
        answer = exchange_begin(&client->exchange, &listener->content, connection, path);
    }
    if (!answer.status) {
        enter(client, WAITING, client->exchange.seconds);
        watch(listener, client, EPOLL_CTL_ADD);
        MHD_suspend_connection(connection);
        return MHD_YES;
    }
    enter(client, READING, READING_SECONDS);

    enum MHD_Result result = MHD_queue_response(connection, answer.status, answer.response);
    MHD_destroy_response(answer.response);
    return result;
}

static void end_wait(struct listener *listener, struct client *client, bool answers)
{
    watch(listener, client, EPOLL_CTL_DEL);
    if (answers) {
        client->answer = exchange_finish(&client->exchange, &listener->content);
        enter(client, READING, READING_SECONDS);
    } else {
        exchange_abandon(&client->exchange, &listener->content);
        dismiss(client);
    }
    MHD_resume_connection(client->connection);
}

static bool has_event(int fd, short events)
{
    return poll(&(struct pollfd){fd, events, 0}, 1, 0) > 0;
}

/* Returns whether its phase changed. */
static bool attend(struct listener *listener, struct client *client, double now)
{
    const struct page_job *job = &client->exchange.job;
    enum phase before = client->phase;

    if (before != WAITING) {
        if (now >= client->deadline)
            dismiss(client);
    } else if (has_event(client->fd, POLLRDHUP)) {
        end_wait(listener, client, false);
    } else if (now >= client->deadline || (job->child && has_event(job->outcome, POLLIN))) {
        end_wait(listener, client, true);
    }
    return client->phase != before;
}

/* Otherwise silent connections could keep a scraper out. */
static void hurry_the_silent(struct listener *listener, double now)
{
    struct client *client;

    TAILQ_FOREACH (client, &listener->clients, link)
        if (client->phase == ASKING)
            client->deadline = fmin(client->deadline, now + ASKING_SECONDS_WHEN_FULL);
}

static double work(struct outlet *outlet)
{
    struct listener *listener = (struct listener *)outlet;
    /* Read first, so that no client is blamed for the time that answers take. */
    double now = monotonic_seconds(), next = INFINITY;
    MHD_UNSIGNED_LONG_LONG milliseconds;
    struct client *client;

    MHD_run(listener->daemon);
    if (listener->client_count >= MAX_CLIENTS)
        hurry_the_silent(listener, now);
    else if (listener->has_closed)
        next = now;
    listener->has_closed = false;
    TAILQ_FOREACH (client, &listener->clients, link)
        next = attend(listener, client, now) ? now : fmin(next, client->deadline);
    if (MHD_get_timeout(listener->daemon, &milliseconds) == MHD_YES)
        next = fmin(next, now + (double)milliseconds / 1e3);
    return next - monotonic_seconds();
}

static void take_round(struct outlet *outlet, const struct round *round)
{
    history_add(&((struct listener *)outlet)->content.history, round);
}

static void close_listener(struct outlet *outlet)
{
    struct listener *listener = (struct listener *)outlet;
    struct client *client;

    TAILQ_FOREACH (client, &listener->clients, link)
        if (client->phase == WAITING)
            end_wait(listener, client, false);
    MHD_stop_daemon(listener->daemon);
    close(listener->outlet.fd);
    history_release(&listener->content.history);
    free(listener->content.source_folder);
    free(listener);
}

struct outlet *open_listener(const struct agent_options *options, struct follower *follower)
{
    const char *sources = options->listen.source_folder;
    char *source_folder = sources ? realpath(sources, NULL) : NULL;

    if (sources && !source_folder)
        die("--listen-source=%s: %s", sources, strerror(errno));

    struct listener *listener = xcalloc(1, sizeof(*listener));
    listener->options = &options->listen;
    listener->content.follower = follower;
    listener->content.source_folder = source_folder;
    TAILQ_INIT(&listener->clients);
    follower_keep_heap_totals(follower);
    listener->outlet = (struct outlet){.take_round = take_round,
                                       .fd = epoll_create1(EPOLL_CLOEXEC),
                                       .work = work,
                                       .close = close_listener};

    struct MHD_OptionItem settings[] = {
        {MHD_OPTION_LISTEN_SOCKET, listen_on(options->listen.address), NULL},
        {MHD_OPTION_CONNECTION_LIMIT, MAX_CLIENTS, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, MAX_REQUEST_SIZE, NULL},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)on_connection, listener},
        {MHD_OPTION_END, 0, NULL},
    };
    listener->daemon =
        MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_request,
                         listener, MHD_OPTION_ARRAY, settings, MHD_OPTION_END);
    if (!listener->daemon ||
        epoll_ctl(listener->outlet.fd, EPOLL_CTL_ADD,
                  MHD_get_daemon_info(listener->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd,
                  &(struct epoll_event){.events = EPOLLIN}) != 0)
        die("cannot serve %s: %s", options->listen.address, strerror(errno));
    return &listener->outlet;
}
