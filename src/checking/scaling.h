/* Scaling by powers of two. No matrix here is empty. */
#ifndef CROUT_CHECKING_SCALING_H
#define CROUT_CHECKING_SCALING_H

#include "algorithms/check_steps.h"
#include "algorithms/factorization.h"

typedef struct scaling {
    scale_exponents scales;
    view conditions;
} scaling;

scaling allocate_scaling(queue *q, view a, allocator from);
scaling broadcast_scaling(scaling s, int64_t count);

/* Each chooses scales that suit factors of this type, and starts the conditions. */
void equilibrate(queue *q, scaling s, view a, int type);
void scale_evenly(queue *q, scaling s, view a, int type); /* leaves out the columns' scales */

/* Puts the 1-norm of `a`, scaled by `by`, into the conditions. `as` is TASK_NOTE_NORM or TASK_NOTE_INVERSE_NORM. */
void note_norm(queue *q, view conditions, task_kind as, view a, scale_exponents by);

#endif
