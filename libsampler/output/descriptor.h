#ifndef SAMPLER_OUTPUT_DESCRIPTOR_H
#define SAMPLER_OUTPUT_DESCRIPTOR_H

#include <stddef.h>

/* Writes everything, raising neither SIGPIPE nor SIGXFSZ in the host, and gives up on a reader that
 * takes nothing for two seconds. Returns 0 or a negative errno. */
int write_all(int fd, const void *bytes, size_t size);

#endif
