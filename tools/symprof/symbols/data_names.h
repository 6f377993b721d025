/* Names places in a module's data. */
#ifndef SYMPROF_SYMBOLS_DATA_NAMES_H
#define SYMPROF_SYMBOLS_DATA_NAMES_H

#include "symbols/module.h"

/* Strings are interned. */
struct data_name {
    uint64_t address; /* the file's own */

    const char *path; /* such as "server.queue[2]"; NULL if no symbol holds the address */
    uint64_t offset;  /* from there */
    /* What sets the variable apart from others of its name in the module; otherwise "". */
    const char *distinction;
};

typedef ARRAY(struct data_name) data_names;

/* Fills in all but the addresses. */
void name_data(struct module *module, data_names *names);

#endif
