#include "commands/agent/listen/address.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands/agent/loopback.h"
#include "util/error.h"
#include "util/text.h"

enum { MAX_PORT = 65535 };

/* Of HOST or HOST:PORT. */
static size_t host_size(const char *text)
{
    const char *bracket = *text == '[' ? strchr(text, ']') : NULL;

    return bracket ? (size_t)(bracket + 1 - text) : strcspn(text, ":");
}

static bool is_port(const char *text)
{
    return *text && !text[strspn(text, "0123456789")] && strtol(text, NULL, 10) <= MAX_PORT;
}

static struct addrinfo *resolve(const char *address)
{
    bool is_bare = is_port(address);
    size_t size = host_size(address);
    const char *host = is_bare ? "localhost" : intern_bytes(address, size);
    const char *port = is_bare ? address : address[size] == ':' ? address + size + 1 : "";
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *found;

    if (!is_port(port))
        die_usage("--listen needs PORT or HOST:PORT, such as 6060 or [::1]:6060, not '%s'",
                  address);
    if (!*host)
        die_usage("--listen=%s names no host. Write %s for this machine alone, or 0.0.0.0:%s for "
                  "every network",
                  address, port, port);
    if (strcasecmp(host, "localhost") == 0)
        host = "127.0.0.1";
    else if (*host == '[' && ends_with(host, "]"))
        host = intern_bytes(host + 1, size - 2);

    int problem = getaddrinfo(host, port, &hints, &found);
    if (problem)
        die("cannot listen on %s: %s", address, gai_strerror(problem));
    return found;
}

static void announce(int fd)
{
    struct sockaddr_storage own = {0};
    socklen_t size = sizeof(own);
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";

    getsockname(fd, (struct sockaddr *)&own, &size);
    getnameinfo((struct sockaddr *)&own, size, host, sizeof(host), port, sizeof(port),
                NI_NUMERICHOST | NI_NUMERICSERV);
    complain("listening on http://%s:%s/%s",
             own.ss_family == AF_INET6 ? intern_format("[%s]", host) : host, port,
             is_loopback(&own) ? "" : ", where anyone on the network can read the profiles");
}

int listen_on(const char *address)
{
    struct addrinfo *found = resolve(address);
    int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(fd, found->ai_addr, found->ai_addrlen) != 0 || listen(fd, SOMAXCONN) != 0)
        die("cannot listen on %s: %s", address, strerror(errno));
    freeaddrinfo(found);
    announce(fd);
    return fd;
}

static bool is_same_host(const char *host, const char *with_port)
{
    return strlen(host) == host_size(with_port) && strncasecmp(host, with_port, strlen(host)) == 0;
}

static bool came_by_loopback(int connection)
{
    struct sockaddr_storage own = {0};
    socklen_t size = sizeof(own);

    return getsockname(connection, (struct sockaddr *)&own, &size) != 0 || is_loopback(&own);
}

bool is_our_host(const struct listen_options *options, int connection, const char *header)
{
    char host[NI_MAXHOST] = "", machine[HOST_NAME_MAX + 1] = "";
    struct sockaddr_storage numeric;

    /* Scrapers elsewhere know this machine by names that it cannot guess. */
    if (!header || (!options->hosts.count && !came_by_loopback(connection)))
        return true;
    if (host_size(header) >= sizeof(host))
        return false;
    memcpy(host, header, host_size(header));
    for (size_t i = 0; i < options->hosts.count; i++)
        if (is_same_host(host, options->hosts.items[i]))
            return true;
    gethostname(machine, sizeof(machine) - 1);
    return names_loopback(host) || read_numeric_host(host, &numeric) ||
           is_same_host(host, options->address) || is_same_host(host, machine);
}
