/* Two threads take two locks in opposite orders, and hang for ever. With FORGETS, one ends
 * instead, and leaves its first lock held. */
#include <pthread.h>
#include <stddef.h>

static struct {
    pthread_mutex_t from, to;
} accounts = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};

static pthread_barrier_t both_hold_one;

static void pay(void)
{
    pthread_mutex_lock(&accounts.from);
    pthread_barrier_wait(&both_hold_one);
    pthread_mutex_lock(&accounts.to);
}

static void *refund(void *unused)
{
    pthread_mutex_lock(&accounts.to);
    pthread_barrier_wait(&both_hold_one);
#ifndef FORGETS
    pthread_mutex_lock(&accounts.from);
#endif
    return unused;
}

int main(void)
{
    pthread_t thread;

    pthread_barrier_init(&both_hold_one, NULL, 2);
    pthread_create(&thread, NULL, refund, NULL);
    pay();
}
