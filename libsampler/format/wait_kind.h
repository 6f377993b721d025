/* The values of LABEL_WAIT, as numbers. Files hold only their names. */
#ifndef SAMPLER_FORMAT_WAIT_KIND_H
#define SAMPLER_FORMAT_WAIT_KIND_H

#include "format/metadata.h"

enum wait_kind {
    WAITS_FOR_OTHER,
    WAITS_FOR_LOCK,
    WAITS_FOR_CONDITION,
    WAITS_FOR_SLEEP,
    WAITS_FOR_CHILD,
    WAITS_FOR_DISK,
    WAITS_FOR_NETWORK,
    WAITS_FOR_PIPE,
    WAITS_FOR_POLLING,
    WAITS_FOR_CPU,
    WAIT_KIND_COUNT,
    NOT_WAITING = WAIT_KIND_COUNT,
};

/* "" for NOT_WAITING. */
static inline const char *wait_kind_name(enum wait_kind kind)
{
    static const char *const names[] = {
        WAIT_OTHER,   WAIT_LOCK, WAIT_CONDITION, WAIT_SLEEP, WAIT_CHILD, WAIT_DISK,
        WAIT_NETWORK, WAIT_PIPE, WAIT_POLLING,   WAIT_CPU,   ""};

    return names[kind];
}

#endif
