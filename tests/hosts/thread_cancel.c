/* Cancels threads that spin with asynchronous cancellation, and threads that reach a cancellation
 * point long after the request; none may end early or skip its clean-up.
 * Build: cc -O2 -pthread thread_cancel.c
 * Right profile: finish_batch 0.3 s; the rest in spin_until_cancelled. */
#include "harness/host.h"

#include <semaphore.h>

enum { ROUNDS = 30 };

static sem_t ready;
static int cleanups, batches;

static void clean_up(void *unused)
{
    (void)unused;
    cleanups++;
}

static NOINLINE void *spin_until_cancelled(void *unused)
{
    pthread_cleanup_push(clean_up, NULL);
    BURN_MS(5);
    sem_post(&ready);
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL); /* NOLINT(cert-pos47-c) */
    for (;;)
        SPIN(1000);
    pthread_cleanup_pop(0);
    return unused;
}

/* Has no cancellation point, so a request that is already waiting must not act here. */
static NOINLINE void finish_batch(void)
{
    BURN_MS(10);
    batches++;
}

static NOINLINE void *work_then_wait(void *unused)
{
    pthread_cleanup_push(clean_up, NULL);
    sem_post(&ready);
    finish_batch();
    for (;;)
        pause();
    pthread_cleanup_pop(0);
    return unused;
}

static void start_and_cancel(void *(*body)(void *))
{
    pthread_t thread = start_thread(body, NULL);
    void *result;

    REQUIRE(sem_wait(&ready) == 0);
    REQUIRE(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
    expect(result == PTHREAD_CANCELED, "a cancelled thread returned %p", result);
}

int main(void)
{
    REQUIRE(sem_init(&ready, 0, 0) == 0);
    for (int round = 0; round < ROUNDS; round++) {
        start_and_cancel(spin_until_cancelled);
        start_and_cancel(work_then_wait);
    }
    expect(cleanups == 2 * ROUNDS, "%d clean-up handlers ran", cleanups);
    expect(batches == ROUNDS, "%d batches were finished", batches);
    return verdict();
}
