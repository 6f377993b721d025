/* Reads the protobuf wire format through a bounds-checked cursor. */
#ifndef SYMPROF_INPUT_PROTOBUF_H
#define SYMPROF_INPUT_PROTOBUF_H

#include "format/wire.h"
#include "input/parsing.h"

/* The rest of a message. Nested messages share `problem`, which keeps the first thing to go wrong;
 * once it is set, every loop over fields ends. */
struct message {
    const uint8_t *at, *end;
    const char **problem;
};

struct field {
    uint64_t number;
    enum wire_type type;
    uint64_t value;         /* of a varint */
    struct message content; /* the bytes of any type */
};

static inline bool message_reject(const struct message *message, const char *problem)
{
    if (!*message->problem)
        *message->problem = problem;
    return false;
}

/* Returns false at the end. Since a lone varint is its own content, this reads a field's integers
 * whether they are packed or not. */
static inline bool message_next_varint(struct message *message, uint64_t *value)
{
    *value = 0;
    if (message->at == message->end)
        return false;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        if (message->at == message->end)
            return message_reject(message, "it is cut short inside a number");
        *value |= (uint64_t)(*message->at & 0x7f) << shift;
        if (*message->at++ < 0x80)
            return true;
    }
    return message_reject(message, "a number is longer than 64 bits");
}

bool message_next_field(struct message *message, struct field *field);

/* Skips to the next field of this number. */
bool message_find_field(struct message *message, uint64_t number, struct field *field);

/* Each of these checks the field's wire type. */
uint64_t field_number(const struct field *field);
struct message field_message(const struct field *field);
struct message field_numbers(const struct field *field);

/* Sets numbers[n] for each field n below `count`, all of which must be varints. */
void message_read_numbers(struct message message, uint64_t *numbers, size_t count);

#endif
