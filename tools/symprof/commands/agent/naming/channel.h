/* The messages between the agent and a namer. Each is a few descriptors. */
#ifndef SYMPROF_COMMANDS_AGENT_NAMING_CHANNEL_H
#define SYMPROF_COMMANDS_AGENT_NAMING_CHANNEL_H

#include <stdbool.h>

/* The agent's first argument, when it is to be a namer. The channel is then its standard input. */
#define NAMER_FLAG "--namer"

enum { MESSAGE_PROFILE, MESSAGE_ROOT, MESSAGE_PROGRAM, MESSAGE_PARTS };

/* A parcel, and in a request the process's root folder and program. Any may be -1. */
struct naming_message {
    int fds[MESSAGE_PARTS];
};

/* Closes the descriptors. */
bool channel_send(int channel, struct naming_message message);

/* Fails once the other side has gone. The caller closes the descriptors. */
bool channel_receive(int channel, struct naming_message *message);

void message_close(struct naming_message *message);

#endif
