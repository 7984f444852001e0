/* Tasks that turn a reduction of each row into a norm. */
#ifndef CROUT_CHECKING_DEVICE_NORMS_H
#define CROUT_CHECKING_DEVICE_NORMS_H

#include "checking/device/block.h"

TASK_FUNCTION void take_largest(const task *t, int64_t member)
{
    double largest = largest_in(column_of(&t->reductions, 0, member), t->extent.rows);
    if (!is_first_thread())
        return;
    if (t->kind == TASK_NOTE_NORM)
        condition_of(t, member)->norm = largest;
    else if (t->kind == TASK_NOTE_INVERSE_NORM)
        condition_of(t, member)->inverse_norm = overflow_if_nan(largest);
    else
        put(column_of(&t->scaling.out, 0, member), 0, real_scalar(largest));
}

/* The reductions are sums of squares that were taken under one scale for all rows. */
TASK_FUNCTION void deliver_root(const task *t, int64_t member)
{
    column reductions = column_of(&t->reductions, 0, member);
    double sum = 0;
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count())
        sum += get(reductions, i).re;
    double root = fast_ldexp(sqrt(block_sum(sum)), -scale_at(column_of(&t->scaling.scales, 0, member), 0));
    if (is_first_thread())
        put(column_of(&t->scaling.out, 0, member), 0, real_scalar(root));
}

#endif
