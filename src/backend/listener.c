#include "backend/listener.h"

#include "base/fp_mode.h"

#include <math.h>
#include <omp.h>

/* With the rest of a chunk's copy, this comes to 50 ms or less. */
static const double SECONDS_BETWEEN_POLLS = 0.04;

void poll_listener(queue *q)
{
    progress *p = &q->progress;
    if (!p->callback || !queue_ok(q))
        return;
    double now = omp_get_wtime();
    if (q->polled_at == 0)
        q->polled_at = now;
    if (now - q->polled_at < SECONDS_BETWEEN_POLLS)
        return;
    bool cancels = p->callback("computing", fmin(p->done / p->total, 1), p->user_data);
    (void)use_default_fp_mode();
    q->polled_at = omp_get_wtime();
    if (cancels)
        queue_fail(q, CROUT_CANCELLED, "the progress callback cancelled the work");
}
