#include "backend/listener.h"

void report_progress(queue *q, double fraction)
{
    if (listener_cancels(&q->progress, "computing", fraction))
        queue_fail(q, CROUT_CANCELLED, "the progress callback cancelled the work");
}

void poll_listener(queue *q)
{
    progress *p = &q->progress;
    if (p->callback && queue_ok(q) && report_is_due(p))
        report_progress(q, p->done / p->total);
}
