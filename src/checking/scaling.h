/* Scaling by powers of two. No matrix here is empty. */
#ifndef CROUT_CHECKING_SCALING_H
#define CROUT_CHECKING_SCALING_H

#include "algorithms/check_steps.h"
#include "algorithms/factorization.h"

typedef struct scaling {
    line_shifts shifts;
    view assessments;
} scaling;

scaling allocate_scaling(queue *q, view a, allocator from);
scaling broadcast_scaling(scaling s, int64_t count);

/* Each chooses shifts that suit factors of this type, and starts the assessments. */
void equilibrate(queue *q, scaling s, view a, int type);
void shift_evenly(queue *q, scaling s, view a, int type); /* leaves out the columns' shifts */

/* Puts the 1-norm of `a`, shifted by `by`, into the assessments. `as` is TASK_NOTE_NORM or TASK_NOTE_INVERSE_NORM. */
void note_norm(queue *q, view assessments, task_kind as, view a, line_shifts by);

#endif
