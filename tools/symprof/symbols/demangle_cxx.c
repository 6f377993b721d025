#include "symbols/demangle_cxx.h"

#include <pthread.h>
#include <setjmp.h>
#include <string.h>

/* libiberty declares its own xcalloc and the like, so util/alloc.h cannot be included here. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

enum {
    SHORT_SYMBOL = DEMANGLE_RECURSION_LIMIT / 2, /* the longest that libiberty takes by itself */
    MAX_SYMBOL = 1 << 16,
    MAX_NAME = 1 << 20, /* back references can double a name with every few characters */
};

struct job {
    const char *symbol;
    int options;
    bool is_done;
    jmp_buf too_long;
    size_t length;
    char name[MAX_NAME];
};

/* libiberty allocates nothing while it calls this, so leaving by a jump is safe. */
static void append(const char *text, size_t length, void *argument)
{
    struct job *job = argument;
    if (length > MAX_NAME - job->length)
        longjmp(job->too_long, 1);
    memcpy(job->name + job->length, text, length);
    job->length += length;
}

static void *run(void *argument)
{
    struct job *job = argument;
    if (!setjmp(job->too_long))
        job->is_done = cplus_demangle_v3_callback(job->symbol, job->options, append, job);
    return NULL;
}

/* libiberty recurses for each character, and keeps on the stack an entry for each pair of a
 * template and a reference, either of which it may count twice. */
static size_t stack_for(const char *symbol)
{
    const size_t least = 2 << 20, per_character = 512, per_pair = 2 * sizeof(void *);
    size_t templates = 0, references = 0;
    for (const char *at = symbol; *at; at++) {
        templates += *at == 'I' ? 2 : 0;
        references += *at == 'R' || *at == 'O' ? 2 : 0;
    }
    return least + strlen(symbol) * per_character + templates * references * per_pair;
}

static void run_on_large_stack(struct job *job)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    job->options |= DMGL_NO_RECURSE_LIMIT;
    if (pthread_attr_setstacksize(&attributes, stack_for(job->symbol)) == 0 &&
        pthread_create(&thread, &attributes, run, job) == 0)
        pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

char *demangle_cxx(const char *symbol, bool with_parameters)
{
    /* Only the main thread names functions. */
    static struct job job;
    job.symbol = symbol;
    job.options = DMGL_ANSI | DMGL_RET_DROP | (with_parameters ? DMGL_PARAMS : 0);
    job.is_done = false;
    job.length = 0;

    size_t length = strlen(symbol);
    if (length <= SHORT_SYMBOL)
        run(&job);
    else if (length <= MAX_SYMBOL)
        run_on_large_stack(&job);
    return job.is_done ? strndup(job.name, job.length) : NULL;
}
