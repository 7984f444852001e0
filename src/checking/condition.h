/* Scaled factors, and the estimate of their condition number. */
#ifndef CROUT_CHECKING_CONDITION_H
#define CROUT_CHECKING_CONDITION_H

#include "algorithms/factorization.h"
#include "checking/scaling.h"

typedef struct scaled_factors {
    view a; /* as it was given */
    scaling scaling;
    factored f; /* of the scaled matrix, perhaps in single precision */
} scaled_factors;

scaled_factors allocate_scaled_factors(queue *q, const factorization *method, view a, allocator from);
scaled_factors broadcast_scaled_factors(scaled_factors s, int64_t count);

/* Scales s.a into s.f and factors it. With `for_condition`, its norm is noted too. */
void scale_and_factor(queue *q, scaled_factors s, bool for_condition);
/* Needs the norm, and adds an estimate of the inverse's. */
void estimate_condition(queue *q, scaled_factors s);

/* A task for TASK_JUDGE_CONDITION, _SOLUTION or _MIXED. */
task judging(scaled_factors s, view findings, verdict_sink sink);

#endif
