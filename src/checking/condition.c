#include "checking/condition.h"

#include "checking/square.h"

/* As in LAPACK's lacn2. One or two are usual. */
enum { MAX_SEARCH_ROUNDS = 4 };

scaled_factors allocate_scaled_factors(queue *q, const factorization *method, view a, allocator from)
{
    scaled_factors s = {.a = a, .f = allocate_factors(q, method, a, from)};
    s.scaling = allocate_scaling(q, a, from);
    return s;
}

scaled_factors broadcast_scaled_factors(scaled_factors s, int64_t count)
{
    return (scaled_factors){broadcast(s.a, count), broadcast_scaling(s.scaling, count), broadcast_factors(s.f, count)};
}

static void factor_scaled(queue *q, scaled_factors s, bool for_condition)
{
    if (for_condition)
        note_norm(q, s.scaling.conditions, TASK_NOTE_NORM, s.a, s.scaling.scales);
    rescale(q, s.f.packed, s.a, s.scaling.scales);
    s.f.method->factor(q, s.f, FOR_ANY_USE);
}

void scale_and_factor(queue *q, scaled_factors s, bool for_condition)
{
    equilibrate(q, s.scaling, s.a, s.f.packed.type);
    factor_scaled(q, s, for_condition);
}

/* The row swaps only reorder the columns of the inverse, so its 1-norm can do without them. */
void estimate_condition(queue *q, scaled_factors s)
{
    int mark = scratch_mark(q);
    view both = scratch_view(q, shaped(s.f.packed.type, s.f.packed.rows, 2, s.f.packed.count, false)),
         v = col_range(both, 0, 1);
    task t = {.extent = v, .conditions = s.scaling.conditions, .findings = s.f.findings, .estimate = {both}};
    t.settled = scratch_flags(q, 2 * MAX_SEARCH_ROUNDS + 1);

    run_task(q, &t, TASK_START_SEARCH);
    s.f.method->substitute(q, s.f, 0, both);
    while (run_deciding_task(q, &t, TASK_TAKE_SIGNS) && t.round < MAX_SEARCH_ROUNDS) {
        s.f.method->substitute(q, s.f, CROUT_TRANSPOSE | CROUT_CONJUGATE, v);
        if (!run_deciding_task(q, &t, TASK_PICK_COLUMN))
            break;
        s.f.method->substitute(q, s.f, 0, v);
        t.round++;
    }
    q->skip = NULL;
    scratch_release(q, mark);
}

task judging(scaled_factors s, view findings, verdict_sink sink)
{
    return (task){.type = s.a.type,
                  .extent = findings,
                  .conditions = broadcast(s.scaling.conditions, findings.count),
                  .findings = findings,
                  .judge = {.sink = sink}};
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
    scale_evenly(q, s.scaling, s.a, a.type);
    factor_scaled(q, s, true);
    estimate_condition(q, s);

    task t = judging(s, broadcast(s.f.findings, a.count), sink);
    t.judge.out = rcond;
    run_task(q, &t, TASK_JUDGE_CONDITION);
}
