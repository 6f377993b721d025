#include "input/kinship.h"

#include <string.h>
#include <sys/param.h>

#include "profile/facts.h"

/* A signal does not reach all processes at once. */
enum { SLACK_DIVISOR = 10, SLACK_NS = 100000000 };

struct stretch {
    int64_t start, end;
};

static struct stretch stretch_of(const struct process *process)
{
    int64_t start = process->window_ns >= 0 ? process->window_ns : process->time_ns;
    int64_t end = MIN(process->time_ns + MAX(process->wall_ns, 0), MAX_FACT);

    return (struct stretch){start, MAX(end, start)};
}

/* An idle process does not bring its live file's clocks up to date. */
static struct stretch widest_stretch_of(const struct process *process)
{
    struct stretch stretch = stretch_of(process);

    if (strcmp(process->end, END_NORMAL) != 0)
        stretch.end = MAX_FACT;
    return stretch;
}

/* Negative if they lie apart. */
static int64_t overlap(struct stretch a, struct stretch b)
{
    return MIN(a.end, b.end) - MAX(a.start, b.start);
}

bool has_same_job(const struct process *a, const struct process *b)
{
    return a->ranks == b->ranks && a->job == b->job;
}

static bool is_other_rank(const struct process *root, const struct process *other)
{
    return root->rank >= 0 && other->rank >= 0 && root->rank != other->rank &&
           has_same_job(root, other);
}

bool is_in_run(const struct process *root, const struct process *other)
{
    return other->run == root->run ||
           (is_other_rank(root, other) && overlap(widest_stretch_of(root), stretch_of(other)) > 0);
}

enum kinship find_window_kinship(const struct process *root, struct process *other,
                                 bool has_same_number)
{
    struct stretch window = widest_stretch_of(root), own = stretch_of(other);
    int64_t shared = overlap(window, own), length = own.end - own.start;
    int64_t slack = MAX(length / SLACK_DIVISOR, SLACK_NS);

    if (other->family != root->family && !is_other_rank(root, other) && other->run != root->run)
        return UNRELATED;
    /* Older files name no family. */
    if (!*root->family && !has_same_number)
        return UNRELATED;
    if (other->run != root->run && shared < length / 2 &&
        !(has_same_number && shared >= (window.end - window.start) / 2))
        return shared > slack ? OUT_OF_STEP : UNRELATED;
    if (length - shared > slack)
        other->overrun_ns = length - MAX(shared, 0);
    return RELATED;
}
