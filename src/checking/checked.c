#include "checking/checked.h"

#include "checking/refinement.h"

#include <stddef.h>

static scaled_factors scratch_scaled_factors(queue *q, const factorization *method, view a)
{
    scaled_factors s = allocate_scaled_factors(q, method, a, scratch_allocator);
    scale_and_factor(q, s, true);
    return s;
}

/* The plain reports come first, with NaN for spoilt results. The task then delivers fuller ones over them. */
static void judge(queue *q, task t, task_kind kind, view x)
{
    inspect(q, x, INSPECT_RESULT, t.findings);
    conclude(q, t.findings, x, t.judge.sink);
    if (q->settings.check)
        run_task(q, &t, kind);
}

void factor_checked(queue *q, scaled_factors s, verdict_sink sink)
{
    scale_and_factor(q, s, true);
    estimate_condition(q, s);
    task t = judging(s, s.f.findings, sink);
    /* Only refinement can tell whether a single-precision solve is good. */
    t.judge.leaves_verdict = is_single(s.a.type);
    run_task(q, &t, TASK_JUDGE_CONDITION);
}

void solve_with_scaled(queue *q, scaled_factors s, unsigned flags, view b, view x, verdict_sink sink)
{
    solution_records records = scratch_solution_records(q, x.count);
    solve_scaled(q, s, flags, b, x, records, q->settings.check);
    task t = judging(s, records.findings, sink);
    t.judge.qualities = records.qualities;
    judge(q, t, TASK_JUDGE_SOLUTION, x);
}

void solve_checked(queue *q, const factorization *method, view a, view b, view x, verdict_sink sink)
{
    scaled_factors s = scratch_scaled_factors(q, method, distinct_members(a));
    estimate_condition(q, s);
    solve_with_scaled(q, s, 0, b, x, sink);
}

/* With the inverse at hand, its norm needs no estimate. */
static void finish_inverse(queue *q, scaled_factors s, view x, verdict_sink sink)
{
    if (q->settings.check)
        note_norm(q, s.scaling.conditions, TASK_NOTE_INVERSE_NORM, x, unscaled());
    rescale(q, x, x, exchanged(s.scaling.scales));
    judge(q, judging(s, s.f.findings, sink), TASK_JUDGE_CONDITION, x);
}

void invert_checked(queue *q, const factorization *method, view a, view x, verdict_sink sink)
{
    scaled_factors s = scratch_scaled_factors(q, method, a);
    s.f.method->invert(q, s.f, x, s.f.packed);
    finish_inverse(q, s, x, sink);
}

void invert_with_scaled(queue *q, scaled_factors s, view x, verdict_sink sink)
{
    s = broadcast_scaled_factors(s, x.count);
    s.f.method->invert(q, s.f, x, scratch_view(q, shaped_like(x)));
    s.f.findings = scratch_copy(q, s.f.findings);
    s.scaling.conditions = scratch_copy(q, s.scaling.conditions);
    finish_inverse(q, s, x, sink);
}

void determinant_of_scaled(queue *q, scaled_factors s, determinant_sink determinants, verdict_sink sink)
{
    int64_t word = offsetof(condition_state, exponent) / sizeof(int32_t);
    s.f.method->determinant(q, s.f, row_range(s.scaling.conditions, word, word + 1), determinants);
    judge(q, judging(s, s.f.findings, sink), TASK_JUDGE_CONDITION, nothing());
}

void determinant_checked(queue *q, const factorization *method, view a, determinant_sink determinants,
                         verdict_sink sink)
{
    scaled_factors s = scratch_scaled_factors(q, method, a);
    estimate_condition(q, s);
    determinant_of_scaled(q, s, determinants, sink);
}
