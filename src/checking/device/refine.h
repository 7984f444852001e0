/* The steps between the solves and residuals of iterative refinement. The first solution is a correction to zero. */
#ifndef CROUT_CHECKING_DEVICE_REFINE_H
#define CROUT_CHECKING_DEVICE_REFINE_H

#include "checking/device/block.h"

enum { MAX_MIXED_CORRECTIONS = 30, MIXED_ROUNDOFFS_ALLOWED = 16 };

TASK_FUNCTION bool is_mixed(const task *t)
{
    return t->refine.step.type != t->type;
}

TASK_FUNCTION column_state *state_of(const task *t, int64_t col, int64_t member)
{
    return (column_state *)column_of(&t->refine.states, col, member).data;
}

/* A right-hand side with no pattern, for which a singular system has no solution. */
TASK_FUNCTION void fill_probe(const task *t, int64_t member)
{
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count()) {
        uint64_t bits = (uint64_t)(i + 1) * 0x9E3779B97F4A7C15ULL;
        bits = (bits ^ bits >> 31) * 0xBF58476D1CE4E5B9ULL;
        put(column_of(&t->refine.b, 0, member), i, real_scalar((double)(bits >> 40) * 0x1p-23 - 1));
    }
}

/* Readies `from`, whose largest entry is given, for the triangular solves. Returns the scale that it got. */
TASK_FUNCTION int prepare_step(const task *t, column from, double largest, int64_t col, int64_t member)
{
    column step = column_of(&t->refine.step, col, member), order = column_of(&t->refine.order_before, 0, member);
    int exponent = exponent_of(largest);
    int scale = is_mixed(t) ? line_scale(exponent) : rhs_scale(t->type, exponent);
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count())
        put(step, i, scalar_ldexp(get(from, integer_or(order, i, i)), scale));
    return scale;
}

TASK_FUNCTION void start_column(const task *t, int64_t col, int64_t member)
{
    column b = column_of(&t->refine.b, col, member), scales = column_of(&t->refine.b_scales, 0, member);
    column scaled_b = column_of(&t->refine.scaled_b, col, member), x = column_of(&t->refine.solution, col, member);
    double exponent = NO_EXPONENT, largest = 0;
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count()) {
        double size = larger_part(get(b, i));
        exponent = size == 0 ? exponent : worse(exponent, exponent_of(size) + scale_at(scales, i));
    }
    int lift = rhs_scale(t->type, (int)block_max(exponent));
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count()) {
        scalar entry = scalar_ldexp(get(b, i), scale_at(scales, i) + lift);
        largest = worse(largest, larger_part(entry));
        put(scaled_b, i, entry);
        put(x, i, real_scalar(0));
    }
    column_state fresh = {start_refinement(), lift, prepare_step(t, scaled_b, block_max(largest), col, member), 1};
    if (is_first_thread())
        *state_of(t, col, member) = fresh;
}

/* The residual is to be that of the X that the caller gets. Without `volatile`, GCC 12 drops a pair of roundings. */
TASK_FUNCTION scalar rounded_to_single(scalar x)
{
    volatile float re = (float)x.re;
    scalar rounded = {re, (float)x.im};
    return rounded;
}

TASK_FUNCTION void correct(const task *t, int64_t col, int64_t member)
{
    column_state *s = state_of(t, col, member);
    if (!s->going)
        return;
    column step = column_of(&t->refine.step, col, member), order = column_of(&t->refine.order_after, 0, member);
    column x = column_of(&t->refine.solution, col, member);
    double largest_of_d = 0, largest_of_x = 0;
    int scale = -s->step_scale;
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count()) {
        int64_t row = integer_or(order, i, i);
        scalar d = scalar_ldexp(get(step, i), scale), old = get(x, row), sum = {old.re + d.re, old.im + d.im};
        largest_of_d = worse(largest_of_d, size_of_parts(d));
        largest_of_x = worse(largest_of_x, size_of_parts(old));
        put(x, row, is_single(t->type) ? rounded_to_single(sum) : sum);
    }
    largest_of_d = block_max(largest_of_d);
    largest_of_x = block_max(largest_of_x);
    if (is_first_thread() && t->round > 0)
        note_correction(&s->refinement, largest_of_d, largest_of_x);
}

/* After a residual. */
TASK_FUNCTION void review(const task *t, int64_t col, int64_t member)
{
    column_state s = *state_of(t, col, member);
    if (!s.going)
        return;
    column r = column_of(&t->refine.residual, col, member), w = column_of(&t->refine.size, col, member);
    double backward = 0, largest_of_r = 0, largest_of_w = 0;
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count()) {
        double error = size_of_parts(get(r, i)), size = get(w, i).re;
        backward = worse(backward, error_ratio(error, size));
        largest_of_r = worse(largest_of_r, error);
        largest_of_w = worse(largest_of_w, size);
    }
    backward = block_max(backward);
    largest_of_r = block_max(largest_of_r);
    double normwise = error_ratio(largest_of_r, block_max(largest_of_w));
    int most = is_mixed(t) ? MAX_MIXED_CORRECTIONS : max_corrections(t->type);
    s.going = wants_correction(&s.refinement, t->type, most, backward, normwise);
    if (s.going)
        s.step_scale = prepare_step(t, r, largest_of_r, col, member);
    if (!is_first_thread())
        return;
    *state_of(t, col, member) = s;
    if (s.going)
        clear_flag(t->settled);
}

TASK_FUNCTION void finish_column(const task *t, int64_t col, int64_t member)
{
    column x = column_of(&t->refine.x, col, member), solution = column_of(&t->refine.solution, col, member);
    column scales = column_of(&t->refine.x_scales, 0, member);
    int lift = state_of(t, col, member)->lift;
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count())
        put(x, i, scalar_ldexp(get(solution, i), scale_at(scales, i) - lift));
}

/* Here the extent's rows are the columns. Single-precision factors that fell short become a finding. */
TASK_FUNCTION void merge_columns(const task *t, int64_t member)
{
    solution_quality *kept = (solution_quality *)column_of(&t->refine.qualities, 0, member).data, all = *kept;
    double rcond = rcond_of(condition_of(t, member));
    for (int64_t col = thread_rank(); col < t->extent.rows; col += thread_count())
        include_column(&all, &state_of(t, col, member)->refinement, t->type, rcond);
    all.backward = block_max(all.backward);
    all.normwise = block_max(all.normwise);
    all.forward = block_max(all.forward);
    all.steps = (int32_t)block_max(all.steps);
    all.stalled = (int32_t)block_max(all.stalled);
    if (!is_first_thread())
        return;
    *kept = all;
    if (is_mixed(t) && !(all.normwise <= MIXED_ROUNDOFFS_ALLOWED * unit_roundoff(t->type)))
        *finding_of(t, member) = FOUND_BAD_RESULT;
}

#endif
