/* Creates the memory of a store: a shared mapping of NAME.live, of which no descriptor is kept. */
#ifndef SAMPLER_SIGSAFE_LIVE_FILE_H
#define SAMPLER_SIGSAFE_LIVE_FILE_H

#include "sigsafe/store.h"

/* Never opens an existing file or follows a link. Returns 0 or a negative errno. */
int live_file_create(struct store *store, const char *path, const struct live_header *header,
                     uint32_t capacity);

/* The same in anonymous memory, taking less than `capacity` if that is not to be had. */
int live_memory_create(struct store *store, const struct live_header *header, uint32_t capacity);

/* The largest file that can be written without a SIGXFSZ. */
uint64_t file_size_limit(void);

#endif
