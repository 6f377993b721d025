#include "commands/agent/agent.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "commands/agent/follower.h"
#include "commands/agent/listen/listen.h"
#include "commands/agent/outlet.h"
#include "commands/agent/push/push.h"
#include "util/clock.h"

enum { MAX_OUTLETS = 3 };

struct agent {
    const struct agent_options *options;
    struct follower *follower;
    ARRAY(struct outlet *) outlets;
    int stop_signals;
};

/* An outlet that cannot be opened ends symprof with a message. */
static void open_outlets(struct agent *agent)
{
    const struct agent_options *options = agent->options;

    if (options->push.url)
        ARRAY_PUSH(agent->outlets, open_pusher(options, agent->follower));
    if (options->listen.address)
        ARRAY_PUSH(agent->outlets, open_listener(options, agent->follower));
}

/* Threads that the outlets start inherit the mask. */
static int catch_stop_signals(void)
{
    sigset_t signals;

    signal(SIGPIPE, SIG_IGN);
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGHUP);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

static void run_round(struct agent *agent)
{
    const struct round *round = follower_end_round(agent->follower);
    struct error error;

    for (size_t i = 0; i < agent->outlets.count; i++) {
        struct outlet *outlet = agent->outlets.items[i];

        if (outlet->prepare_round && !outlet->prepare_round(outlet, round, &error)) {
            complain("%s", error.text);
            return;
        }
    }
    for (size_t i = 0; i < agent->outlets.count; i++)
        if (agent->outlets.items[i]->take_round)
            agent->outlets.items[i]->take_round(agent->outlets.items[i], round);
}

/* Lets the outlets work until the time is up. Returns false if the agent is told to stop. */
static bool work_until(struct agent *agent, double deadline)
{
    do {
        struct pollfd waits[1 + MAX_OUTLETS] = {{agent->stop_signals, POLLIN, 0}};
        double pause = INFINITY;

        for (size_t i = 0; i < agent->outlets.count; i++) {
            struct outlet *outlet = agent->outlets.items[i];

            pause = outlet->work ? fmin(pause, outlet->work(outlet)) : pause;
            waits[1 + i] = (struct pollfd){outlet->fd, POLLIN, 0};
        }

        struct timespec limit = to_timespec(fmax(fmin(pause, deadline - monotonic_seconds()), 0));
        ppoll(waits, 1 + agent->outlets.count, &limit, NULL);
        if (waits[0].revents)
            return false;
    } while (monotonic_seconds() < deadline);
    return true;
}

/* Rounds end on multiples of their length, so that those of different machines line up. */
static double next_deadline(double every)
{
    double left = every - fmod(seconds_on(CLOCK_REALTIME), every);

    return monotonic_seconds() + (left < every / 4 ? left + every : left);
}

int run_agent(const struct agent_options *options)
{
    struct agent agent = {.options = options, .stop_signals = catch_stop_signals()};

    agent.follower = follower_open(options);
    open_outlets(&agent);
    do
        run_round(&agent);
    while (work_until(&agent, next_deadline(options->every)));
    run_round(&agent);

    for (size_t i = 0; i < agent.outlets.count; i++)
        if (agent.outlets.items[i]->close)
            agent.outlets.items[i]->close(agent.outlets.items[i]);
    free((void *)agent.outlets.items);
    follower_close(agent.follower);
    close(agent.stop_signals);
    return STATUS_OK;
}
