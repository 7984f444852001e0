#include "algorithms/progress.h"

/* The CPU's primitives call the listener themselves, by the clock. A GPU can only be asked between steps. */
static bool reports_within_steps(const queue *q)
{
    return q->device == CROUT_CPU && !q->settings.shrunk_block;
}

/* About a fifth of a second's work on a large GPU. */
static double operations_between_reports(const queue *q)
{
    return q->settings.shrunk_block ? 1e4 : 1e13;
}

bool too_long_to_watch(const queue *q, double operations)
{
    return q->progress.callback && !reports_within_steps(q) && operations > operations_between_reports(q);
}

void advance(queue *q, double operations)
{
    progress *p = &q->progress;
    p->done += operations;
    p->under_way = 0;
    if (!queue_ok(q) || q->stream != STREAM_MAIN || !too_long_to_watch(q, 2 * (p->done - p->reported)))
        return;
    p->reported = p->done;
    q->backend->runtime->finish(q);
    if (queue_ok(q))
        report_progress(q, p->done / p->total);
}
