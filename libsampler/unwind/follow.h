/* Finds a frame's layout from its code, by following the instructions to a return.
 *
 * Which way a branch goes does not matter: code keeps its stack in order on every path. So any path
 * will do, and the search is for one that can be read to its end. */
#ifndef SAMPLER_UNWIND_FOLLOW_H
#define SAMPLER_UNWIND_FOLLOW_H

#include "unwind/code_reader.h"
#include "unwind/symbolic.h"

enum { MAX_FORKS = 192, VISITED_BITS = 8192, CALL_ALIGNMENT = 16 };

/* The registers that a rule can speak of. */
enum { WATCHED_SP, WATCHED_FP, WATCHED_RA, WATCHED_COUNT };

/* The kinds of path that are tried, the surest first. */
enum pass {
    PASS_WITHOUT_CALLS,
    PASS_ACROSS_CALLS,
    PASS_TO_PROLOGUE, /* code that has no frame yet may make one, which shows where it returns */
};

struct follower {
    struct code_reader code;
    struct machine machine; /* in the end, the registers where the search arrived */

    /* What else was found out */
    bool needs_register;   /* a path was given up for a register that the walk does not know */
    bool uses_fp_for_data; /* on a path from the start that made no call */
    bool depends_on_data;  /* the path took a jump that may go elsewhere another time */
    bool crosses_call;     /* or it began after one */
    bool is_thorough;      /* a search that failed has tried every path */
    bool pops_arguments;
    bool left_by_data; /* the path ended inside a function, whose unwind data gave the rest */
    /* The instructions from the start up to this one run in a row, and leave the register alone. */
    uintptr_t steady_until[WATCHED_COUNT];

    /* The search */
    uintptr_t start, goal;
    uintptr_t row_end;
    unsigned steady; /* a bit for each of the watched registers */
    unsigned effort_limit;
    enum pass pass;
    bool starts_after_call, met_call, met_prologue, is_machine_current, has_visited;
    struct {
        intptr_t highest; /* of those made with SP at a known distance from where it began */
        struct formula last;
    } call_sp;
    unsigned fork_count;
    uintptr_t untried[MAX_FORKS]; /* at each branch of the path the other way, or 0 once taken */
    uint64_t visited[VISITED_BITS / 64];
};

/* The arguments are those of code_reader_begin. */
void follower_begin(struct follower *follower, struct walk *walk, const struct module *running,
                    uintptr_t running_page);

/* Each search gives up when the walk's effort has grown by `effort`. The first starts at the frame
 * in the walk's registers. It leaves the return address in OPERAND_TARGET, and may leave SP unknown
 * if that address is in a frame record. */
bool follow_to_return(struct follower *follower, unsigned effort);

/* Looks for a way from a function's first instruction to `goal`. */
bool follow_from_entry(struct follower *follower, uintptr_t entry, uintptr_t goal, unsigned effort);

/* Works out a formula for the frame in the walk's registers. */
enum walk_end formula_evaluate(struct walk *walk, const struct formula *formula, uintptr_t *value);

#endif
