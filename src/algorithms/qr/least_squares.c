/* Every member first takes the unpivoted route, which also estimates how near it is to a loss of rank. Only the members
 * that this leaves in doubt are then factored with pivoting. checking/device/rank.h and pivoting.h have the steps. */
#include "algorithms/qr/least_squares.h"

#include "algorithms/check_steps.h"
#include "algorithms/progress.h"
#include "algorithms/qr/qr.h"
#include "algorithms/triangular.h"

#include <stddef.h>

/* A graph can't wait to learn whether pivoting is needed. */
static bool may_pivot(const queue *q)
{
    return q->settings.check && !q->capturing;
}

static rank_rule rule_for(view a, double rcond, bool pivots)
{
    int64_t epsilons = smaller(larger(larger(a.rows, a.cols), MIN_RANK_EPSILONS), MAX_RANK_EPSILONS);
    double cutoff = rcond < 0 ? (double)epsilons * 2 * unit_roundoff(a.type) : rcond;
    return (rank_rule){cutoff, pivots ? CLEAR_RANK_MARGIN * cutoff : cutoff, rcond < 0};
}

static task rank_task_for(queue *q, view a, rank_rule rule, verdict_sink sink)
{
    task t = {.type = a.type, .rank = {.rule = rule, .full_rank = smaller(a.rows, a.cols), .sink = sink}};
    t.conditions = scratch_records(q, sizeof(rank_state), 1, a.count);
    t.findings = record_field(t.conditions, offsetof(rank_state, finding));
    t.rank.scales = scratch_integers(q, a.cols, 1, a.count);
    return t;
}

/* Runs a task with a block for each of so many columns of each member, whose threads share so many rows. */
static void run_on(queue *q, task *t, task_kind kind, int64_t rows, int64_t cols)
{
    t->extent = shaped(CROUT_I32, larger(rows, 1), cols, t->conditions.count, false);
    run_task(q, t, kind);
}

/* Scales R's columns in place, and finds whether its rank is in doubt. */
static void judge_triangle(queue *q, task *t, view r)
{
    int mark = scratch_mark(q);
    t->rank.r = r;
    t->rank.is_triangle = true;
    t->rank.probe = scratch_view(q, shaped(r.type, r.rows, 1, r.count, false));
    fill(q, t->findings, FOUND_NOTHING);
    inspect(q, transposed(r), INSPECT_LOWER, t->findings);
    run_on(q, t, TASK_NORMALISE_COLUMN, r.rows, r.cols);
    run_on(q, t, TASK_START_RANK_PROBE, r.rows, r.rows > 0);
    substitute(q, CROUT_UPPER, r, t->rank.probe);
    run_on(q, t, TASK_TURN_RANK_PROBE, r.rows, r.rows > 0);
    substitute(q, CROUT_LOWER, adjoint(r), t->rank.probe);
    run_on(q, t, TASK_ESTIMATE_RANK, r.rows, 1);
    scratch_release(q, mark);
}

static scale_exponents scales_as_rows(const task *t)
{
    return (scale_exponents){row_range(t->rank.scales, 0, t->rank.full_rank), nothing()};
}

static bool needs_pivoting(queue *q, task *t)
{
    if (!may_pivot(q))
        return false;
    int mark = scratch_mark(q);
    t->settled = scratch_flags(q, 1);
    run_on(q, t, TASK_SEE_RANK_IN_DOUBT, 1, 1);
    bool in_doubt = !flag_is_set(q, t->settled);
    scratch_release(q, mark);
    return in_doubt;
}

