/* Times one case against its peers, and checks the result. */
#ifndef CROUT_BENCH_MEASURE_H
#define CROUT_BENCH_MEASURE_H

#include "case.h"

typedef struct timing {
    const char *name; /* "none" if there is no such peer */
    double milliseconds;
} timing;

typedef struct result {
    double ours_milliseconds, error;
    timing peer, next_peer; /* the fastest two peers */
    int rounds;
} result;

/* Repeats the case for about `seconds`, and at least three times. */
result measure(const bench_case *c, double seconds);

#endif
