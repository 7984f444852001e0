/* Tasks for the members whose rank is in doubt: QR with column pivoting, then the complete orthogonal decomposition
 * [R11 R12] = [T 0] Z, and the solution of least norm, as in LAPACK's gelsy. Each leaves the other members alone.
 * t->round is the number of the step. */
#ifndef CROUT_CHECKING_DEVICE_PIVOTING_H
#define CROUT_CHECKING_DEVICE_PIVOTING_H

#include "checking/device/rank.h"

/* The entries that a reflector acts on: one at its head, and a tail from `first` up to `end`. */
typedef struct reflector_span {
    int64_t head, first, end;
} reflector_span;

TASK_FUNCTION void wait_for_block(void)
{
    (void)block_sum(0);
}

TASK_FUNCTION scalar scalar_conjugate(scalar x)
{
    x.im = -x.im;
    return x;
}

TASK_FUNCTION scalar scalar_minus(scalar a, scalar b)
{
    scalar made = {a.re - b.re, a.im - b.im};
    return made;
}

TASK_FUNCTION pivot_state *pivot_state_of(const task *t, int64_t col, int64_t member)
{
    return (pivot_state *)column_of(&t->rank.pivots, col, member).data;
}

TASK_FUNCTION column row_of_r(const task *t, int64_t row, int64_t member, bool conjugated)
{
    column made = column_of(&t->rank.r, 0, member);
    made.data = (char *)made.data + row * made.stride * entry_bytes(made.type);
    made.stride = t->rank.r.col_stride;
    made.conjugated = conjugated;
    return made;
}

/* As LAPACK's larfg: leaves beta at the head and the Householder vector in the tail, and returns tau. */
TASK_FUNCTION scalar make_reflector(column c, reflector_span at)
{
    scalar alpha = get(c, at.head);
    double tail = norm_of(c, at.first, at.end);
    if (tail == 0 && alpha.im == 0)
        return real_scalar(0);
    int scale = line_scale(exponent_of(worse(tail, larger_part(alpha))));
    alpha = scalar_ldexp(alpha, scale);
    tail = fast_ldexp(tail, scale);
    double beta = -copysign(sqrt(squared_modulus(alpha) + tail * tail), alpha.re);
    scalar gap = scalar_minus(alpha, real_scalar(beta));
    scalar factor = scalar_times_real(scalar_conjugate(gap), 1 / squared_modulus(gap));
    for (int64_t i = at.first + thread_rank(); i < at.end; i += thread_count())
        put(c, i, scalar_times(scalar_ldexp(get(c, i), scale), factor));
    if (is_first_thread())
        put(c, at.head, real_scalar(fast_ldexp(beta, -scale)));
    return scalar_times_real(gap, -1 / beta);
}

/* x -= tau v v^H x. Returns this thread's share of the sum of the squares of the new tail. */
TASK_FUNCTION double reflect_column(column v, column x, reflector_span at, scalar tau)
{
    scalar head = get(x, at.head), minus_dot = real_scalar(0);
    for (int64_t i = at.first + thread_rank(); i < at.end; i += thread_count())
        minus_dot = scalar_minus(minus_dot, scalar_times(scalar_conjugate(get(v, i)), get(x, i)));
    minus_dot.re = block_sum(minus_dot.re);
    minus_dot.im = is_complex(x.type) ? block_sum(minus_dot.im) : 0;
    scalar step = scalar_times(tau, scalar_minus(head, minus_dot));
    double squares = 0;
    for (int64_t i = at.first + thread_rank(); i < at.end; i += thread_count()) {
        scalar entry = scalar_minus(get(x, i), scalar_times(get(v, i), step));
        put(x, i, entry);
        squares += squared_modulus(entry);
    }
    if (is_first_thread())
        put(x, at.head, scalar_minus(head, step));
    return squares;
}

/* The columns have been normalised. */
TASK_FUNCTION void start_pivoting(const task *t, int64_t col, int64_t member)
{
    column c = column_of(&t->rank.r, col, member);
    int64_t end = t->rank.is_triangle ? col + 1 : t->rank.r.rows;
    for (int64_t i = end + thread_rank(); i < t->rank.r.rows; i += thread_count())
        put(c, i, real_scalar(0));
    double norm = norm_of(c, 0, end);
    int scale = scale_at(column_of(&t->rank.scales, 0, member), col);
    double weight = !t->rank.rule.scales_columns ? fast_ldexp(1, -scale - 1) : norm > 0 ? 1 / norm : 0;
    pivot_state made = {norm, weight, {0, 0}, (int32_t)col, scale};
    if (is_first_thread())
        *pivot_state_of(t, col, member) = made;
}

TASK_FUNCTION double pivot_size_of(const task *t, int64_t col, int64_t member)
{
    return pivot_state_of(t, col, member)->norm * pivot_state_of(t, col, member)->weight;
}

TASK_FUNCTION void swap_entries(column a, int64_t i, column b, int64_t j)
{
    scalar kept = get(a, i);
    put(a, i, get(b, j));
    put(b, j, kept);
}

