/* The text that ends a legacy profile, which says what its addresses are. */
#ifndef SYMPROF_INPUT_LEGACY_TEXT_H
#define SYMPROF_INPUT_LEGACY_TEXT_H

#include "input/parsing.h"

/* Starts zeroed. */
struct legacy_text {
    ARRAY(struct mapping) mappings; /* sorted by address */
    struct key_table java_ids;
    ARRAY(struct line) java_lines;
};

/* Reads lines as in /proc/PID/maps, or in the Java variant "0xID name (file:line)". */
void legacy_text_read(struct legacy_text *table, struct profile *profile, struct bytes text,
                      bool is_java);

/* NULL if no executable mapping holds the address. */
const struct mapping *legacy_text_mapping(const struct legacy_text *table, uint64_t address);

/* Adds the location of an address, or of a Java id. */
uint32_t legacy_text_location(const struct legacy_text *table, struct profile *profile,
                              uint64_t address);

void legacy_text_release(struct legacy_text *table);

#endif
