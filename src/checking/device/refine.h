/* The steps between the solves and residuals of iterative refinement. The first solution is a correction to zero. */
#ifndef CROUT_CHECKING_DEVICE_REFINE_H
#define CROUT_CHECKING_DEVICE_REFINE_H

#include "checking/device/block.h"

/* |S| |x| is taken again once it may have changed by one part in so many. */
enum { SIZE_TOLERANCE = 64 };

TASK_FUNCTION bool is_mixed(const task *t)
{
    return t->refine.step.type != t->type;
}

TASK_FUNCTION column_state *state_of(const task *t, int64_t col, int64_t member)
{
    return (column_state *)column_of(&t->refine.states, col, member).data;
}

TASK_FUNCTION bool is_probe(const task *t, int64_t col)
{
    return col == t->refine.b.cols;
}

/* Rounding A to single precision can hide that it is singular, so a mixed solve always needs the probe. */
TASK_FUNCTION bool member_needs_probe(const task *t, int64_t member)
{
    const condition_state *s = condition_of(t, member);
    if (spoils_result(*finding_of(t, member)))
        return false;
    if (t->refine.probe != PROBE_FOR_SOLUTION)
        return has_grown(s->growth);
    return is_mixed(t) || needs_probe(t->type, rcond_of(s), s->growth);
}

TASK_FUNCTION void see_probe_needed(const task *t, int64_t member)
{
    if (member_needs_probe(t, member))
        clear_flag(t->settled);
}

TASK_FUNCTION int max_steps_of(const task *t)
{
    return is_mixed(t) ? MAX_MIXED_CORRECTIONS : t->refine.probe == PROBE_FOR_ESTIMATE ? 0 : max_corrections(t->type);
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

/* Copies a column of B under the rows' scales, and returns its lift. */
TASK_FUNCTION int take_scaled_column(const task *t, column out, int64_t col, int64_t member)
{
    column b = column_of(&t->refine.b, col, member), scales = column_of(&t->refine.b_scales, 0, member);
    double exponent = NO_EXPONENT;
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count()) {
        double size = larger_part(get(b, i));
        exponent = size == 0 ? exponent : worse(exponent, exponent_of(size) + scale_at(scales, i));
    }
    int lift = rhs_scale(t->type, (int)block_max(exponent));
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count())
        put(out, i, scalar_ldexp(get(b, i), scale_at(scales, i) + lift));
    return lift;
}

TASK_FUNCTION void start_column(const task *t, int64_t col, int64_t member)
{
    column scaled_b = column_of(&t->refine.scaled_b, col, member), x = column_of(&t->refine.solution, col, member);
    column sized = column_of(&t->refine.sized, col, member);
    int lift = is_probe(t, col) ? 0 : take_scaled_column(t, scaled_b, col, member);
    double largest = 0;
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count()) {
        if (is_probe(t, col))
            put(scaled_b, i, real_scalar(probe_entry(i)));
        largest = worse(largest, larger_part(get(scaled_b, i)));
        put(x, i, real_scalar(0));
        if (sized.data)
            put(sized, i, real_scalar(0));
    }
    int step_scale = prepare_step(t, scaled_b, block_max(largest), col, member);
    int32_t counts = !is_probe(t, col) || member_needs_probe(t, member);
    column_state fresh = {start_refinement(), no_unscaling(), 0, -1, lift, step_scale, counts, 0, counts};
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

/* Whether the correction just noted leaves nothing to improve, so that only a report needs the residual that follows.
 * It was a small one, to an x that was good enough for a verdict, and by factors that haven't grown. */
TASK_FUNCTION bool ends_refinement(const task *t, const refinement *s, int64_t col, int64_t member)
{
    bool is_small = is_single(t->type) ? has_converged(s, t->type) : !exceeds_root_of_roundoff(t->type, s->correction);
    return is_small && s->correction <= 1 && !is_large_residual(t->type, t->extent.rows, s->backward) && !is_mixed(t) &&
           !is_probe(t, col) && !has_grown(condition_of(t, member)->growth);
}

/* Products can't leave a column out, but zeros cost their guards nothing, where a stale step would keep growing. */
TASK_FUNCTION void retire_column(const task *t, int64_t col, int64_t member)
{
    column step = column_of(&t->refine.step, col, member);
    for (int64_t i = thread_rank(); t->refine.sized.data && i < t->extent.rows; i += thread_count())
        put(step, i, real_scalar(0));
}

