#include "checking/refinement.h"

#include "checking/residual.h"
#include "checking/square.h"

#include <stddef.h>

enum { MIN_COLUMNS_AT_ONCE = 256, MIN_ENTRIES_AT_ONCE = 1 << 18 };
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

/* How many columns a mixed solve takes at once. It has only a quarter of A's size to spare, but a few pages never
 * matter. */
static int64_t thrifty_width(int64_t n)
{
    return larger(n / 64, 4096 / n);
}

/* How many columns other solves take at once. Each needs up to six doubles a row. */
static int64_t usual_width(int64_t n)
{
    return larger(larger(n / 16, MIN_COLUMNS_AT_ONCE), MIN_ENTRIES_AT_ONCE / n);
}

int64_t refinement_bytes(view x, settings s)
{
    int64_t n = larger(x.rows, 1), columns = smaller(x.cols, usual_width(n)) + 1;
    int64_t wide = entry_bytes(double_type(x.type));
    return columns * (n * (4 * wide + 2 * (int64_t)sizeof(double)) + 128 + (int64_t)sizeof(column_state)) +
           residual_bytes(shaped(x.type, n, columns, 1, false), s);
}

static void take_workspace(queue *q, task *t, int factor_type)
{
    refine_task *r = &t->refine;
    view wide = shaped(double_type(t->type), t->extent.rows, t->extent.cols, t->extent.count, false), other = wide;
    r->scaled_b = scratch_view(q, wide);
    r->solution = scratch_view(q, wide);
    r->residual = scratch_view(q, wide);
    other.type = CROUT_F64;
    r->size = scratch_view(q, other);
    other.type = factor_type;
    r->step = scratch_view(q, padded(other));
    r->states = scratch_records(q, sizeof(column_state), wide.cols, wide.count);
}

static void iterate(queue *q, scaled_system s, task *t, bool refined)
{
    const refine_task *r = &t->refine;
    residual_views v = {r->scaled_b, r->solution, r->residual, r->size,
                        record_field(r->states, offsetof(column_state, going))};
    int last_round = is_mixed(s)                      ? MAX_MIXED_CORRECTIONS
                     : r->probe == PROBE_FOR_ESTIMATE ? 0
                                                      : max_corrections(t->type);
    for (bool going = true; going; t->round++) {
        s.f.method->substitute(q, s.f, s.flags, r->step);
        run_task(q, t, TASK_CORRECT);
        if (refined)
            find_residual(q, s.a, s.scales, v, is_mixed(s) ? thrifty_width(s.a.rows) : s.a.rows);
        going = refined && run_deciding_task(q, t, TASK_REVIEW) && t->round < last_round;
    }
}

/* Solves for t.refine.b, which may have no columns, and if asked for the probe as one more. */
static void solve_columns(queue *q, scaled_system s, task t, bool refined, bool with_probe)
{
    int mark = scratch_mark(q);
    int64_t cols = t.refine.b.cols;
    t.extent = shaped(t.type, s.a.rows, cols + with_probe, s.a.count, false);
    take_workspace(q, &t, s.f.packed.type);
    t.settled = scratch_flags(q, MAX_MIXED_CORRECTIONS + 2);

    run_task(q, &t, TASK_START_COLUMN);
    if (cols > 0 || run_deciding_task(q, &t, TASK_SEE_PROBE_NEEDED))
        iterate(q, s, &t, refined);
    q->skip = NULL;
    t.extent.cols = cols;
    run_task(q, &t, TASK_FINISH_COLUMN);
    t.extent = each_member(cols + with_probe, s.a.count);
    if (refined)
        run_task(q, &t, TASK_MERGE_COLUMNS);
    scratch_release(q, mark);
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
    t.refine = (refine_task){
        .b_scales = system.scales.rows, .x_scales = system.scales.cols, .qualities = records.qualities, .probe = probe};
    *(system.flags & CROUT_TRANSPOSE ? &t.refine.order_after : &t.refine.order_before) = s.f.order;
    return t;
}

solution_records scratch_solution_records(queue *q, int64_t count)
{
    view qualities = scratch_records(q, sizeof(solution_quality), 1, count);
    fill(q, qualities, 0);
    return (solution_records){scratch_integers(q, 1, 1, count), qualities};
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
        solve_columns(q, system, t, true, true);

    int64_t step = block_size(q, is_mixed(system) ? thrifty_width(x.rows) : usual_width(x.rows));
    for (int64_t first = 0; first < x.cols && queue_ok(q); first += step) {
        t.refine.b = col_range(b, first, smaller(first + step, x.cols));
        t.refine.x = col_range(x, first, smaller(first + step, x.cols));
        solve_columns(q, system, t, refined, rides_along && first == 0);
    }
}

view probe_growth(queue *q, scaled_factors s, bool refined)
{
    solution_records records = {s.f.findings, scratch_solution_records(q, s.a.count).qualities};
    scaled_system system = system_of(s, 0);
    solve_columns(q, system, refining(s, system, records, refined ? PROBE_FOR_FACTORS : PROBE_FOR_ESTIMATE), true,
                  true);
    return records.qualities;
}
