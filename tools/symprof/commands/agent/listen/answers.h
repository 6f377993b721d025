/* HTTP responses, with the headers that each kind needs. */
#ifndef SYMPROF_COMMANDS_AGENT_LISTEN_ANSWERS_H
#define SYMPROF_COMMANDS_AGENT_LISTEN_ANSWERS_H

#include <microhttpd.h>

#include "input/parsing.h"

struct answer {
    unsigned status; /* 0 while there is no answer yet */
    struct MHD_Response *response;
};

/* These take over the data or the descriptor. */
struct answer answer_with_pprof(struct bytes pprof);
struct answer answer_with_page(int fd);

struct answer answer_with_index(void);
struct answer refusal(unsigned status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
