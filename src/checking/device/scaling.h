/* Tasks that turn a survey into scales or a norm. */
#ifndef CROUT_CHECKING_DEVICE_SCALING_H
#define CROUT_CHECKING_DEVICE_SCALING_H

#include "checking/device/block.h"

/* Rows come before columns, so their task starts the condition_state. An even scale keeps the condition number. */
TASK_FUNCTION void choose_scales(const task *t, int64_t member)
{
    column exponents = column_of(&t->scaling.reductions, 0, member);
    int32_t *chosen = (int32_t *)column_of(&t->scaling.scales, 0, member).data;
    double greatest = NO_EXPONENT, minus_least = NO_EXPONENT, sum = 0;
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count()) {
        double exponent = get(exponents, i).re;
        greatest = worse(greatest, exponent);
        minus_least = exponent == NO_EXPONENT ? minus_least : worse(minus_least, -exponent);
    }
    bool evenly = t->kind == TASK_SCALE_EVENLY;
    int top = (int)block_max(greatest), bottom = evenly ? top : -(int)block_max(minus_least);
    bool needed = top != NO_EXPONENT && lines_need_scaling(t->type, bottom, top);

    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count()) {
        chosen[i] = needed ? line_scale(evenly ? top : (int)get(exponents, i).re) : 0;
        sum += chosen[i];
    }
    sum = block_sum(sum);
    if (!is_first_thread())
        return;
    condition_state *a = condition_of(t, member), fresh = {NAN, NAN, 0, 0, 0, 0, 0};
    if (t->kind != TASK_SCALE_COLUMNS)
        *a = fresh;
    if (!evenly) {
        a->exponent -= (int32_t)sum;
        a->scaled |= needed;
    }
}

TASK_FUNCTION void take_largest(const task *t, int64_t member)
{
    column reductions = column_of(&t->scaling.reductions, 0, member);
    double largest = 0;
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count())
        largest = worse(largest, get(reductions, i).re);
    largest = block_max(largest);
    if (!is_first_thread())
        return;
    if (t->kind == TASK_NOTE_NORM)
        condition_of(t, member)->norm = largest;
    else if (t->kind == TASK_NOTE_INVERSE_NORM)
        condition_of(t, member)->inverse_norm = overflow_if_nan(largest);
    else
        put(column_of(&t->scaling.out, 0, member), 0, real_scalar(largest));
}

/* Of sums of squares that were taken under an even scale. */
TASK_FUNCTION void deliver_root(const task *t, int64_t member)
{
    column reductions = column_of(&t->scaling.reductions, 0, member);
    double sum = 0;
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count())
        sum += get(reductions, i).re;
    double root = fast_ldexp(sqrt(block_sum(sum)), -scale_at(column_of(&t->scaling.scales, 0, member), 0));
    if (is_first_thread())
        put(column_of(&t->scaling.out, 0, member), 0, real_scalar(root));
}

#endif
