#include "commands/agent/naming/channel.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* The one byte of data has a bit for each part that is there. */
struct packet {
    unsigned char parts;
    struct iovec data;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct naming_message))];
};

static struct msghdr describe(struct packet *packet, size_t fd_count)
{
    packet->data = (struct iovec){&packet->parts, sizeof(packet->parts)};
    return (struct msghdr){.msg_iov = &packet->data,
                           .msg_iovlen = 1,
                           .msg_control = packet->control,
                           .msg_controllen = CMSG_SPACE(fd_count * sizeof(int))};
}

bool channel_send(int channel, struct naming_message message)
{
    struct packet packet = {0};
    int fds[MESSAGE_PARTS];
    size_t count = 0;

    for (size_t i = 0; i < MESSAGE_PARTS; i++) {
        if (message.fds[i] >= 0) {
            packet.parts |= 1 << i;
            fds[count++] = message.fds[i];
        }
    }

    struct msghdr header = describe(&packet, count);
    struct cmsghdr *rights = (struct cmsghdr *)packet.control;

    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(count * sizeof(int));
    memcpy(CMSG_DATA(rights), fds, count * sizeof(int));

    bool is_sent = sendmsg(channel, &header, MSG_NOSIGNAL | MSG_DONTWAIT) > 0;
    message_close(&message);
    return is_sent;
}

bool channel_receive(int channel, struct naming_message *message)
{
    struct packet packet = {0};
    struct msghdr header = describe(&packet, MESSAGE_PARTS);
    int fds[sizeof(packet.control) / sizeof(int)];
    size_t count = 0, next = 0;
    ssize_t size = recvmsg(channel, &header, MSG_CMSG_CLOEXEC);
    const struct cmsghdr *rights = size < 0 ? NULL : CMSG_FIRSTHDR(&header);

    if (rights && rights->cmsg_type == SCM_RIGHTS) {
        count = (rights->cmsg_len - CMSG_LEN(0)) / sizeof(int);
        memcpy(fds, CMSG_DATA(rights), count * sizeof(int));
    }
    for (size_t i = 0; i < MESSAGE_PARTS; i++)
        message->fds[i] = (packet.parts >> i & 1) && next < count ? fds[next++] : -1;
    while (next < count)
        close(fds[next++]);
    return size > 0;
}

void message_close(struct naming_message *message)
{
    for (size_t i = 0; i < MESSAGE_PARTS; i++) {
        if (message->fds[i] >= 0)
            close(message->fds[i]);
        message->fds[i] = -1;
    }
}