/* Solves t->rank.r X = t->rank.c again for the members in doubt. */
static void solve_with_pivoting(queue *q, task *t)
{
    view r = t->rank.r;
    int mark = scratch_mark(q), steps = (int)t->rank.full_rank;
    t->rank.pivots = scratch_records(q, sizeof(pivot_state), r.cols, r.count);
    run_on(q, t, TASK_START_PIVOTING, r.rows, r.cols);
    for (t->round = 0; t->round < steps && queue_ok(q); t->round++) {
        run_on(q, t, TASK_PIVOT, larger(r.rows, r.cols), 1);
        run_on(q, t, TASK_REFLECT_COLUMN, r.rows - t->round, r.cols - t->round - 1 + t->rank.c.cols);
        poll_listener(q);
    }
    run_on(q, t, TASK_UNSCALE_COLUMN, steps, r.cols);
    for (t->round = steps - 1; t->round >= 0 && queue_ok(q); t->round--) {
        run_on(q, t, TASK_CLEAR_ROW_END, r.cols - t->round, 1);
        run_on(q, t, TASK_REFLECT_ROW, r.cols - t->round, t->round);
        poll_listener(q);
    }
    /* Each column takes about so many steps, which is also how the CPU judges whether threads pay. */
    run_on(q, t, TASK_SOLVE_LEAST_NORM, r.cols * (q->device == CROUT_CPU ? steps : 1), t->rank.c.cols);
    run_on(q, t, TASK_END_PIVOTING, 1, 1);
    scratch_release(q, mark);
}

/* The same from the given matrices, where no R of A's own is at hand. */
static void solve_afresh_with_pivoting(queue *q, task *t, view a, view b)
{
    int mark = scratch_mark(q);
    t->rank.r = scratch_view(q, padded(shaped(a.type, a.rows, a.cols, a.count, false)));
    t->rank.c = scratch_view(q, shaped(b.type, b.rows, b.cols, b.count, false));
    t->rank.is_triangle = false;
    copy(q, t->rank.r, a);
    copy(q, t->rank.c, b);
    run_on(q, t, TASK_NORMALISE_COLUMN, a.rows, a.cols);
    solve_with_pivoting(q, t);
    scratch_release(q, mark);
}

/* Takes R and Q^H B, and uses both up. */
static void solve_triangulated(queue *q, task *t, view r, view c)
{
    view x = t->rank.x;
    t->rank.c = c;
    judge_triangle(q, t, r);
    run_on(q, t, TASK_MEASURE_RESIDUAL, c.rows, t->rank.norms.cols);
    copy(q, x, row_range(c, 0, r.rows));
    substitute(q, CROUT_UPPER, r, x);
    rescale(q, x, x, scales_as_rows(t));
    if (needs_pivoting(q, t))
        solve_with_pivoting(q, t);
}

/* X = Q [Y; 0], where Y is the top of X. */
static void expand(queue *q, unsigned flags, view packed, view tau, view x)
{
    fill(q, row_range(x, tau.rows, x.rows), 0);
    apply_q(q, flags, packed, tau, x, x);
}

/* With A^H = Q R, the solution of least norm is Q [Y; 0], where R^H Y = B. Scaling A's columns would change that R, so
 * the estimate is for A as it is, which can only leave more doubt. */
static void solve_wide(queue *q, task *t, view a, view b)
{
    int mark = scratch_mark(q);
    view packed = scratch_view(q, qr_shape(q, transposed(a))), tau = scratch_view(q, tau_shape(a));
    view r = row_range(packed, 0, a.rows), y = row_range(t->rank.x, 0, a.rows);
    task unscaled_rule = *t;
    unscaled_rule.rank.rule.scales_columns = false;
    factor_qr(q, packed, tau, adjoint(a));
    judge_triangle(q, &unscaled_rule, r);
    rescale(q, y, b, scales_as_rows(t));
    substitute(q, CROUT_LOWER, adjoint(r), y);
    expand(q, 0, packed, tau, t->rank.x);
    fill(q, t->rank.norms, 0);
    scratch_release(q, mark);
    if (needs_pivoting(q, t))
        solve_afresh_with_pivoting(q, t, a, b);
}

static void spoil_bad_members(queue *q, const task *t, view x)
{
    inspect(q, x, INSPECT_RESULT, t->findings);
    conclude(q, t->findings, x, (verdict_sink){0});
}

static bool solve_by_fast_path(queue *q, const least_squares *problem, view states, verdict_sink sink)
{
    return may_take_fast_path(q, problem->x) && problem->a.rows >= problem->a.cols &&
           q->backend->qr->fast_least_squares(q, problem, states, sink);
}

