/* Usage: footprint THREADS MEBIBYTES
 * Works, starts threads with small stacks that each work and wait, and then allocates. Prints "ok"
 * if all of that succeeded, and writes its mappings and its address space in KiB to ./footprint.
 * Right profile: 0.1 s in work. */
#include "harness/host.h"

enum { STACK_SIZE = 64 << 10 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_worked = PTHREAD_COND_INITIALIZER;
static long workers_done;

static NOINLINE void work(void)
{
    BURN_MS(100);
}

static void *work_and_wait(void *unused)
{
    SPIN(300000);
    pthread_mutex_lock(&lock);
    workers_done++;
    pthread_cond_signal(&has_worked);
    pthread_mutex_unlock(&lock);
    pause();
    return unused;
}

static void start_workers(long wanted)
{
    pthread_attr_t small;
    pthread_t thread;
    long count = 0;

    REQUIRE(pthread_attr_init(&small) == 0);
    REQUIRE(pthread_attr_setstacksize(&small, STACK_SIZE) == 0);
    while (count < wanted && pthread_create(&thread, &small, work_and_wait, NULL) == 0)
        count++;
    expect(count == wanted, "only %ld threads started", count);
    pthread_mutex_lock(&lock);
    while (workers_done < count)
        pthread_cond_wait(&has_worked, &lock);
    pthread_mutex_unlock(&lock);
}

static void write_footprint(void)
{
    FILE *maps = fopen("/proc/self/maps", "r"), *out = fopen("footprint", "w");
    unsigned long mappings = 0, bytes = 0;
    char line[4400], *end;

    REQUIRE(maps && out);
    for (; fgets(line, sizeof line, maps); mappings++) {
        bytes -= strtoul(line, &end, 16);
        bytes += strtoul(end + 1, NULL, 16);
    }
    fprintf(out, "%lu %lu\n", mappings, bytes >> 10);
    fclose(maps);
    fclose(out);
}

int main(int argc, char **argv)
{
    static void *volatile block;

    work();
    start_workers(number_argument(argc, argv, 1, 1));
    block = malloc((number_argument(argc, argv, 2, 0) << 20) + 1);
    expect(block != NULL, "malloc failed");
    write_footprint();
    return verdict();
}
