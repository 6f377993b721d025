#include "commands/agent/loopback.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

#include "util/text.h"

bool is_loopback(const struct sockaddr_storage *address)
{
    const struct in6_addr *six = &((const struct sockaddr_in6 *)address)->sin6_addr;

    if (address->ss_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> IN_CLASSA_NSHIFT ==
               IN_LOOPBACKNET;
    return IN6_IS_ADDR_LOOPBACK(six) ||
           (IN6_IS_ADDR_V4MAPPED(six) && six->s6_addr[12] == IN_LOOPBACKNET);
}

bool read_numeric_host(const char *host, struct sockaddr_storage *address)
{
    char inner[INET6_ADDRSTRLEN];

    *address = (struct sockaddr_storage){.ss_family = *host == '[' ? AF_INET6 : AF_INET};
    if (address->ss_family == AF_INET)
        return inet_pton(AF_INET, host, &((struct sockaddr_in *)address)->sin_addr) == 1;
    if (!ends_with(host, "]") || strlen(host) - 2 >= sizeof(inner))
        return false;
    snprintf(inner, sizeof(inner), "%.*s", (int)strlen(host) - 2, host + 1);
    return inet_pton(AF_INET6, inner, &((struct sockaddr_in6 *)address)->sin6_addr) == 1;
}

bool names_loopback(const char *host)
{
    struct sockaddr_storage address;

    return strcasecmp(host, "localhost") == 0 ||
           (read_numeric_host(host, &address) && is_loopback(&address));
}
