/* gperftools' numbered dumps. All of it is signal-safe, and needs the control lock except where
 * noted. */
#ifndef SAMPLER_CONTROL_HEAP_DUMPS_H
#define SAMPLER_CONTROL_HEAP_DUMPS_H

#include "base/buffer.h"
#include "output/destination.h"

/* Takes their names from a profile's destination, which ends in HEAP_SUFFIX and perhaps a rank. */
void dumps_begin(const struct destination *destination, bool is_verbose);

/* Removes the dumps that earlier runs have left under the same name. */
void dumps_remove_old(void);

/* These do nothing unless the heap profile is running. */
void dump_write(const char *reason, enum live_end end);
void dump_to_text(struct byte_buffer *text);

/* Without the lock, on any stack. */
void dump_now(const char *reason);
void dump_on_signal(int number, siginfo_t *info, void *context);

#endif
