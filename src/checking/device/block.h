/* What a back end defines for the tasks. Every thread of a block must make the same calls. */
#ifndef CROUT_CHECKING_DEVICE_BLOCK_H
#define CROUT_CHECKING_DEVICE_BLOCK_H

#include "checking/device/column.h"
#include "checking/device/task.h"

#ifdef __cplusplus
#define TASK_FUNCTION __device__ inline
#else
#define TASK_FUNCTION static inline
#endif

TASK_FUNCTION int64_t thread_rank(void);
TASK_FUNCTION int64_t thread_count(void);
/* Each reduction waits for the whole block, and gives all of it the result. So a record that is read before one of them
 * may be written after it. */
TASK_FUNCTION double block_max(double mine);
TASK_FUNCTION double block_sum(double mine);
/* Clears a flag that other blocks may be clearing too. */
TASK_FUNCTION void clear_flag(int32_t *flag);

TASK_FUNCTION bool is_first_thread(void)
{
    return thread_rank() == 0;
}

TASK_FUNCTION condition_state *condition_of(const task *t, int64_t member)
{
    return (condition_state *)column_of(&t->conditions, 0, member).data;
}

TASK_FUNCTION int32_t *finding_of(const task *t, int64_t member)
{
    return (int32_t *)column_of(&t->findings, 0, member).data;
}

/* The estimate of rcond, or NaN if there is none. */
TASK_FUNCTION double rcond_of(const condition_state *a)
{
    return isnan(a->inverse_norm) ? NAN : reciprocal_condition(a->norm, a->inverse_norm);
}

/* The largest |re| + |im| in a column, or NaN. It waits for the whole block. */
TASK_FUNCTION double largest_in(column c, int64_t rows)
{
    double largest = 0;
    for (int64_t i = thread_rank(); i < rows; i += thread_count())
        largest = worse(largest, size_of_parts(get(c, i)));
    return block_max(largest);
}

/* In the norm of an inverse, NaN can only come from overflow. */
TASK_FUNCTION double overflow_if_nan(double norm)
{
    return isnan(norm) ? INFINITY : norm;
}

#endif
