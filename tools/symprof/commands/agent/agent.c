#include "commands/agent/agent.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "commands/agent/follower.h"
#include "commands/agent/keep/keep.h"
#include "commands/agent/listen/listen.h"
#include "commands/agent/push/push.h"
#include "util/clock.h"

enum { MAX_OUTLETS = 3, OWN_WAITS = 2 };

struct agent {
    const struct agent_options *options;
    struct follower *follower;
    ARRAY(struct outlet *) outlets;
    int stop_signals;
    bool is_stuck; /* its last round could not be committed */
};

/* An outlet that cannot be opened ends symprof with a message. */
static void open_outlets(struct agent *agent)
{
    const struct agent_options *options = agent->options;

    if (options->keep_folder)
        ARRAY_PUSH(agent->outlets, open_keeper(options, agent->follower));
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
    signal(SIGXFSZ, SIG_IGN);
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGHUP);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

static bool commit_round(struct agent *agent, const struct round *round, struct error *error)
{
    for (size_t i = 0; i < agent->outlets.count; i++) {
        struct outlet *outlet = agent->outlets.items[i];

        if (outlet->prepare_round && !outlet->prepare_round(outlet, round, error))
            return false;
    }
    return follower_commit_round(agent->follower, error);
}

static void run_round(struct agent *agent)
{
    const struct round *round = follower_end_round(agent->follower);
    struct error error;
    bool is_committed = commit_round(agent, round, &error);

    if (is_committed) {
        for (size_t i = 0; i < agent->outlets.count; i++)
            if (agent->outlets.items[i]->take_round)
                agent->outlets.items[i]->take_round(agent->outlets.items[i], round);
        follower_drop_round(agent->follower);
    } else {
        follower_put_back_round(agent->follower);
    }
    if (!is_committed && !agent->is_stuck)
        complain("%s. Nothing is lost: the round goes on until it can be written", error.text);
    else if (is_committed && agent->is_stuck)
        complain("rounds are being written again");
    agent->is_stuck = !is_committed;
    follower_limit_memory(agent->follower);
}

/* Lets the outlets work until the time is up. Returns false if the agent is told to stop. */
static bool work_until(struct agent *agent, double deadline)
{
    do {
        struct pollfd waits[OWN_WAITS + MAX_OUTLETS] = {{agent->stop_signals, POLLIN, 0},
                                                        {follower_fd(agent->follower), POLLIN, 0}};
        double pause = INFINITY;

        for (size_t i = 0; i < agent->outlets.count; i++) {
            struct outlet *outlet = agent->outlets.items[i];

            pause = outlet->work ? fmin(pause, outlet->work(outlet)) : pause;
            waits[OWN_WAITS + i] = (struct pollfd){outlet->fd, POLLIN, 0};
        }

        struct timespec limit = to_timespec(fmax(fmin(pause, deadline - monotonic_seconds()), 0));
        ppoll(waits, OWN_WAITS + agent->outlets.count, &limit, NULL);
        if (waits[0].revents)
            return false;
        if (waits[1].revents)
            follower_notice_files(agent->follower);
    } while (monotonic_seconds() < deadline);
    return true;
}

/* Rounds end on multiples of their length, so that those of different machines line up. */
static double next_deadline(double every)
{
    double left = every - fmod(seconds_on(CLOCK_REALTIME), every);

    return monotonic_seconds() + (left < every / 4 ? left + every : left);
}

/* Each store that is being written is held open. */
static void allow_many_descriptors(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

int run_agent(const struct agent_options *options)
{
    struct agent agent = {.options = options, .stop_signals = catch_stop_signals()};

    allow_many_descriptors();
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
    return agent.is_stuck ? STATUS_ERROR : STATUS_OK;
}
