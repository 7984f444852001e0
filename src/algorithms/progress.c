#include "algorithms/progress.h"

/* About a second's work on a small CPU, and a fifth of one on a large GPU. */
static double operations_between_reports(const queue *q)
{
    return q->settings.shrunk_block ? 1e4 : q->device == CROUT_CPU ? 1e11 : 1e13;
}

bool too_long_to_watch(const queue *q, double operations)
{
    return q->progress.callback && operations > operations_between_reports(q);
}

void advance(queue *q, double operations)
{
    progress *p = &q->progress;
    p->done += operations;
    if (!queue_ok(q) || q->stream != STREAM_MAIN || !too_long_to_watch(q, 2 * (p->done - p->reported)))
        return;
    p->reported = p->done;
    q->backend->runtime->finish(q);
    report_progress(q, p->done / p->total);
}

void report_progress(queue *q, double fraction)
{
    if (q->progress.callback("computing", fmin(fraction, 1), q->progress.user_data))
        queue_fail(q, CROUT_CANCELLED, "the progress callback cancelled the work");
}
