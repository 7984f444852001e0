/* The steps between the solves and residuals of iterative refinement. The first solution is a correction to zero. */
#ifndef CROUT_CHECKING_DEVICE_REFINE_H
#define CROUT_CHECKING_DEVICE_REFINE_H

#include "checking/device/block.h"

enum { MAX_MIXED_CORRECTIONS = 30, MIXED_ROUNDOFFS_ALLOWED = 16 };

TEAM_FUNCTION bool is_mixed(const task *t)
{
    return t->refine.step.type != t->type;
}

TEAM_FUNCTION column_state *state_of(const task *t, int64_t col, int64_t member)
{
    return (column_state *)column_of(&t->refine.states, col, member).data;
}

/* A right-hand side with no pattern, for which a singular system has no solution. */
TEAM_FUNCTION void fill_probe(const task *t, int64_t member)
{
    for (int64_t i = team_rank(); i < t->extent.rows; i += team_size()) {
        uint64_t bits = (uint64_t)(i + 1) * 0x9E3779B97F4A7C15ULL;
        bits = (bits ^ bits >> 31) * 0xBF58476D1CE4E5B9ULL;
        put(column_of(&t->refine.b, 0, member), i, real_scalar((double)(bits >> 40) * 0x1p-23 - 1));
    }
}

/* Readies `from`, whose largest entry is given, for the triangular solves. Returns the shift that it got. */
TEAM_FUNCTION int prepare_step(const task *t, column from, double largest, int64_t col, int64_t member)
{
    column step = column_of(&t->refine.step, col, member), order = column_of(&t->refine.order_before, 0, member);
    int exponent = exponent_of(largest);
    int shift = is_mixed(t) ? line_shift(exponent) : right_side_shift(t->type, exponent);
    for (int64_t i = team_rank(); i < t->extent.rows; i += team_size())
        put(step, i, shifted_scalar(get(from, integer_or(order, i, i)), shift));
    return shift;
}

TEAM_FUNCTION void start_column(const task *t, int64_t col, int64_t member)
{
    column b = column_of(&t->refine.b, col, member), shifts = column_of(&t->refine.b_shifts, 0, member);
    column side = column_of(&t->refine.sides, col, member), x = column_of(&t->refine.solution, col, member);
    double exponent = NO_EXPONENT, largest = 0;
    for (int64_t i = team_rank(); i < t->extent.rows; i += team_size()) {
        double size = larger_part(get(b, i));
        exponent = size == 0 ? exponent : worse(exponent, exponent_of(size) + shift_at(shifts, i));
    }
    int lift = right_side_shift(t->type, (int)team_worst(exponent));
    for (int64_t i = team_rank(); i < t->extent.rows; i += team_size()) {
        scalar entry = shifted_scalar(get(b, i), shift_at(shifts, i) + lift);
        largest = worse(largest, larger_part(entry));
        put(side, i, entry);
        put(x, i, real_scalar(0));
    }
    column_state fresh = {start_refinement(), lift, prepare_step(t, side, team_worst(largest), col, member), 1};
    if (leads_team())
        *state_of(t, col, member) = fresh;
}

/* The residual is to be that of the X that the caller gets. Without `volatile`, GCC 12 drops a pair of roundings. */
TEAM_FUNCTION scalar rounded_to_single(scalar x)
{
    volatile float re = (float)x.re;
    scalar rounded = {re, (float)x.im};
    return rounded;
}

TEAM_FUNCTION void correct(const task *t, int64_t col, int64_t member)
{
    column_state *s = state_of(t, col, member);
    if (!s->going)
        return;
    column step = column_of(&t->refine.step, col, member), order = column_of(&t->refine.order_after, 0, member);
    column x = column_of(&t->refine.solution, col, member);
    double largest_of_d = 0, largest_of_x = 0;
    int shift = -s->step_shift;
    for (int64_t i = team_rank(); i < t->extent.rows; i += team_size()) {
        int64_t row = integer_or(order, i, i);
        scalar d = shifted_scalar(get(step, i), shift), old = get(x, row), sum = {old.re + d.re, old.im + d.im};
        largest_of_d = worse(largest_of_d, size_of_parts(d));
        largest_of_x = worse(largest_of_x, size_of_parts(old));
        put(x, row, is_single(t->type) ? rounded_to_single(sum) : sum);
    }
    largest_of_d = team_worst(largest_of_d);
    largest_of_x = team_worst(largest_of_x);
    if (leads_team() && t->round > 0)
        note_correction(&s->refinement, largest_of_d, largest_of_x);
}

/* After a residual. */
TEAM_FUNCTION void review(const task *t, int64_t col, int64_t member)
{
    column_state s = *state_of(t, col, member);
    if (!s.going)
        return;
    column r = column_of(&t->refine.residual, col, member), w = column_of(&t->refine.size, col, member);
    double backward = 0, largest_of_r = 0, largest_of_w = 0;
    for (int64_t i = team_rank(); i < t->extent.rows; i += team_size()) {
        double error = size_of_parts(get(r, i)), size = get(w, i).re;
        backward = worse(backward, error_ratio(error, size));
        largest_of_r = worse(largest_of_r, error);
        largest_of_w = worse(largest_of_w, size);
    }
    backward = team_worst(backward);
    largest_of_r = team_worst(largest_of_r);
    double normwise = error_ratio(largest_of_r, team_worst(largest_of_w));
    int most = is_mixed(t) ? MAX_MIXED_CORRECTIONS : max_corrections(t->type);
    s.going = wants_correction(&s.refinement, t->type, most, backward, normwise);
    if (s.going)
        s.step_shift = prepare_step(t, r, largest_of_r, col, member);
    if (!leads_team())
        return;
    *state_of(t, col, member) = s;
    if (s.going)
        team_clear(t->settled);
}

TEAM_FUNCTION void finish_column(const task *t, int64_t col, int64_t member)
{
    column x = column_of(&t->refine.x, col, member), solution = column_of(&t->refine.solution, col, member);
    column shifts = column_of(&t->refine.x_shifts, 0, member);
    int lift = state_of(t, col, member)->lift;
    for (int64_t i = team_rank(); i < t->extent.rows; i += team_size())
        put(x, i, shifted_scalar(get(solution, i), shift_at(shifts, i) - lift));
}

/* Here the extent's rows are the columns. Single-precision factors that fell short become a finding. */
TEAM_FUNCTION void merge_columns(const task *t, int64_t member)
{
    solution_quality *kept = (solution_quality *)column_of(&t->refine.qualities, 0, member).data, all = *kept;
    double rcond = rcond_of(assessment_of(t, member));
    for (int64_t col = team_rank(); col < t->extent.rows; col += team_size())
        include_column(&all, &state_of(t, col, member)->refinement, t->type, rcond);
    all.backward = team_worst(all.backward);
    all.normwise = team_worst(all.normwise);
    all.forward = team_worst(all.forward);
    all.steps = (int32_t)team_worst(all.steps);
    all.stalled = (int32_t)team_worst(all.stalled);
    if (!leads_team())
        return;
    *kept = all;
    if (is_mixed(t) && !(all.normwise <= MIXED_ROUNDOFFS_ALLOWED * unit_roundoff(t->type)))
        *finding_of(t, member) = FOUND_BAD_RESULT;
}

#endif