/* Clears the first flag if the column wants a residual, and the second if it also wants |S| |x| anew. */
TASK_FUNCTION void correct(const task *t, int64_t col, int64_t member)
{
    column_state s = *state_of(t, col, member);
    if (!s.going)
        return;
    column step = column_of(&t->refine.step, col, member), order = column_of(&t->refine.order_after, 0, member);
    column x = column_of(&t->refine.solution, col, member), sized = column_of(&t->refine.sized, col, member);
    double largest_of_d = 0, largest_of_x = 0;
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count()) {
        int64_t row = integer_or(order, i, i);
        scalar d = scalar_ldexp(get(step, i), -s.step_scale), old = get(x, row), sum = {old.re + d.re, old.im + d.im};
        largest_of_d = worse(largest_of_d, size_of_parts(d));
        largest_of_x = worse(largest_of_x, size_of_parts(old));
        put(x, row, is_single(t->type) ? rounded_to_single(sum) : sum);
    }
    largest_of_d = block_max(largest_of_d);
    largest_of_x = block_max(largest_of_x);
    if (t->round > 0) {
        note_correction(&s.refinement, largest_of_d, largest_of_x);
        s.is_last = ends_refinement(t, &s.refinement, col, member);
    }
    s.going = !s.is_last || t->refine.is_reported;
    s.drift += largest_of_d;
    bool is_stale = s.going && sized.data && !(s.drift <= s.max_drift);
    for (int64_t i = thread_rank(); is_stale && i < t->extent.rows; i += thread_count())
        put(sized, i, real_scalar(size_of_parts(get(x, i))));
    s.drift = is_stale ? 0 : s.drift;
    if (!s.going)
        retire_column(t, col, member);
    if (!is_first_thread())
        return;
    *state_of(t, col, member) = s;
    if (s.going)
        clear_flag(t->settled);
    if (is_stale)
        clear_flag(t->settled + 1);
}

/* Looks at a new residual, and readies it for the next correction if one is wanted. */
TASK_FUNCTION void review(const task *t, int64_t col, int64_t member)
{
    column_state s = *state_of(t, col, member);
    if (!s.going)
        return;
    column r = column_of(&t->refine.residual, col, member), w = column_of(&t->refine.size, col, member);
    column row_sums = column_of(&t->refine.row_sums, 0, member);
    double backward = 0, largest_of_r = 0, largest_of_w = 0, sensitivity = 0;
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count()) {
        double error = size_of_parts(get(r, i)), size = get(w, i).re;
        /* Few entries raise either maximum, so the others are spared the division. */
        if (!(error <= backward * size) || size > DBL_MAX)
            backward = worse(backward, error_ratio(error, size));
        if (row_sums.data && !(get(row_sums, i).re <= sensitivity * size))
            sensitivity = worse(sensitivity, error_ratio(get(row_sums, i).re, size));
        largest_of_r = worse(largest_of_r, error);
        largest_of_w = worse(largest_of_w, size);
    }
    backward = block_max(backward);
    largest_of_r = block_max(largest_of_r);
    double normwise = error_ratio(largest_of_r, block_max(largest_of_w));
    if (row_sums.data)
        s.max_drift = 1 / (SIZE_TOLERANCE * block_max(sensitivity));
    s.going = wants_correction(&s.refinement, t->type, max_steps_of(t), backward, normwise) && !s.is_last;
    if (s.going)
        s.step_scale = prepare_step(t, r, largest_of_r, col, member);
    else
        retire_column(t, col, member);
    if (!is_first_thread())
        return;
    *state_of(t, col, member) = s;
    if (s.going)
        clear_flag(t->settled);
}

/* Scales the solution back into X. */
TASK_FUNCTION void finish_column(const task *t, int64_t col, int64_t member)
{
    column x = column_of(&t->refine.x, col, member), solution = column_of(&t->refine.solution, col, member);
    column scales = column_of(&t->refine.x_scales, 0, member);
    column_state *s = state_of(t, col, member);
    double greatest = NO_EXPONENT, largest_of_y = 0, largest_of_x = 0;
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count())
        greatest = worse(greatest, scale_at(scales, i));
    int top = (int)block_max(greatest), lift = s->lift;
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count()) {
        scalar y = get(solution, i);
        largest_of_y = worse(largest_of_y, larger_part(y));
        largest_of_x = worse(largest_of_x, fast_ldexp(larger_part(y), scale_at(scales, i) - top));
        put(x, i, scalar_ldexp(y, scale_at(scales, i) - lift));
    }
    largest_of_y = block_max(largest_of_y);
    largest_of_x = block_max(largest_of_x);
    if (is_first_thread())
        s->unscaling = unscaling_of(t->type, largest_of_y, largest_of_x, top - lift);
}

/* Here the extent's rows are the columns. Single-precision factors that fell short become a finding. */
TASK_FUNCTION void merge_columns(const task *t, int64_t member)
{
    solution_quality *kept = (solution_quality *)column_of(&t->refine.qualities, 0, member).data, all = *kept;
    double rcond = rcond_of(condition_of(t, member));
    for (int64_t col = thread_rank(); col < t->refine.b.cols; col += thread_count()) {
        const column_state *s = state_of(t, col, member);
        include_column(&all, &s->refinement, t->type, rcond, s->unscaling);
    }
    all.backward = block_max(all.backward);
    all.normwise = block_max(all.normwise);
    all.forward = block_max(all.forward);
    all.steps = (int32_t)block_max(all.steps);
    all.stalled = (int32_t)block_max(all.stalled);
    if (!is_first_thread())
        return;
    const column_state *last = state_of(t, t->extent.rows - 1, member);
    if (is_probe(t, t->extent.rows - 1) && last->counts)
        include_probe(&all, &last->refinement, t->type);
    *kept = all;
    if (is_mixed(t) && !(worse(all.normwise, all.probe) <= MIXED_BACKWARD_ROUNDOFFS * unit_roundoff(t->type)))
        *finding_of(t, member) = FOUND_BAD_RESULT;
}

#endif