/* Brings the largest column forward and makes its reflector or, if it is too small, settles the rank. */
TASK_FUNCTION void pivot(const task *t, int64_t member)
{
    rank_state *s = rank_state_of(t, member);
    int64_t step = t->round;
    double largest = 0, minus_best = -(double)t->rank.r.cols, first_pivot = step > 0 ? s->first_pivot : 0;
    if (step >= s->rank)
        return;
    for (int64_t col = step + thread_rank(); col < t->rank.r.cols; col += thread_count())
        largest = worse(largest, pivot_size_of(t, col, member));
    largest = block_max(largest);
    for (int64_t col = step + thread_rank(); col < t->rank.r.cols; col += thread_count())
        minus_best = pivot_size_of(t, col, member) == largest ? worse(minus_best, -(double)col) : minus_best;
    int64_t best = -(int64_t)block_max(minus_best);
    first_pivot = step > 0 ? first_pivot : largest;
    if (!(largest > t->rank.rule.cutoff * first_pivot)) {
        if (is_first_thread())
            s->rank = (int32_t)step;
        return;
    }

    column own = column_of(&t->rank.r, step, member);
    for (int64_t i = thread_rank(); i < t->rank.r.rows; i += thread_count())
        swap_entries(own, i, column_of(&t->rank.r, best, member), i);
    wait_for_block();
    reflector_span at = {step, step + 1, t->rank.r.rows};
    scalar tau = make_reflector(own, at);
    if (!is_first_thread())
        return;
    pivot_state chosen = *pivot_state_of(t, best, member);
    chosen.swap = (int32_t)best;
    *pivot_state_of(t, best, member) = *pivot_state_of(t, step, member);
    *pivot_state_of(t, step, member) = chosen;
    s->first_pivot = first_pivot;
    s->tau = tau;
}

/* `later` counts the columns after the pivot's, and then those of c. */
TASK_FUNCTION void reflect_later_column(const task *t, int64_t later, int64_t member)
{
    const rank_state *s = rank_state_of(t, member);
    int64_t step = t->round, col = step + 1 + later, cols = t->rank.r.cols;
    if (step >= s->rank)
        return;
    reflector_span at = {step, step + 1, t->rank.r.rows};
    column x = col < cols ? column_of(&t->rank.r, col, member) : column_of(&t->rank.c, col - cols, member);
    double squares = block_sum(reflect_column(column_of(&t->rank.r, step, member), x, at, scalar_conjugate(s->tau)));
    if (col < cols && is_first_thread())
        pivot_state_of(t, col, member)->norm = sqrt(squares);
}

/* The norm to be made least is that of the unscaled X. */
TASK_FUNCTION void unscale_column(const task *t, int64_t col, int64_t member)
{
    scale_rows(column_of(&t->rank.r, col, member), smaller(col + 1, rank_state_of(t, member)->rank),
               -pivot_state_of(t, col, member)->scale);
}

TASK_FUNCTION reflector_span row_span(const task *t, int64_t row, int64_t member)
{
    reflector_span made = {row, rank_state_of(t, member)->rank, t->rank.r.cols};
    return made;
}

TASK_FUNCTION bool has_row_end(reflector_span at)
{
    return at.head < at.first && at.first < at.end;
}

/* Z's reflectors go from the last row up. Each acts from the right, so it is that of its row's conjugate. */
TASK_FUNCTION void clear_row_end(const task *t, int64_t member)
{
    reflector_span at = row_span(t, t->round, member);
    if (!has_row_end(at))
        return;
    scalar tau = make_reflector(row_of_r(t, at.head, member, true), at);
    if (is_first_thread())
        pivot_state_of(t, at.head, member)->tau = tau;
}

TASK_FUNCTION void reflect_row(const task *t, int64_t row, int64_t member)
{
    reflector_span at = row_span(t, t->round, member);
    if (has_row_end(at))
        (void)reflect_column(row_of_r(t, at.head, member, true), row_of_r(t, row, member, false), at,
                             pivot_state_of(t, at.head, member)->tau);
}

/* Solves T y = c into the top of x, using c up. */
TASK_FUNCTION void substitute_back(const task *t, column c, column x, int64_t rank, int64_t member)
{
    for (int64_t j = rank - 1; j >= 0; j--) {
        column r = column_of(&t->rank.r, j, member);
        scalar solved = get(c, j);
        solved.re /= get(r, j).re, solved.im /= get(r, j).re;
        for (int64_t i = thread_rank(); i < j; i += thread_count())
            put(c, i, scalar_minus(get(c, i), scalar_times(get(r, i), solved)));
        if (is_first_thread())
            put(x, j, solved);
        wait_for_block();
    }
}

TASK_FUNCTION void solve_least_norm(const task *t, int64_t col, int64_t member)
{
    int64_t rank = rank_state_of(t, member)->rank;
    column c = column_of(&t->rank.c, col, member), x = column_of(&t->rank.x, col, member);
    for (int64_t i = rank + thread_rank(); i < t->rank.r.cols; i += thread_count())
        put(x, i, real_scalar(0));
    double left_over = norm_of(c, rank, t->rank.c.rows);
    substitute_back(t, c, x, rank, member);
    for (int64_t row = 0; has_row_end(row_span(t, row, member)); row++)
        (void)reflect_column(row_of_r(t, row, member, false), x, row_span(t, row, member),
                             pivot_state_of(t, row, member)->tau);
    wait_for_block();
    if (!is_first_thread())
        return;
    for (int64_t i = rank - 1; i >= 0; i--)
        swap_entries(x, i, x, pivot_state_of(t, i, member)->swap);
    if (t->rank.norms.data)
        put(column_of(&t->rank.norms, col, member), 0, real_scalar(left_over));
}

TASK_FUNCTION void end_pivoting(const task *t, int64_t member)
{
    if (is_rank_in_doubt(t, member))
        rank_state_of(t, member)->finding = FOUND_NOTHING;
}

#endif