void solve_least_squares(queue *q, double rcond, view a, view b, view x, view norms, verdict_sink sink)
{
    enum { MIN_PRODUCT_BYTES = 28 << 20, PRODUCT_SHARE = 20 };
    least_squares problem = {a, b, x, norms, rule_for(a, rcond, may_pivot(q))};
    if (!may_pivot(q) && solve_by_fast_path(q, &problem, nothing(), sink))
        return;
    task t = rank_task_for(q, a, problem.rule, sink);
    if (is_empty(norms))
        problem.norms = scratch_view(q, shaped(real_type(a.type), 1, b.cols, a.count, false));
    t.rank.x = x;
    t.rank.norms = problem.norms;

    q->product_bytes = (size_t)larger(packed_bytes(a) / PRODUCT_SHARE, MIN_PRODUCT_BYTES);
    if (may_pivot(q) && solve_by_fast_path(q, &problem, t.conditions, sink)) {
        if (needs_pivoting(q, &t))
            solve_afresh_with_pivoting(q, &t, a, b);
    } else if (a.rows < a.cols) {
        solve_wide(q, &t, a, b);
    } else {
        view both = triangulate(q, a, b);
        solve_triangulated(q, &t, block(both, 0, 0, a.cols, a.cols), col_range(both, a.cols, both.cols));
    }
    q->product_bytes = 0;
    spoil_bad_members(q, &t, x);
    run_on(q, &t, TASK_JUDGE_RANK, 1, 1);
}

/* For a tall A the identity would be huge, but its pseudo-inverse is R's times the adjoint of the thin Q. Pivoting
 * overwrites what is below R, so it gets a copy. */
void pseudo_invert(queue *q, double rcond, view a, view x, verdict_sink sink)
{
    task t = rank_task_for(q, a, rule_for(a, rcond, may_pivot(q)), sink);
    int64_t k = t.rank.full_rank;
    view identity = scratch_view(q, padded(shaped(a.type, k, k, a.count, false)));
    fill_identity(q, identity);
    t.rank.x = col_range(x, 0, k);
    if (a.rows < a.cols) {
        solve_wide(q, &t, a, identity);
    } else {
        view packed = scratch_view(q, qr_shape(q, a)), tau = scratch_view(q, tau_shape(a));
        factor_qr(q, packed, tau, a);
        solve_triangulated(q, &t, scratch_copy(q, row_range(packed, 0, k)), identity);
        expand(q, CROUT_CONJUGATE, packed, tau, transposed(x));
    }
    spoil_bad_members(q, &t, x);
    run_on(q, &t, TASK_JUDGE_RANK, 1, 1);
}

void judge_tall(queue *q, factored f, verdict_sink sink)
{
    task t = rank_task_for(q, f.packed, rule_for(f.packed, CROUT_DEFAULT_RCOND, false), sink);
    judge_triangle(q, &t, scratch_copy(q, row_range(f.packed, 0, f.packed.cols)));
    copy(q, f.findings, t.findings);
    run_on(q, &t, TASK_JUDGE_RANK, 1, 1);
}

factored factor_tall(queue *q, view a, allocator from, verdict_sink sink)
{
    factored f = allocate_factors(q, &qr_factorization, a, from);
    factor_qr(q, f.packed, f.tau, a);
    judge_tall(q, f, sink);
    return f;
}

void solve_with_tall(queue *q, factored f, unsigned flags, view b, view x, verdict_sink sink)
{
    factored all = broadcast_factors(f, x.count);
    unsigned turn = flags ^ (CROUT_TRANSPOSE | CROUT_CONJUGATE);
    view r = row_range(flags & CROUT_CONJUGATE ? conjugated(all.packed) : all.packed, 0, all.packed.cols);
    if (flags & CROUT_TRANSPOSE) {
        copy(q, row_range(x, 0, r.rows), b);
        substitute(q, CROUT_LOWER, transposed(r), row_range(x, 0, r.rows));
        expand(q, turn, all.packed, all.tau, x);
    } else {
        view c = scratch_view(q, padded(shaped_like(b)));
        apply_q(q, turn, all.packed, all.tau, b, c);
        copy(q, x, row_range(c, 0, r.rows));
        substitute(q, CROUT_UPPER, r, x);
    }
    judge_result(q, f.findings, x, sink);
}
