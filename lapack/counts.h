/* Counts which library did each call. The counts are printed at exit if CROUT_LAPACK_COUNTS is 1. */
#ifndef CROUT_LAPACK_COUNTS_H
#define CROUT_LAPACK_COUNTS_H

#include "routine.h"

typedef enum outcome {
    ON_GPU,
    ON_CPU,
    PASSED_ON,  /* to the system's library, without a try */
    GIVEN_BACK, /* to the system's library, after a try */
    OUTCOME_COUNT
} outcome;

void count_call(routine r, outcome how);

#endif
