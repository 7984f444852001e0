/* The factors of a scaled matrix, and what is measured while they are made. */
#ifndef CROUT_CHECKING_SCALED_FACTORS_H
#define CROUT_CHECKING_SCALED_FACTORS_H

#include "checking/scaling.h"

typedef struct scaled_factors {
    view a; /* as it was given */
    scaling scaling;
    factored f; /* of the scaled matrix, perhaps in single precision */
} scaled_factors;

scaled_factors allocate_scaled_factors(queue *q, const factorization *method, view a, allocator from);
scaled_factors broadcast_scaled_factors(scaled_factors s, int64_t count);

/* Factors s.a under the scales that have been chosen. */
void factor_scaled(queue *q, scaled_factors s);
/* The same, and notes the norm of the scaled matrix and the growth of its factors. */
void factor_and_measure(queue *q, scaled_factors s);

/* An inverse has no need of the estimate of rcond, unless it decides the order of scaling. */
typedef enum estimate_use { WITH_ESTIMATE, WITHOUT_ESTIMATE } estimate_use;

/* All of the above, with scales in the order that suits each member. */
void scale_and_factor(queue *q, scaled_factors s, estimate_use use);

/* A task on the members of `findings`, which may be a batch beside the factors of one matrix. */
task task_on_members(scaled_factors s, view findings);
/* The same for a task that delivers reports. */
task judging(scaled_factors s, view findings, verdict_sink sink);

#endif
