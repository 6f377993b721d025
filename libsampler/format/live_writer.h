/* Which process wrote a live file, and whether it still runs. A pid alone cannot tell: pids are
 * used again, and each container has its own. Nor can the file's lock, which overlayfs drops. */
#ifndef SAMPLER_FORMAT_LIVE_WRITER_H
#define SAMPLER_FORMAT_LIVE_WRITER_H

#include "format/live_header.h"
#include "format/metadata.h"

/* Fills in the calling process's pid, birth, pid namespace and boot id, as far as /proc tells. */
void live_identify_caller(struct live_header *header);

bool live_is_same_process(const struct live_header *a, const struct live_header *b);

/* Whether another open file description holds the lock on the file. */
bool live_is_locked(int fd);

/* Its pid in our /proc, which `guess` may well be; or 0 if it is not there. */
int live_find_writer(const struct live_header *header, int guess);

/* `is_locked` is what live_is_locked says of the file. */
enum writer_state live_writer_state(const struct live_header *header, bool is_locked);

#endif
