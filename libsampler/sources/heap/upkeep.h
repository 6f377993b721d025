/* What is done between a heap's events: opening a new store, reading the clock and the resident
 * size, widening the interval, and finding that a dump is due. Use it as a careful holder of the
 * heap lock, except where noted. */
#ifndef SAMPLER_SOURCES_HEAP_UPKEEP_H
#define SAMPLER_SOURCES_HEAP_UPKEEP_H

#include "sources/heap/counters.h"

/* gperftools' conditions for a dump. 0 is never. */
struct dump_intervals {
    uint64_t allocated;
    uint64_t freed;
    uint64_t in_use;
    uint64_t seconds;
    bool are_defaults; /* which the user has not weighed against the program's pace */
};

struct heap_settings {
    uint32_t interval; /* 0: chosen as the profile goes */
    bool counts_blocks;
    bool counts_mappings;
    struct dump_intervals dump_intervals;
    void (*dump)(const char *reason); /* called outside the heap lock */
};

enum heap_fact { HEAP_ALLOCATOR, HEAP_ALLOCATOR_ERROR, HEAP_FACTS };

/* Anyone may read these, and set a fact. */
struct heap_status {
    atomic_bool is_on;
    atomic_bool counts_blocks; /* and is on */
    const struct heap_settings *settings;
    const char *_Atomic facts[HEAP_FACTS];
};

HIDDEN extern struct heap_status heap_status;

/* For a profile that begins. */
void upkeep_begin(void);

/* Makes the store, and opens its counters, unless that is done. Returns whether they are open. */
bool upkeep_open_store(void);

/* For any holder, after each event: adds its cost, and returns whether upkeep is due. */
bool upkeep_is_due(uint32_t cost);

/* Returns the reason for a dump, or NULL. */
const char *upkeep_run(void);

/* Puts today's figures into the store. */
void upkeep_refresh(void);

/* The conditions count from now. */
void upkeep_note_dump(void);

#endif
