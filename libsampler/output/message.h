#ifndef SAMPLER_OUTPUT_MESSAGE_H
#define SAMPLER_OUTPUT_MESSAGE_H

#include <stdbool.h>
#include <stddef.h>

/* Prints the strings as one line on standard error. Async-signal-safe, and keeps errno. */
#define MESSAGE(...) message_print((const char *const[]){__VA_ARGS__, NULL})

void message_print(const char *const *parts);

/* Notes what standard error is. If the host later gives the number to another file, it is spared.
 */
void message_note_stream(void);

/* A descendant's streams belong to its parent's pipelines. */
void message_set_quiet(bool is_quiet);

#endif
