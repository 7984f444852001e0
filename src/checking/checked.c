#include "checking/checked.h"

#include "checking/condition.h"
#include "checking/refinement.h"
#include "checking/residual.h"
#include "checking/square.h"

#include <stddef.h>

static scaled_factors factor_in_scratch(queue *q, const factorization *method, view a, estimate_use use)
{
    scaled_factors s = allocate_scaled_factors(q, method, whole_matrix(q, method, a), scratch_allocator);
    scale_and_factor(q, s, use);
    return s;
}

/* Sets spoilt results to NaN, and delivers the reports: plain ones, or under checking those of the task. */
static void judge(queue *q, task t, task_kind kind, view x)
{
    inspect(q, x, INSPECT_RESULT, t.findings);
    conclude(q, t.findings, x, q->settings.check ? (verdict_sink){0} : t.judge.sink);
    if (q->settings.check)
        run_task(q, &t, kind);
}

void factor_checked(queue *q, scaled_factors s, verdict_sink sink)
{
    scale_and_factor(q, s, WITH_ESTIMATE);
    task t = judging(s, s.f.findings, sink);
    t.judge.qualities = probe_growth(q, s, true);
    run_task(q, &t, TASK_JUDGE_FACTORS);
}

void solve_with_scaled(queue *q, scaled_factors s, unsigned flags, view b, view x, verdict_sink sink)
{
    solution_records records = scratch_solution_records(q, x.count);
    records.is_reported = sink.reports != NULL;
    solve_scaled(q, s, flags, b, x, records, q->settings.check);
    task t = judging(s, records.findings, sink);
    t.judge.qualities = records.qualities;
    judge(q, t, TASK_JUDGE_SOLUTION, x);
}

void solve_checked(queue *q, const factorization *method, view a, view b, view x, verdict_sink sink)
{
    solve_with_scaled(q, factor_in_scratch(q, method, distinct_members(a), WITH_ESTIMATE), 0, b, x, sink);
}

/* With columns of `vectors` named by their numbers: out = from - M times. */
static void subtract_from_column(queue *q, view vectors, int out, int from, view m, scale_exponents by, int times)
{
    int mark = scratch_mark(q);
    residual_views v = {.b = col_range(vectors, from, from + 1),
                        .x = col_range(vectors, times, times + 1),
                        .r = col_range(vectors, out, out + 1),
                        .w = scratch_view(q, shaped(CROUT_F64, m.rows, 1, m.count, false))};
    residual_by_passes(q, m, by, v);
    scratch_release(q, mark);
}

/* Inverts the scaled matrix, and notes the norm of X and, where the factors have grown, its residual v - X S v.
 * S v comes first, since X may take A's place. */
static void invert_and_measure(queue *q, scaled_factors s, view x, view spare)
{
    task t = task_on_members(s, s.f.findings);
    view vectors = scratch_view(q, shaped(double_type(x.type), x.rows, INVERSE_PROBE_COLUMNS, x.count, false));
    t.growth.vectors = vectors;
    t.extent = each_member(x.rows, x.count);
    t.settled = scratch_flags(q, 1);
    bool probes = run_deciding_task(q, &t, TASK_START_INVERSE_PROBE);
    const int32_t *skip = q->skip;
    if (probes)
        subtract_from_column(q, vectors, FIRST_RESIDUAL, ZEROS, s.a, s.scaling.scales, NEGATED_PROBE);
    q->skip = NULL;

    s.f.method->invert(q, s.f, x, spare);
    note_norm(q, s.scaling.conditions, TASK_NOTE_INVERSE_NORM, x, unscaled());
    if (!probes)
        return;
    q->skip = skip;
    subtract_from_column(q, vectors, SECOND_RESIDUAL, PROBE, x, unscaled(), FIRST_RESIDUAL);
    run_task(q, &t, TASK_NOTE_INVERSE_RESIDUAL);
    q->skip = NULL;
}

static void finish_inverse(queue *q, scaled_factors s, view x, view spare, verdict_sink sink)
{
    if (q->settings.check)
        invert_and_measure(q, s, x, spare);
    else
        s.f.method->invert(q, s.f, x, spare);
    rescale(q, x, x, exchanged(s.scaling.scales));
    judge(q, judging(s, s.f.findings, sink), TASK_JUDGE_CONDITION, x);
}

void invert_checked(queue *q, const factorization *method, view a, view x, verdict_sink sink)
{
    scaled_factors s = factor_in_scratch(q, method, a, WITHOUT_ESTIMATE);
    finish_inverse(q, s, x, s.f.packed, sink);
}

view invert_checked_keeping_grown(queue *q, const factorization *method, view a, view x, verdict_sink sink)
{
    scaled_factors s = factor_in_scratch(q, method, a, WITHOUT_ESTIMATE);
    task t = task_on_members(s, s.f.findings);
    t.settled = scratch_flags(q, 1);
    run_task(q, &t, TASK_SEE_GROWTH);
    view kept = flag_is_set(q, t.settled) ? a : scratch_copy(q, a);
    finish_inverse(q, s, x, s.f.packed, sink);
    return kept;
}

void invert_with_scaled(queue *q, scaled_factors s, view x, verdict_sink sink)
{
    s = broadcast_scaled_factors(s, x.count);
    s.f.findings = scratch_copy(q, s.f.findings);
    s.scaling.conditions = scratch_copy(q, s.scaling.conditions);
    finish_inverse(q, s, x, scratch_view(q, shaped_like(x)), sink);
}

void determinant_of_scaled(queue *q, scaled_factors s, determinant_sink determinants, verdict_sink sink)
{
    view exponents = record_field(s.scaling.conditions, offsetof(condition_state, exponent));
    s.f.method->determinant(q, s.f, exponents, determinants);
    judge(q, judging(s, s.f.findings, sink), TASK_JUDGE_CONDITION, nothing());
}

void determinant_checked(queue *q, const factorization *method, view a, determinant_sink determinants,
                         verdict_sink sink)
{
    determinant_of_scaled(q, factor_in_scratch(q, method, a, WITH_ESTIMATE), determinants, sink);
}

void reciprocal_condition_number(queue *q, const factorization *method, view a, view rcond, verdict_sink sink)
{
    if (is_empty(a)) {
        fill(q, rcond, 1);
        conclude(q, scratch_findings(q, a.count), nothing(), sink);
        return;
    }
    scaled_factors s = allocate_scaled_factors(q, method, distinct_members(a), scratch_allocator);
    s.scaling.scales.cols = nothing();
    equilibrate(q, s.scaling, s.a, a.type, SCALED_EVENLY);
    factor_and_measure(q, s);
    estimate_condition(q, s.f, s.scaling.conditions);

    task t = judging(s, broadcast(s.f.findings, a.count), sink);
    t.judge.qualities = broadcast(probe_growth(q, s, false), a.count);
    t.judge.out = rcond;
    run_task(q, &t, TASK_JUDGE_RCOND);
}
