#include "checking/refinement.h"

#include "checking/residual.h"
#include "checking/workspace.h"

#include <stddef.h>

enum { FLAGS_A_ROUND = 3 };
/* A GPU solves for this many columns and the probe in the time of one. */
enum { MAX_COLUMNS_BESIDE_PROBE = 3 };

/* The scaled matrix as `flags` turn it. */
typedef struct scaled_system {
    view a;
    factored f;
    scale_exponents scales;
    unsigned flags;
} scaled_system;

static bool is_mixed(scaled_system s)
{
    return s.f.packed.type != s.a.type;
}

/* Finds the residuals that TASK_CORRECT has asked for. Its second flag is the next of the task's. */
static void find_residuals(queue *q, scaled_system s, task *t, residual_views v, view panel)
{
    const int32_t *has_sizes = t->settled++, *skip = q->skip;
    if (is_empty(panel)) {
        residual_by_passes(q, s.a, s.scales, v);
        return;
    }
    residual_by_products(q, s.a, s.scales, v, panel);
    if (t->round == 0 || is_needed(q, has_sizes))
        sizes_by_products(q, s.a, s.scales, v, t->refine.sized, panel);
    q->skip = skip;
}

static void iterate(queue *q, scaled_system s, task *t, view panel, bool refined)
{
    const refine_task *r = &t->refine;
    residual_views v = {r->scaled_b, r->solution, r->residual, r->size,
                        record_field(r->states, offsetof(column_state, going))};
    int last_round = is_mixed(s)                      ? MAX_MIXED_CORRECTIONS
                     : r->probe == PROBE_FOR_ESTIMATE ? 0
                                                      : max_corrections(t->type);
    for (bool going = true; going; t->round++) {
        q->wanted = v.wanted;
        s.f.method->substitute(q, s.f, s.flags, r->step);
        q->wanted = nothing();
        run_task(q, t, TASK_CORRECT);
        if (!queue_ok(q) || !refined)
            return;
        const int32_t *is_finished = t->settled++;
        if (t->round > 0 && !r->is_reported && !is_mixed(s) && !is_needed(q, is_finished))
            return;
        find_residuals(q, s, t, v, panel);
        going = run_deciding_task(q, t, TASK_REVIEW) && t->round < last_round;
    }
}

/* Solves for t.refine.b, which may have no columns, and if asked for the probe as one more. */
static void solve_columns(queue *q, scaled_system s, task t, int64_t panel_height, bool refined, bool with_probe)
{
    int mark = scratch_mark(q);
    int64_t cols = t.refine.b.cols;
    t.extent = shaped(t.type, s.a.rows, cols + with_probe, s.a.count, false);
    view panel = take_workspace(q, &t, s.a, panel_height, s.f.packed.type);
    t.settled = scratch_flags(q, FLAGS_A_ROUND * (MAX_MIXED_CORRECTIONS + 2));

    run_task(q, &t, TASK_START_COLUMN);
    if (cols > 0 || run_deciding_task(q, &t, TASK_SEE_PROBE_NEEDED)) {
        t.refine.row_sums = refined && !is_empty(panel) ? scaled_row_sums(q, s.a, s.scales) : nothing();
        iterate(q, s, &t, panel, refined);
    }
    q->skip = NULL;
    t.extent.cols = cols;
    run_task(q, &t, TASK_FINISH_COLUMN);
    t.extent = each_member(cols + with_probe, s.a.count);
    if (refined)
        run_task(q, &t, TASK_MERGE_COLUMNS);
    scratch_release(q, mark);
}

static void solve_probe(queue *q, scaled_system s, task t)
{
    solve_columns(q, s, t, choose_chunk(q, s.a, 1, s.f.packed.type).height, true, true);
}

static scaled_system system_of(scaled_factors s, unsigned flags)
{
    view a = flags & CROUT_CONJUGATE ? conjugated(s.a) : s.a;
    if (flags & CROUT_TRANSPOSE)
        return (scaled_system){transposed(a), s.f, exchanged(s.scaling.scales), flags};
    return (scaled_system){a, s.f, s.scaling.scales, flags};
}

static task refining(scaled_factors s, scaled_system system, solution_records records, probe_use probe)
{
    task t = task_on_members(s, records.findings);
    t.refine = (refine_task){.b_scales = system.scales.rows,
                             .x_scales = system.scales.cols,
                             .qualities = records.qualities,
                             .probe = probe,
                             .is_reported = records.is_reported};
    *(system.flags & CROUT_TRANSPOSE ? &t.refine.order_after : &t.refine.order_before) = s.f.order;
    return t;
}

solution_records scratch_solution_records(queue *q, int64_t count)
{
    view qualities = scratch_records(q, sizeof(solution_quality), 1, count);
    fill(q, qualities, 0);
    return (solution_records){scratch_integers(q, 1, 1, count), qualities, true};
}

void solve_scaled(queue *q, scaled_factors s, unsigned flags, view b, view x, solution_records records, bool refined)
{
    s = broadcast_scaled_factors(s, x.count);
    scaled_system system = system_of(s, flags);
    task t = refining(s, system, records, PROBE_FOR_SOLUTION);
    copy(q, records.findings, s.f.findings);

    /* Where the probe goes can't depend on whether it is needed, or a member's bits would depend on the others. */
    bool probes = q->settings.check, on_gpu = q->device != CROUT_CPU || q->settings.shrunk_block;
    bool rides_along = probes && on_gpu && x.cols > 0 && x.cols <= MAX_COLUMNS_BESIDE_PROBE;
    if (probes && !rides_along)
        solve_probe(q, system, t);

    chunk_shape chunk = choose_chunk(q, system.a, x.cols, s.f.packed.type);
    for (int64_t first = 0; first < x.cols && queue_ok(q); first += chunk.width) {
        t.refine.b = col_range(b, first, smaller(first + chunk.width, x.cols));
        t.refine.x = col_range(x, first, smaller(first + chunk.width, x.cols));
        solve_columns(q, system, t, chunk.height, refined, rides_along && first == 0);
    }
}

view probe_growth(queue *q, scaled_factors s, bool refined)
{
    solution_records records = {s.f.findings, scratch_solution_records(q, s.a.count).qualities, true};
    scaled_system system = system_of(s, 0);
    solve_probe(q, system, refining(s, system, records, refined ? PROBE_FOR_FACTORS : PROBE_FOR_ESTIMATE));
    return records.qualities;
}
