#include "base/progress.h"

#include "base/fp_mode.h"

#include <math.h>
#include <stdatomic.h>
#include <time.h>

/* With a tick of the clock and the rest of a task, this comes to about 50 ms. */
enum { NANOSECONDS_BETWEEN_REPORTS = 40000000 };

static atomic_bool always_due;

static int64_t coarse_clock(void)
{
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

bool listener_cancels(progress *p, const char *doing, double fraction)
{
    p->fraction = fmin(fmax(fraction, p->fraction), 1);
    bool cancels = p->callback(doing, p->fraction, p->user_data) != 0;
    (void)use_default_fp_mode();
    p->quiet_since = coarse_clock();
    return cancels;
}

bool report_is_due(progress *p)
{
    int64_t now = coarse_clock();
    if (p->quiet_since == 0)
        p->quiet_since = now;
    return now - p->quiet_since >= NANOSECONDS_BETWEEN_REPORTS ||
           atomic_load_explicit(&always_due, memory_order_relaxed);
}

void make_reports_due(bool always)
{
    atomic_store(&always_due, always);
}
