#include "checking/mixed.h"

#include "checking/condition.h"
#include "checking/refinement.h"

static void try_single_precision(queue *q, scaled_factors s, view b, view x, solution_records records)
{
    int mark = scratch_mark(q);
    view single = shaped_like(s.a);
    s.a = whole_matrix(q, s.f.method, s.a);
    single.type = is_complex(s.a.type) ? CROUT_C64 : CROUT_F32;
    s.f = allocate_factors(q, s.f.method, single, scratch_allocator);
    equilibrate(q, s.scaling, s.a, single.type, s.f.method->scaling);
    factor_scaled(q, s);
    if (q->settings.check) {
        note_norm(q, s.scaling.conditions, TASK_NOTE_NORM, s.a, s.scaling.scales);
        estimate_condition(q, s.f, s.scaling.conditions);
    }
    solve_scaled(q, s, 0, b, x, records, true);
    inspect(q, x, INSPECT_RESULT, records.findings);
    scratch_release(q, mark);
}

/* The whole batch is solved again, so that no member's bits depend on which of the others fell back. Its verdicts are
 * held back, since only some of them count. */
static void try_again(queue *q, const factorization *method, view a, view b, view x, task *t, bool some_are_good,
                      solver *fall_back)
{
    view first = scratch_records(q, sizeof(first_verdict), 1, 1);
    fill(q, first, -1);
    t->judge.reports = scratch_records(q, sizeof(crout_report), 1, x.count);
    task restoring = *t;
    restoring.extent = restoring.judge.out = x;
    restoring.judge.kept = some_are_good ? scratch_copy(q, x) : nothing();

    fall_back(q, method, a, b, x, (verdict_sink){.reports = t->judge.reports.data, .first = first.data});
    if (some_are_good)
        run_task(q, &restoring, TASK_RESTORE);
}

void solve_mixed(queue *q, const factorization *method, view a, view b, view x, verdict_sink sink, solver *fall_back)
{
    bool waited = q->waits;
    q->waits = true;
    b = same_entries(b, x) ? scratch_copy(q, b) : b;
    scaled_factors s = {.a = distinct_members(a), .f.method = method};
    s.scaling = allocate_scaling(q, s.a, scratch_allocator);
    solution_records records = scratch_solution_records(q, x.count);
    task t = judging(s, records.findings, sink);
    t.judge.qualities = records.qualities;
    t.settled = scratch_flags(q, 2);

    try_single_precision(q, s, b, x, records);
    run_task(q, &t, TASK_TALLY);
    if (!flag_is_set(q, t.settled))
        try_again(q, method, a, b, x, &t, !flag_is_set(q, t.settled + 1), fall_back);
    run_task(q, &t, TASK_JUDGE_MIXED);
    q->waits = waited;
}
