/* The task that turns the sum of each row into a norm. */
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
    else
        condition_of(t, member)->inverse_norm = overflow_if_nan(largest);
}

#endif
