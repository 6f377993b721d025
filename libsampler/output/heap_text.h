/* gperftools' text form of a heap profile, which its scripts and both pprofs read. The text has no
 * place for the peak, the labels or the facts, so the whole profile follows it as a comment. */
#ifndef SAMPLER_OUTPUT_HEAP_TEXT_H
#define SAMPLER_OUTPUT_HEAP_TEXT_H

#include "output/profile_file.h"

/* Returns NULL, or a phrase that says what is wrong. */
const char *heap_to_text(struct recording *recording, const struct pprof_ending *ending,
                         struct byte_buffer *out);

#endif
