/* Usage: plugin_host PLUGIN MS [PLUGIN MS]...
 * Loads each plugin in turn, runs it on two threads, and unloads it, so that the next is likely to
 * take its address. Prints the process's CPU time in nanoseconds. */
#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { THREADS = 2 };

static unsigned (*run)(long ms);
static volatile unsigned result;

static void *worker(void *ms)
{
    result = run(strtol(ms, NULL, 10));
    return NULL;
}

int main(int argc, char **argv)
{
    struct timespec start, end;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &start);
    for (int next = 1; next + 1 < argc; next += 2) {
        void *plugin = dlopen(argv[next], RTLD_NOW);
        if (!plugin)
            errx(1, "%s", dlerror());
        run = dlsym(plugin, "run");
        pthread_t threads[THREADS];
        for (int i = 0; i < THREADS; i++)
            if (pthread_create(&threads[i], NULL, worker, argv[next + 1]) != 0)
                errx(1, "cannot create a thread");
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
        dlclose(plugin);
    }
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &end);
    printf("%lld\n", (end.tv_sec - start.tv_sec) * 1000000000LL + end.tv_nsec - start.tv_nsec);
    return 0;
}
