#include "input/protobuf.h"

#define CUT_SHORT "it is cut short inside a field"
#define WRONG_TYPE "a field has the wrong wire type"

bool message_next_field(struct message *message, struct field *field)
{
    uint64_t tag, size = 0;

    if (*message->problem || !message_next_varint(message, &tag))
        return false;
    *field = (struct field){.number = tag >> 3, .type = tag & 7, .content = *message};
    if (!field->number)
        return message_reject(message, "a field has the number 0");

    switch (field->type) {
    case WIRE_VARINT:
        if (!message_next_varint(message, &field->value))
            return message_reject(message, CUT_SHORT);
        break;
    case WIRE_BYTES:
        if (!message_next_varint(message, &size))
            return message_reject(message, CUT_SHORT);
        field->content.at = message->at;
        break;
    case WIRE_FIXED64:
        size = 8;
        break;
    case WIRE_FIXED32:
        size = 4;
        break;
    default:
        return message_reject(message, "a field has an unknown wire type");
    }
    if (size > (uint64_t)(message->end - message->at))
        return message_reject(message, CUT_SHORT);
    message->at += size;
    field->content.end = message->at;
    return true;
}

bool message_find_field(struct message *message, uint64_t number, struct field *field)
{
    while (message_next_field(message, field))
        if (field->number == number)
            return true;
    return false;
}

uint64_t field_number(const struct field *field)
{
    if (field->type != WIRE_VARINT)
        message_reject(&field->content, WRONG_TYPE);
    return field->value;
}

struct message field_message(const struct field *field)
{
    if (field->type != WIRE_BYTES)
        message_reject(&field->content, WRONG_TYPE);
    return field->content;
}

struct message field_numbers(const struct field *field)
{
    return field->type == WIRE_VARINT ? field->content : field_message(field);
}

void message_read_numbers(struct message message, uint64_t *numbers, size_t count)
{
    for (struct field field; message_next_field(&message, &field);)
        if (field.number < count)
            numbers[field.number] = field_number(&field);
}
