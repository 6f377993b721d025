/* Threads come and go while two clients are started and stopped, and a third party visits them. */
#include "modules/own_modules.h"
#include "threads/registry.h"

#include <assert.h>
#include <pthread.h>
#include <stdio.h>

enum { CHURNERS = 4, LIVES_EACH = 3000 };

/* Plain fields: only the claim keeps their users apart. */
struct part {
    bool is_attached;
    unsigned visits;
};

static atomic_long attached, detached, missed, visits;
static atomic_bool is_finished;
/* Odd while that client is certainly running. */
static atomic_uint periods[THREAD_PARTS];

/* The one thing that the registry asks of the modules. */
const struct program_layout *program_layout(void)
{
    static const struct program_layout layout = {.page_size = SMALLEST_PAGE};

    return &layout;
}

static void set_attached(struct thread *thread, enum thread_part which, bool is_attached)
{
    struct part *part = thread_part(thread, which);

    assert(part->is_attached != is_attached);
    part->is_attached = is_attached;
    ++*(is_attached ? &attached : &detached);
}

#define CLIENT(name, part)                           \
    static void attach_##name(struct thread *thread) \
    {                                                \
        set_attached(thread, part, true);            \
    }                                                \
    static void detach_##name(struct thread *thread) \
    {                                                \
        set_attached(thread, part, false);           \
    }                                                \
    static const struct thread_client name = {part, attach_##name, detach_##name}

CLIENT(first, PART_CPU);
CLIENT(second, PART_WALL);

static void check_attached(struct thread *thread, enum thread_part part)
{
    unsigned period = periods[part];

    thread_claim(thread);
    missed += period % 2 && !thread_is_attached(thread, part) && periods[part] == period;
    thread_release(thread);
}

static void *churn(void *number)
{
    for (int life = 0; life < LIVES_EACH; life++) {
        struct thread *thread = thread_reserve(life % 2 ? 0 : 4096);
        int tid = 1 + (int)(uintptr_t)number + life * CHURNERS;

        assert(thread);
        thread_publish(thread, tid);
        assert(thread_with_tid(tid, NULL) == thread && thread_holding(thread->parts) == thread);
        check_attached(thread, PART_CPU);
        check_attached(thread, PART_WALL);
        if (life % 16 == 0)
            sys_pause_briefly();
        thread_retire(thread, tid);
    }
    return NULL;
}

static void *start_and_stop(void *argument)
{
    const struct thread_client *client = argument;

    while (!is_finished) {
        threads_attach_all(client);
        periods[client->part]++;
        sys_pause_briefly();
        periods[client->part]++;
        threads_detach_all(client);
    }
    return NULL;
}

static void *visit(void *unused)
{
    while (!is_finished) {
        struct thread_cursor cursor = {0};

        for (struct thread *thread; (thread = threads_next(&cursor));) {
            thread_claim(thread);
            if (thread_is_attached(thread, PART_WALL)) {
                struct part *part = thread_part(thread, PART_WALL);

                assert(part->is_attached && thread->tid > 0);
                part->visits++;
                visits++;
            }
            thread_release(thread);
        }
        sys_pause_briefly();
    }
    return unused;
}

int main(void)
{
    pthread_t churners[CHURNERS], others[3];

    pthread_create(&others[0], NULL, start_and_stop, (void *)&first);
    pthread_create(&others[1], NULL, start_and_stop, (void *)&second);
    pthread_create(&others[2], NULL, visit, NULL);
    for (uintptr_t i = 0; i < CHURNERS; i++)
        pthread_create(&churners[i], NULL, churn, (void *)i);
    for (int i = 0; i < CHURNERS; i++)
        pthread_join(churners[i], NULL);
    is_finished = true;
    for (int i = 0; i < 3; i++)
        pthread_join(others[i], NULL);
    printf("attached %ld\ndetached %ld\nmissed %ld\nvisits %ld\n", (long)attached, (long)detached,
           (long)missed, (long)visits);
    return 0;
}
