/* Tasks that judge from an unpivoted R whether a matrix has full rank, and report on least squares.
 *
 * No pivoted R has a smaller diagonal entry than the least singular value. One step of inverse iteration, a solve with
 * R and one with its adjoint, finds that value closely wherever it stands apart from the others, as in a loss of rank.
 */
#ifndef CROUT_CHECKING_DEVICE_RANK_H
#define CROUT_CHECKING_DEVICE_RANK_H

#include "checking/device/block.h"

TASK_FUNCTION rank_state *rank_state_of(const task *t, int64_t member)
{
    return (rank_state *)column_of(&t->conditions, 0, member).data;
}

/* A 2-norm, as a root near 1 times a power of two. */
typedef struct scaled_norm {
    double root;
    int exponent;
} scaled_norm;

TASK_FUNCTION double squared_modulus(scalar x)
{
    return x.re * x.re + x.im * x.im;
}

/* Of the rows from `first` up to `end`. It waits for the whole block. */
TASK_FUNCTION scaled_norm scaled_norm_of(column c, int64_t first, int64_t end)
{
    double largest = 0, squares = 0;
    for (int64_t i = first + thread_rank(); i < end; i += thread_count())
        largest = worse(largest, larger_part(get(c, i)));
    int exponent = -line_scale(exponent_of(block_max(largest)));
    for (int64_t i = first + thread_rank(); i < end; i += thread_count())
        squares += squared_modulus(scalar_ldexp(get(c, i), -exponent));
    scaled_norm made = {sqrt(block_sum(squares)), exponent};
    return made;
}

TASK_FUNCTION double norm_of(column c, int64_t first, int64_t end)
{
    scaled_norm norm = scaled_norm_of(c, first, end);
    return fast_ldexp(norm.root, norm.exponent);
}

TASK_FUNCTION void scale_rows(column c, int64_t end, int scale)
{
    for (int64_t i = thread_rank(); i < end && scale != 0; i += thread_count())
        put(c, i, scalar_ldexp(get(c, i), scale));
}

TASK_FUNCTION scalar scalar_times(scalar a, scalar b)
{
    scalar made = {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    return made;
}

TASK_FUNCTION scalar scalar_times_real(scalar a, double factor)
{
    scalar made = {a.re * factor, a.im * factor};
    return made;
}

/* Puts into x the diagonal r times the determinants of the reflectors, whose tau is c. Each is -tau / conj(tau). */
TASK_FUNCTION void sign_diagonal(const task *t, int64_t member)
{
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count()) {
        scalar entry = get(column_of(&t->rank.r, 0, member), i), tau = get(column_of(&t->rank.c, 0, member), i);
        if (tau.im != 0)
            entry = scalar_times(entry, scalar_times_real(scalar_times(tau, tau), 1 / squared_modulus(tau)));
        put(column_of(&t->rank.x, 0, member), i, scalar_times_real(entry, scalar_equals(tau, 0) ? 1 : -1));
    }
}

/* Brings a column's norm into (1/2, 1] by a power of two. */
TASK_FUNCTION void normalise_column(const task *t, int64_t col, int64_t member)
{
    column c = column_of(&t->rank.r, col, member);
    int64_t end = t->rank.is_triangle ? col + 1 : t->rank.r.rows;
    scaled_norm norm = scaled_norm_of(c, 0, end);
    int scale = norm.root > 0 && norm.root <= DBL_MAX ? exponent_of(1 / norm.root) - norm.exponent : 0;
    scale_rows(c, end, scale);
    if (is_first_thread())
        ((int32_t *)column_of(&t->rank.scales, 0, member).data)[col] = scale;
}

TASK_FUNCTION void start_rank_probe(const task *t, int64_t member)
{
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count())
        put(column_of(&t->rank.probe, 0, member), i, real_scalar(probe_entry(i)));
}

/* Where the rule doesn't scale columns, this undoes the differences between their scales. */
TASK_FUNCTION void weigh_rank_probe(const task *t, int64_t member)
{
    column probe = column_of(&t->rank.probe, 0, member), scales = column_of(&t->rank.scales, 0, member);
    double minus_least = NO_EXPONENT;
    if (t->rank.rule.scales_columns)
        return;
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count())
        minus_least = worse(minus_least, -scale_at(scales, i));
    int shift = (int)block_max(minus_least);
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count())
        put(probe, i, scalar_ldexp(get(probe, i), scale_at(scales, i) + shift));
}

TASK_FUNCTION void turn_rank_probe(const task *t, int64_t member)
{
    column probe = column_of(&t->rank.probe, 0, member);
    weigh_rank_probe(t, member);
    double norm = norm_of(probe, 0, t->extent.rows);
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count())
        put(probe, i, scalar_times_real(get(probe, i), 1 / norm));
    weigh_rank_probe(t, member);
}

TASK_FUNCTION void estimate_rank(const task *t, int64_t member)
{
    double norm = norm_of(column_of(&t->rank.probe, 0, member), 0, t->rank.full_rank);
    rank_state *s = rank_state_of(t, member);
    if (!is_first_thread())
        return;
    s->rank = (int32_t)t->rank.full_rank;
    s->rcond = s->rank == 0 ? 1 : s->finding == FOUND_NOTHING ? reciprocal_condition(1, norm) : 0;
    if (s->finding != FOUND_NOT_FINITE && s->rank > 0 && !(s->rcond > t->rank.rule.clear))
        s->finding = FOUND_SHORT_RANK;
}

TASK_FUNCTION bool is_rank_in_doubt(const task *t, int64_t member)
{
    return rank_state_of(t, member)->finding == FOUND_SHORT_RANK;
}

TASK_FUNCTION void see_rank_in_doubt(const task *t, int64_t member)
{
    if (is_rank_in_doubt(t, member))
        clear_flag(t->settled);
}

/* What Q^H has moved below R's rows is the residual. */
TASK_FUNCTION void measure_residual(const task *t, int64_t col, int64_t member)
{
    double norm = norm_of(column_of(&t->rank.c, col, member), t->rank.full_rank, t->rank.c.rows);
    if (is_first_thread())
        put(column_of(&t->rank.norms, col, member), 0, real_scalar(norm));
}

TASK_FUNCTION void judge_rank(const task *t, int64_t member)
{
    rank_state s = *rank_state_of(t, member);
    s.residual = t->rank.norms.data ? 0 : NAN;
    for (int64_t col = 0; col < t->rank.norms.cols; col++) {
        column norm = column_of(&t->rank.norms, col, member);
        if (spoils_result(s.finding))
            put(norm, 0, real_scalar(NAN));
        s.residual = worse(s.residual, get(norm, 0).re);
        if (s.finding == FOUND_NOTHING && !(s.residual <= DBL_MAX))
            s.finding = FOUND_BAD_RESULT;
    }
    deliver_report(t->rank.sink, member, rank_report(&s, t->rank.full_rank));
}

#endif
