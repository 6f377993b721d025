/* Threads take the control lock, while others ask for an action under it, as a handler does. */
#include "control/lock.h"

#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum { HOLDERS = 3, REQUESTERS = 2, ROUNDS = 2000 };

/* Plain: only the lock keeps their users apart. */
static long entries, actions;

static void act(void)
{
    actions++;
}

static void *hold(void *unused)
{
    for (int i = 0; i < ROUNDS; i++) {
        struct control control;

        errno = i;
        control_enter(&control);
        errno = -1;
        entries++;
        assert(actions >= 0);
        control_leave(&control);
        assert(errno == i);
    }
    return unused;
}

static void *request(void *unused)
{
    for (int i = 0; i < ROUNDS; i++) {
        control_request(act);
        if (i % 8 == 0)
            sys_pause_briefly();
    }
    return unused;
}

int main(void)
{
    pthread_t threads[HOLDERS + REQUESTERS];

    for (int i = 0; i < HOLDERS + REQUESTERS; i++)
        pthread_create(&threads[i], NULL, i < HOLDERS ? hold : request, NULL);
    for (int i = 0; i < HOLDERS + REQUESTERS; i++)
        pthread_join(threads[i], NULL);
    printf("entries %ld\nactions %ld\n", entries, actions);
    return 0;
}
