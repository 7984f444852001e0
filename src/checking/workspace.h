/* The memory of iterative refinement, and how many columns it takes at once. */
#ifndef CROUT_CHECKING_WORKSPACE_H
#define CROUT_CHECKING_WORKSPACE_H

#include "algorithms/check_steps.h"

/* The columns of X that are refined together, and the rows of A that are scaled together for their residuals. */
typedef struct chunk_shape {
    int64_t width, height;
} chunk_shape;

/* Large chunks make fast products, so they are taken if there is memory for them. `a` has X's count. */
chunk_shape choose_chunk(queue *q, view a, int64_t columns, int factor_type);

/* Gives the task's views their memory, for the columns of its extent. Returns the panel for residuals, or nothing() if
 * they are no products. */
view take_workspace(queue *q, task *t, view a, int64_t height, int factor_type);

#endif
