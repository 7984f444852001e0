/* A batch whose members share a matrix, which acts on their columns, is one problem with all of those columns. Folded
 * so, it reads the shared matrix once and fills the kernels' tiles. */
#ifndef CROUT_ALGORITHMS_FOLDING_H
#define CROUT_ALGORITHMS_FOLDING_H

#include "algorithms/steps.h"

/* `shared` turns the columns of `in` into those of `out`, which may be the same. */
bool is_worth_folding(const queue *q, view shared, view in, view out);

/* Return the batch if it folds where it lies, and otherwise optional scratch memory of its shape that does. That has no
 * data if memory is short. */
view foldable_input(queue *q, view in);
view foldable_output(queue *q, view out);

/* The columns of all members of a foldable batch, as one matrix. */
static inline view folded(view x)
{
    x.col_stride = x.cols == 1 ? x.batch_stride : x.col_stride;
    x.cols *= x.count;
    x.count = 1;
    return x;
}

#endif
