/* The caller's progress callback, and how far the work has come. */
#ifndef CROUT_BASE_PROGRESS_H
#define CROUT_BASE_PROGRESS_H

#include "crout.h"

#include <stdbool.h>

typedef struct progress {
    crout_progress callback; /* NULL when nobody listens */
    void *user_data;
    double total, done, reported; /* in real operations */
    double under_way;             /* the operations that the CPU has done of a step that `done` doesn't count yet */
    double fraction;              /* the last that the callback was given */
    int64_t quiet_since;          /* on the coarse clock, in nanoseconds; 0 until that is first read */
} progress;

/* Calls the callback, which must be there, and returns whether it cancels. The fraction is kept from going back or past
 * 1. The thread is left in the default floating-point mode, whatever the callback sets. */
bool listener_cancels(progress *p, const char *doing, double fraction);

/* Whether the callback has waited long enough for its next call. This takes a few nanoseconds. */
bool report_is_due(progress *p);

/* For tests: while `always` is set, a report is due whenever that is asked. */
void make_reports_due(bool always);

#endif
