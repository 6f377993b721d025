#include "views/waits_json.h"

#include "analysis/waits.h"
#include "views/json_object.h"

static struct object open_object(FILE *out, size_t index)
{
    fputs(index ? ", {" : "{", out);
    return (struct object){out, ""};
}

static void open_list(struct object *object, const char *key)
{
    put_key(object, key);
    fputc('[', object->out);
}

static void put_path(struct object *object, const char *key, const call_path *path)
{
    open_list(object, key);
    for (size_t i = 0; i < path->count; i++) {
        struct object frame = open_object(object->out, i);

        put_string(&frame, "name", path->items[i].name);
        if (*path->items[i].file) {
            put_string(&frame, "file", path->items[i].file);
            put_number(&frame, "line", path->items[i].line);
        }
        put_truth(&frame, "own", path->items[i].is_own);
        fputc('}', object->out);
    }
    fputc(']', object->out);
}

static void put_id(struct object *object, const char *key, int64_t id)
{
    if (id)
        put_number(object, key, id);
}

static void put_activities(struct object *object, const char *key, const activity_list *list)
{
    open_list(object, key);
    for (size_t i = 0; i < list->count; i++) {
        const struct activity_share *activity = &list->items[i];
        struct object own = open_object(object->out, i);

        put_number(&own, "value", activity->value);
        put_string(&own, "thread", activity->thread);
        put_id(&own, "tid", activity->tid);
        if (activity->absence)
            put_string(&own, "absence", activity->absence);
        else
            put_string(&own, "doing",
                       !activity->wait   ? "various"
                       : *activity->wait ? activity->wait
                                         : STATE_RUNNING);
        put_string(&own, "through", activity->through);
        put_path(&own, "path", &activity->path);
        fputc('}', object->out);
    }
    fputc(']', object->out);
}

static void put_holders(struct object *object, const struct holders *holders)
{
    put_activities(object, "holders", &holders->known);
    put_truth(object, "holders_blurred", holders->is_blurred);
    put_number(object, "holder_unknown", holders->unknown);
    if (holders->unknown)
        put_string(object, "why_unknown", holders->why_unknown);
}

static void put_deadlock(struct object object, const struct deadlock *deadlock)
{
    put_truth(&object, "cycle", deadlock->is_cycle);
    put_number(&object, "pid", deadlock->pid);
    put_string(&object, "text", deadlock->sentence);
    open_list(&object, "threads");
    for (size_t i = 0; i < deadlock->threads.count; i++) {
        const struct stuck_thread *thread = &deadlock->threads.items[i];
        struct object own = open_object(object.out, i);

        put_string(&own, "thread", thread->thread);
        put_number(&own, "tid", thread->tid);
        put_string(&own, "lock", thread->lock);
        put_number(&own, "holder_tid", thread->holder_tid);
        put_number(&own, "value", thread->value);
        put_path(&own, "stack", &thread->stack);
        fputc('}', object.out);
    }
    fputs("]}\n  ", object.out);
}

static void put_lock(struct object object, const struct report *report,
                     const struct contended_lock *lock)
{
    put_string(&object, "name", lock->name);
    open_list(&object, "labels");
    for (size_t i = 0; i < lock->labels.count; i++) {
        fputs(i ? ", " : "", object.out);
        put_json_string(object.out, lock->labels.items[i]);
    }
    fputc(']', object.out);
    put_number(&object, "instances", lock->instances);
    put_id(&object, "pid", lock->pid);
    put_number(&object, "threads", lock->threads);
    put_number(&object, "value", lock->cost.value);
    if (report->is_comparison) {
        put_number(&object, "base", lock->cost.base);
        put_number(&object, "error", cost_error(&report->noise, lock->cost));
    }
    if (lock->longest_ns) {
        put_number(&object, "longest_ns", lock->longest_ns);
        put_number(&object, "longest_start_ns", lock->longest_start_ns);
    }
    put_activities(&object, "waiters", &lock->waiters);
    put_holders(&object, &lock->holders);
    fputs("}\n  ", object.out);
}

static void put_series(struct object object, const struct stall_series *series)
{
    put_string(&object, "wait", series->wait);
    put_string(&object, "lock", series->lock);
    put_number(&object, "value", series->lost_ns);
    if (series->recurring) {
        put_number(&object, "recurring", (int64_t)series->recurring);
        put_number(&object, "interval_ns", series->interval_ns);
    }
    open_list(&object, "times");
    for (size_t i = 0; i < series->stalls.count; i++) {
        const struct stall *stall = &series->stalls.items[i];
        struct object own = open_object(object.out, i);

        put_number(&own, "start_ns", stall->start_ns);
        put_number(&own, "length_ns", stall->length_ns);
        put_number(&own, "threads", stall->threads);
        put_string(&own, "thread", stall->thread);
        put_number(&own, "pid", stall->pid);
        put_number(&own, "tid", stall->tid);
        put_id(&own, "holder_tid", stall->holder_tid);
        fputc('}', object.out);
    }
    fputc(']', object.out);
    put_path(&object, "stack", &series->stack);
    put_holders(&object, &series->holders);
    put_path(&object, "holder_stack", &series->holder_stack);
    fputs("}\n  ", object.out);
}

static void put_stalls(struct object *top, const char *key, const stall_list *stalls)
{
    open_list(top, key);
    for (size_t i = 0; i < stalls->count; i++)
        put_series(open_object(top->out, i), &stalls->items[i]);
    fputc(']', top->out);
}

static void put_split(struct object *top, const char *key, struct wait_split split)
{
    put_key(top, key);

    struct object kinds = open_object(top->out, 0);
    for (enum wait_kind kind = 0; kind < WAIT_KIND_COUNT; kind++)
        put_number(&kinds, wait_kind_name(kind), split.values[kind]);
    fputc('}', top->out);
}

void put_waits_json(const struct report *report, FILE *out)
{
    struct object top = open_object(out, 0);
    struct wait_labels labels;
    struct waits waits;

    wait_labels_read(&labels, report->profile);
    put_split(&top, "kinds", split_waits(report, &labels, false));
    put_split(&top, "selected_kinds", split_selected_waits(report, &labels));
    wait_labels_release(&labels);

    find_waits(&waits, report);
    open_list(&top, "deadlocks");
    for (size_t i = 0; i < waits.deadlocks.count; i++)
        put_deadlock(open_object(out, i), &waits.deadlocks.items[i]);
    fputc(']', out);
    open_list(&top, "locks");
    for (size_t i = 0; i < waits.locks.count; i++)
        put_lock(open_object(out, i), report, &waits.locks.items[i]);
    fputc(']', out);
    if (waits.has_events) {
        put_number(&top, "shortest_stall_ns", waits.shortest_stall_ns);
        put_stalls(&top, "stalls", &waits.stalls);
        put_stalls(&top, "ordinary_waits", &waits.pauses);
    }
    fputc('}', out);
    waits_release(&waits);
}
