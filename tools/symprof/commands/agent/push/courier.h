/* Posts one request at a time to the server. A thread does the waiting, so that a slow server
 * delays no round, and a slow round times out no request. */
#ifndef SYMPROF_COMMANDS_AGENT_PUSH_COURIER_H
#define SYMPROF_COMMANDS_AGENT_PUSH_COURIER_H

#include "commands/agent/options.h"
#include "input/parsing.h"

enum delivery {
    DELIVERED,
    UNREACHED, /* no answer came */
    POSTPONED, /* the server may take it later */
    REFUSED,   /* it never will */
};

struct receipt {
    enum delivery delivery;
    double retry_after; /* the seconds that the server asked for, or 0 */
    struct error why;   /* holds no secret */
};

struct courier;

/* Ends symprof with a message if the options are wrong. */
struct courier *courier_open(const struct push_options *options);
void courier_close(struct courier *courier);

/* `body` must last until the receipt is taken. */
void courier_send(struct courier *courier, struct bytes body);
/* Can be read once there is a receipt. */
int courier_fd(const struct courier *courier);
/* Returns false if there is none yet. */
bool courier_take_receipt(struct courier *courier, struct receipt *receipt);

#endif
