/* Under `ulimit -v`, what the library maps is taken from the host. So it gives way first: it never
 * holds more than an eighth of the limit, nor more than it leaves free. */
#ifndef SAMPLER_BASE_ADDRESS_SPACE_H
#define SAMPLER_BASE_ADDRESS_SPACE_H

#include <stdbool.h>
#include <stddef.h>

bool address_space_is_limited(void);

/* As parts of the limit. Threads are refused first, so that those that are sampled have a store. */
enum address_share { SHARE_FOR_STORES = 8, SHARE_FOR_THREADS = 10 };

/* Books `size` more bytes, or refuses. The caller then maps them. */
bool address_space_take(size_t size, enum address_share share);

/* For the little without which there would be no profile at all. */
void address_space_take_anyway(size_t size);

void address_space_return(size_t size);

#endif
