/* The steps between the solves of Hager and Higham's estimate of the 1-norm of an inverse.
 * The first vector is the one being solved for. The second is Higham's alternating one, and then keeps the signs. */
#ifndef CROUT_CHECKING_DEVICE_ESTIMATE_H
#define CROUT_CHECKING_DEVICE_ESTIMATE_H

#include "checking/device/block.h"

TASK_FUNCTION void start_search(const task *t, int64_t member)
{
    column v = column_of(&t->estimate.vectors, 0, member), other = column_of(&t->estimate.vectors, 1, member);
    double n = (double)t->extent.rows;
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count()) {
        put(v, i, real_scalar(1 / n));
        put(other, i, real_scalar((i % 2 ? -1 : 1) * (1 + (double)i / fmax(n - 1, 1.0)) / (1.5 * n)));
    }
    if (is_first_thread()) {
        condition_state *a = condition_of(t, member);
        a->searching = *finding_of(t, member) == FOUND_NOTHING;
        a->inverse_norm = a->searching ? 0 : INFINITY;
    }
}

TASK_FUNCTION void note_search(const task *t, condition_state *a, bool goes_on)
{
    a->searching = goes_on;
    if (goes_on)
        clear_flag(t->settled);
}

/* This step follows a solve. The search ends when the norm stops growing or the signs repeat. */
TASK_FUNCTION void take_signs(const task *t, int64_t member)
{
    condition_state *a = condition_of(t, member);
    if (!a->searching)
        return;
    column v = column_of(&t->estimate.vectors, 0, member), other = column_of(&t->estimate.vectors, 1, member);
    double norm = 0, alternating = 0, changed = 0;
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count()) {
        scalar x = get(v, i), before = get(other, i), sign = {1, 0};
        double size = modulus(x);
        if (size > 0) {
            sign.re = x.re / size;
            sign.im = x.im / size;
        }
        norm += size;
        alternating += modulus(before);
        changed += sign.re != before.re || sign.im != before.im;
        put(v, i, sign);
        put(other, i, sign);
    }
    norm = overflow_if_nan(block_sum(norm));
    double second = block_sum(t->round == 0 ? alternating : changed);
    if (!is_first_thread())
        return;
    a->inverse_norm = worse(a->inverse_norm, t->round == 0 ? worse(norm, overflow_if_nan(second)) : norm);
    bool gains = t->round == 0 || (norm > a->searched && second > 0);
    a->searched = norm;
    note_search(t, a, gains && t->extent.rows > 1 && a->inverse_norm < INFINITY);
}

/* This step follows a solve with the adjoint. The search ends when that points to the same column again. */
TASK_FUNCTION void pick_column(const task *t, int64_t member)
{
    condition_state *a = condition_of(t, member);
    if (!a->searching)
        return;
    column v = column_of(&t->estimate.vectors, 0, member);
    double mine = -1, at_last_pick = t->round == 0 ? -1 : modulus(get(v, a->picked));
    int64_t my_row = 0;
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count()) {
        double size = overflow_if_nan(modulus(get(v, i)));
        my_row = size > mine ? i : my_row;
        mine = worse(mine, size);
    }
    double largest = block_max(mine);
    int64_t picked = (int64_t)-block_max(mine == largest ? -(double)my_row : -INFINITY);
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count())
        put(v, i, real_scalar(i == picked));
    if (is_first_thread()) {
        a->picked = (int32_t)picked;
        /* No entry of this vector is larger than the norm of the column that it stands for. */
        a->inverse_norm = worse(a->inverse_norm, largest);
        note_search(t, a, largest != at_last_pick && largest < INFINITY);
    }
}

#endif
