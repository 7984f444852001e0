#include "cpu/watch.h"

/* Under a millisecond's work even where memory is the limit. */
enum { OPERATIONS_BETWEEN_LOOKS = 1 << 19 };

typedef struct watcher {
    watch *watch;
    bool is_caller;
    int64_t operations; /* those that the watch has not been told of */
} watcher;

static _Thread_local watcher this_thread;

void begin_watch(watch *w, queue *q)
{
    *w = (watch){.q = q, .cancelled = !queue_ok(q)};
    if (q->progress.callback)
        this_thread = (watcher){w, true, 0};
}

void end_watch(watch *w)
{
    if (!w->q->progress.callback)
        return;
    (void)should_stop();
    w->q->progress.under_way += (double)w->operations;
    this_thread = (watcher){0};
}

watch *current_watch(void)
{
    return this_thread.watch;
}

void join_watch(watch *w)
{
    this_thread = (watcher){w, false, 0};
}

/* The listener may call the library with another context, and that call is no part of this watch. */
static void call_listener(watch *w)
{
    progress *p = &w->q->progress;
    p->under_way += (double)atomic_exchange(&w->operations, 0);
    this_thread = (watcher){0};
    if (listener_cancels(p, "computing", p->total > 0 ? (p->done + p->under_way) / p->total : 0)) {
        queue_fail(w->q, CROUT_CANCELLED, "the progress callback cancelled the work");
        atomic_store(&w->cancelled, true);
    }
    this_thread = (watcher){w, true, 0};
}

bool should_stop(void)
{
    watcher *me = &this_thread;
    watch *w = me->watch;
    if (!w)
        return false;
    if (me->operations > 0)
        atomic_fetch_add(&w->operations, me->operations);
    me->operations = 0;
    if (me->is_caller && !atomic_load(&w->cancelled) && report_is_due(&w->q->progress))
        call_listener(w);
    return atomic_load(&w->cancelled);
}

bool should_stop_after(int64_t operations)
{
    watcher *me = &this_thread;
    if (!me->watch)
        return false;
    me->operations += operations;
    return me->operations < OPERATIONS_BETWEEN_LOOKS ? atomic_load(&me->watch->cancelled) : should_stop();
}
