/* Writes the fields of a JSON object. */
#ifndef SYMPROF_VIEWS_JSON_OBJECT_H
#define SYMPROF_VIEWS_JSON_OBJECT_H

#include <inttypes.h>

#include "util/printable.h"

/* The separator before the next field is "" at first. */
struct object {
    FILE *out;
    const char *separator;
};

static inline void put_key(struct object *object, const char *key)
{
    fprintf(object->out, "%s\"%s\": ", object->separator, key);
    object->separator = ", ";
}

static inline void put_string(struct object *object, const char *key, const char *value)
{
    put_key(object, key);
    put_json_string(object->out, value);
}

static inline void put_number(struct object *object, const char *key, int64_t value)
{
    put_key(object, key);
    fprintf(object->out, "%" PRId64, value);
}

static inline void put_truth(struct object *object, const char *key, bool value)
{
    put_key(object, key);
    fputs(value ? "true" : "false", object->out);
}

#endif
