/* Scaling by powers of two, by the rules of device/scaling_rules.h. No matrix here is empty. */
#ifndef CROUT_CHECKING_SCALING_H
#define CROUT_CHECKING_SCALING_H

#include "algorithms/check_steps.h"
#include "algorithms/factorization.h"

typedef struct scaling {
    scale_exponents scales;
    view conditions; /* a condition_state for each member */
} scaling;

scaling allocate_scaling(queue *q, view a, allocator from);
scaling broadcast_scaling(scaling s, int64_t count);

/* Chooses scales that suit factors of this type, and starts the condition states. */
void equilibrate(queue *q, scaling s, view a, int type, scaling_kind kind);

/* Chooses the scales of the rows and the columns again, in the order that each member's state now names. */
void equilibrate_again(queue *q, scaling s, view a, int type);
/* The same, except that a member goes back to rows first unless columns first multiplies its determinant by
 * 2^min_gain or more. Returns whether some member may have kept its columns first. */
bool try_columns_first(queue *q, scaling s, view a, int type, int min_gain);

/* Puts the 1-norm of `a`, under these scales, into the states. `as` is TASK_NOTE_NORM or TASK_NOTE_INVERSE_NORM. */
void note_norm(queue *q, view conditions, task_kind as, view a, scale_exponents by);

#endif
