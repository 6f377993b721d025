#include "commands/agent/keep/keep.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "commands/agent/keep/shelf.h"
#include "commands/agent/keep/sums.h"
#include "util/folders.h"

enum { LOW_PRIORITY = 10 };

struct keeper {
    struct outlet outlet;
    const struct agent_options *options;
    int lock;
    struct shelf shelves[STREAMS];
    struct kept_file staged; /* the round, on each shelf that it has a profile for; or zeros */
    int64_t round_ns, summed_until_ns;
    pid_t summer; /* or 0 */
};

static void discard_staged(struct keeper *keeper)
{
    for (enum stream stream = 0; keeper->staged.end_ns && stream < STREAMS; stream++)
        discard_staged_file(keeper->shelves[stream].folder, keeper->staged);
    keeper->staged = (struct kept_file){0};
}

/* The newest round stays, whatever its size. */
static void enforce_limits(struct keeper *keeper, int64_t now_ns)
{
    for (;;) {
        struct shelf *oldest = NULL;
        int64_t bytes = 0;

        for (struct shelf *shelf = keeper->shelves; shelf < keeper->shelves + STREAMS; shelf++) {
            bytes += shelf->rounds.bytes + shelf->sums.bytes;
            if (shelf_oldest(shelf) &&
                (!oldest || shelf_oldest(shelf)->end_ns < shelf_oldest(oldest)->end_ns))
                oldest = shelf;
        }

        double age = oldest ? (double)(now_ns - shelf_oldest(oldest)->end_ns) / 1e9 : 0;
        if (age <= 0 ||
            (age <= keeper->options->keep_seconds && bytes <= keeper->options->keep_bytes))
            return;
        shelf_remove_oldest(oldest);
    }
}

static bool prepare_round(struct outlet *outlet, const struct round *round, struct error *error)
{
    struct keeper *keeper = (struct keeper *)outlet;

    discard_staged(keeper);
    keeper->staged = (struct kept_file){round->start_ns, round->end_ns, false};
    for (enum stream stream = 0; stream < STREAMS; stream++) {
        if (round->profiles[stream].types.count &&
            !stage_file(keeper->shelves[stream].folder, keeper->staged, &round->profiles[stream],
                        error)) {
            discard_staged(keeper);
            enforce_limits(keeper, round->start_ns);
            return false;
        }
    }
    return true;
}

/* In a child, so that the agent's memory and its answers to requests are not affected. */
static void start_summing(struct keeper *keeper, int64_t until_ns)
{
    pid_t child = fork();

    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        closefrom(STDERR_FILENO + 1);
        setpriority(PRIO_PROCESS, 0, LOW_PRIORITY);
        for (enum stream stream = 0; stream < STREAMS; stream++)
            write_missing_sums(keeper->shelves[stream].folder, keeper->round_ns, until_ns);
        _exit(STATUS_OK);
    }
    if (child > 0) {
        keeper->summer = child;
        keeper->summed_until_ns = until_ns;
    }
}

static void take_round(struct outlet *outlet, const struct round *round)
{
    struct keeper *keeper = (struct keeper *)outlet;
    int64_t sum_ns = ROUNDS_IN_SHORT_SUM * keeper->round_ns;
    bool has_new_sums = keeper->summer && waitpid(keeper->summer, NULL, WNOHANG) != 0;

    for (enum stream stream = 0; stream < STREAMS; stream++) {
        if (round->profiles[stream].types.count)
            shelf_add(&keeper->shelves[stream], keeper->staged);
        if (has_new_sums)
            shelf_list_sums(&keeper->shelves[stream]);
    }
    keeper->staged = (struct kept_file){0};
    keeper->summer = has_new_sums ? 0 : keeper->summer;
    enforce_limits(keeper, round->end_ns);
    if (!keeper->summer && round->end_ns / sum_ns != keeper->summed_until_ns / sum_ns)
        start_summing(keeper, round->end_ns);
}

static void close_keeper(struct outlet *outlet)
{
    struct keeper *keeper = (struct keeper *)outlet;

    if (keeper->summer) {
        kill(keeper->summer, SIGKILL);
        waitpid(keeper->summer, NULL, 0);
    }
    discard_staged(keeper);
    for (enum stream stream = 0; stream < STREAMS; stream++)
        shelf_close(&keeper->shelves[stream]);
    close(keeper->lock);
    free(keeper);
}

struct outlet *open_keeper(const struct agent_options *options, struct follower *follower)
{
    struct keeper *keeper = xcalloc(1, sizeof(*keeper));
    struct error error;

    keeper->outlet = (struct outlet){prepare_round, take_round, -1, NULL, close_keeper};
    keeper->options = options;
    keeper->round_ns = llround(options->every * 1e9);
    keeper->lock = claim_folder(options->keep_folder, ACCESSPERMS, &error);
    if (keeper->lock < 0)
        die("%s", error.text);
    for (enum stream stream = 0; stream < STREAMS; stream++)
        if (!shelf_open(&keeper->shelves[stream], options->keep_folder, stream,
                        follower_committed_ns(follower), &error))
            die("%s", error.text);
    return &keeper->outlet;
}
