/* Writes the labels of metadata.h that say what a thread waits for, and what it holds. */
#ifndef SAMPLER_WAITS_LABELS_H
#define SAMPLER_WAITS_LABELS_H

#include "waits/wait.h"

enum { WAIT_LABELS_SIZE = 1024 };

/* Keys and values in turn, each ending in NUL. Only `length` need start at 0. A label that does not
 * fit is left out. */
struct wait_labels {
    size_t length;
    char text[WAIT_LABELS_SIZE];
};

/* `modules` may be NULL for a wait without a futex. */
void labels_add_wait(struct wait_labels *labels, const struct wait *wait,
                     const struct module_table *modules);

void labels_add_held_lock(struct wait_labels *labels, struct futex futex,
                          const struct module_table *modules);

#endif
