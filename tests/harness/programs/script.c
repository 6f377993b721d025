/* Takes the steps on its command line, each NAME or NAME=ARGUMENT, so that a test can say in one
 * line what a program does. `fork`, `thread` and `forever` apply to the steps up to their `end`.
 * The other steps are the functions in script_*.h. */
#include "harness/host.h"

#include "script_api.h"
#include "script_heap.h"
#include "script_process.h"
#include "script_work.h"

enum { MAX_THREADS = 64 };

/* clang-format off */
#define STEP(name) {#name, name}
#define PREFIXED_STEP(name) {#name, step_##name}
static const struct {
    const char *name;
    void (*take)(const char *argument);
} steps[] = {
    STEP(alpha), STEP(beta), STEP(delta), STEP(in_kernel), STEP(nap), STEP(deep), STEP(branches),
    STEP(load), STEP(unload), STEP(start), STEP(start_filtered), STEP(keep), STEP(stop),
    STEP(flush), STEP(state), STEP(no_ops), STEP(label), STEP(clear_labels),
    STEP(crash), STEP(pid), STEP(name), STEP(copy), STEP(fill), STEP(limit), STEP(resident),
    STEP(count_threads), STEP(allow_timers), STEP(raw_exit), STEP(title),
    STEP(hold), STEP(scatter), STEP(churn), STEP(release),
    PREFIXED_STEP(raise), PREFIXED_STEP(abort), PREFIXED_STEP(exit), PREFIXED_STEP(_exit),
    PREFIXED_STEP(chdir), PREFIXED_STEP(pause), PREFIXED_STEP(setuid),
};
/* clang-format on */

static pthread_t threads[MAX_THREADS];
static int thread_count;

static int is(const char *word, const char *name)
{
    size_t length = strcspn(word, "=");

    return length == strlen(name) && strncmp(word, name, length) == 0;
}

static char **end_of_block(char **word)
{
    for (int depth = 1; depth > 0;) {
        REQUIRE(*++word != NULL);
        depth += is(*word, "fork") + is(*word, "thread") + is(*word, "forever") - is(*word, "end");
    }
    return word;
}

static void take_simple_step(const char *word)
{
    const char *equals = strchr(word, '=');
    size_t i = 0;

    while (!is(word, steps[i].name))
        REQUIRE(++i < COUNT(steps));
    steps[i].take(equals ? equals + 1 : "");
    KEEP_FRAME();
}

static NOINLINE void *take_steps(void *first)
{
    for (char **word = first; *word && !is(*word, "end"); word++) {
        if (is(*word, "fork")) {
            pid_t child = fork();
            if (child == 0) {
                take_steps(word + 1);
                exit(0);
            }
            status_of(child);
            word = end_of_block(word);
        } else if (is(*word, "thread")) {
            REQUIRE(thread_count < MAX_THREADS);
            threads[thread_count++] = start_thread(take_steps, word + 1);
            word = end_of_block(word);
        } else if (is(*word, "join")) {
            while (thread_count > 0)
                join_thread(threads[--thread_count]);
        } else if (is(*word, "forever")) {
            for (;;)
                take_steps(word + 1);
        } else if (is(*word, "exec")) {
            REQUIRE(execv("/proc/self/exe", word) == 0);
        } else {
            take_simple_step(*word);
        }
    }
    return NULL;
}

int main(int argc, char **argv)
{
    setlinebuf(stdout);
    take_steps(argv + (argc > 0));
    return broken_invariants != 0;
}
