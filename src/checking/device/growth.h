/* Tasks that measure pivot growth and, where there is some, the residuals that it may have made large. */
#ifndef CROUT_CHECKING_DEVICE_GROWTH_H
#define CROUT_CHECKING_DEVICE_GROWTH_H

#include "checking/device/block.h"

/* The largest entry of a column of P S - L U. The terms of L U are added from the last to the first, which undoes the
 * elimination step by step: factors that grew without any rounding, as Wilkinson's do, leave no residual. */
TASK_FUNCTION double lu_column_residual(const task *t, int64_t col, int64_t member)
{
    const growth_task *g = &t->growth;
    column a = column_of(&g->a, col, member), upper = column_of(&g->packed, col, member);
    column order = column_of(&g->order, 0, member), row_scales = column_of(&g->row_scales, 0, member);
    int col_scale = scale_at(column_of(&g->col_scales, 0, member), col);
    double largest = 0;
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count()) {
        scalar sum = i <= col ? get(upper, i) : real_scalar(0);
        for (int64_t k = smaller(i - 1, col); k >= 0; k--) {
            scalar l = get(column_of(&g->packed, k, member), i), u = get(upper, k);
            sum.re += l.re * u.re - l.im * u.im;
            sum.im += l.re * u.im + l.im * u.re;
        }
        int64_t row = integer_or(order, i, i);
        scalar entry = scalar_ldexp(get(a, row), scale_at(row_scales, row) + col_scale);
        largest = worse(largest, fabs(entry.re - sum.re) + fabs(entry.im - sum.im));
    }
    return block_max(largest);
}

/* The reductions are the largest entries of U's columns. Growth is mostly in a column or two, and only those are
 * multiplied out. */
TASK_FUNCTION void note_lu_growth(const task *t, int64_t member)
{
    condition_state *s = condition_of(t, member);
    column largest = column_of(&t->reductions, 0, member);
    int64_t n = t->extent.rows;
    double norm = s->norm, growth = pivot_growth(largest_in(largest, n), norm), residual = 0;
    for (int64_t col = n - 1; has_grown(growth) && col >= 0 && !is_large_residual(t->type, n, residual); col--)
        if (has_grown(pivot_growth(get(largest, col).re, norm)))
            residual = worse(residual, lu_column_residual(t, col, member) / norm);
    if (is_first_thread()) {
        s->growth = growth;
        s->residual = residual;
    }
}

TASK_FUNCTION bool inverse_needs_probe(const task *t, int64_t member)
{
    return has_grown(condition_of(t, member)->growth) && !spoils_result(*finding_of(t, member));
}

TASK_FUNCTION void start_inverse_probe(const task *t, int64_t member)
{
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count()) {
        put(column_of(&t->growth.vectors, PROBE, member), i, real_scalar(probe_entry(i)));
        put(column_of(&t->growth.vectors, NEGATED_PROBE, member), i, real_scalar(-probe_entry(i)));
        put(column_of(&t->growth.vectors, ZEROS, member), i, real_scalar(0));
    }
    if (is_first_thread() && inverse_needs_probe(t, member))
        clear_flag(t->settled);
}

TASK_FUNCTION void note_inverse_residual(const task *t, int64_t member)
{
    if (!inverse_needs_probe(t, member))
        return;
    condition_state *s = condition_of(t, member);
    double largest = largest_in(column_of(&t->growth.vectors, SECOND_RESIDUAL, member), t->extent.rows);
    if (is_first_thread())
        s->residual =
            worse(s->residual, relative_inverse_residual(t->type, t->extent.rows, largest, rcond_of(s), s->growth));
}

TASK_FUNCTION void see_growth(const task *t, int64_t member)
{
    if (has_grown(condition_of(t, member)->growth))
        clear_flag(t->settled);
}

#endif
