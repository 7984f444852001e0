#include "checking/refinement.h"

#include "algorithms/product.h"
#include "checking/square.h"

/* More than any iteration's rounds, each of which has a flag. */
enum { MAX_ROUNDS = 32 };
enum { PANEL_COLUMNS = 256, MIN_COLUMNS_AT_ONCE = 256, MIN_ENTRIES_AT_ONCE = 1 << 18 };

/* The scaled matrix as `flags` turn it. */
typedef struct scaled_system {
    view a;
    factored f;
    scale_exponents scales;
    unsigned flags;
} scaled_system;

static int double_type(int type)
{
    return is_complex(type) ? CROUT_C128 : CROUT_F64;
}

/* A mixed solve has only a quarter of A's size to spare, but a few pages never matter. */
static int64_t thrifty_width(int64_t n)
{
    return larger(n / 64, 4096 / n);
}

/* A column takes up to six doubles a row. */
static int64_t usual_width(int64_t n)
{
    return larger(larger(n / 16, MIN_COLUMNS_AT_ONCE), MIN_ENTRIES_AT_ONCE / n);
}

int64_t refinement_bytes(view x, settings s)
{
    int64_t n = larger(x.rows, 1), columns = smaller(x.cols, usual_width(n)), wide = entry_bytes(double_type(x.type));
    int64_t bytes = columns * (n * (4 * wide + 2 * (int64_t)sizeof(double)) + 128 + (int64_t)sizeof(column_state));
    if (columns > (s.shrunk_block ? 1 : MAX_RESIDUAL_COLUMNS))
        bytes += padded(shaped(CROUT_F64, n, n, 1, false)).col_stride *
                 padded(shaped(CROUT_F64, smaller(PANEL_COLUMNS, n), n, 1, false)).col_stride *
                 (wide + (int64_t)sizeof(double));
    return bytes;
}

static int64_t columns_at_once(const queue *q, scaled_system s)
{
    int64_t n = s.a.rows;
    return block_size(q, s.f.packed.type != s.a.type ? thrifty_width(n) : usual_width(n));
}

static view scales_within(view all, int64_t first, int64_t end)
{
    return is_empty(all) ? all : row_range(all, first, end);
}

/* For many columns, products pay for scaling A a panel at a time. */
static void residual_by_products(queue *q, scaled_system s, residual_views v)
{
    int mark = scratch_mark(q);
    int64_t n = s.a.rows, count = v.x.count;
    int64_t width =
        block_size(q, smaller(smaller(PANEL_COLUMNS, n), s.f.packed.type == s.a.type ? n : thrifty_width(n)));
    view a = distinct_members(s.a);
    view panel = scratch_view(q, padded(shaped(v.x.type, n, width, a.count, runs_along_rows(a))));
    view panel_sizes = scratch_view(q, padded(shaped(CROUT_F64, n, width, a.count, runs_along_rows(a))));
    view x_sizes = scratch_view(q, v.w);

    copy(q, v.r, v.b);
    take_sizes(q, v.w, v.b, unscaled());
    take_sizes(q, x_sizes, v.x, unscaled());
    for (int64_t first = 0; first < n && queue_ok(q); first += width) {
        int64_t end = smaller(first + width, n);
        scale_exponents by = {members(s.scales.rows, 0, a.count),
                              members(scales_within(s.scales.cols, first, end), 0, a.count)};
        view entries = col_range(panel, 0, end - first), sizes = col_range(panel_sizes, 0, end - first);
        rescale(q, entries, col_range(a, first, end), by);
        take_sizes(q, sizes, entries, unscaled());
        subtract_product(q, v.r, broadcast(entries, count), row_range(v.x, first, end));
        multiply(q, v.w, real_scalar(1), broadcast(sizes, count), row_range(x_sizes, first, end), real_scalar(1));
    }
    scratch_release(q, mark);
}

static void find_residual(queue *q, scaled_system s, const refine_task *t)
{
    residual_views v = {t->scaled_b, t->solution, t->residual, t->size};
    if (v.x.cols > (q->settings.shrunk_block ? 1 : MAX_RESIDUAL_COLUMNS))
        residual_by_products(q, s, v);
    else if (queue_ok(q))
        q->backend->checks->residual(q, s.a, s.scales, v);
}

static void take_workspace(queue *q, refine_task *t, int factor_type)
{
    view wide = shaped(double_type(t->b.type), t->b.rows, t->b.cols, t->b.count, false), other = wide;
    t->scaled_b = scratch_view(q, wide);
    t->solution = scratch_view(q, wide);
    t->residual = scratch_view(q, wide);
    other.type = CROUT_F64;
    t->size = scratch_view(q, other);
    other.type = factor_type;
    t->step = scratch_view(q, padded(other));
    t->states = scratch_records(q, sizeof(column_state), wide.cols, wide.count);
}

static void solve_columns(queue *q, scaled_system s, task t, bool refined)
{
    int mark = scratch_mark(q);
    int most = s.f.packed.type == t.type ? max_corrections(t.type) : MAX_ROUNDS;
    take_workspace(q, &t.refine, s.f.packed.type);
    t.extent = t.refine.b;
    t.settled = scratch_flags(q, MAX_ROUNDS);

    run_task(q, &t, TASK_START_COLUMN);
    for (bool going = true; going; t.round++) {
        s.f.method->substitute(q, s.f, s.flags, t.refine.step);
        run_task(q, &t, TASK_CORRECT);
        if (refined)
            find_residual(q, s, &t.refine);
        going = refined && run_deciding_task(q, &t, TASK_REVIEW) && t.round < most;
    }
    q->skip = NULL;
    run_task(q, &t, TASK_FINISH_COLUMN);
    t.extent = each_member(t.extent.cols, t.extent.count);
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

static task refining(scaled_factors s, unsigned flags, solution_records records)
{
    task t = {.type = s.a.type, .conditions = s.scaling.conditions, .findings = records.findings};
    t.refine = (refine_task){.qualities = records.qualities};
    *(flags & CROUT_TRANSPOSE ? &t.refine.order_after : &t.refine.order_before) = s.f.order;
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
    task t = refining(s, flags, records);
    t.refine.b_scales = system.scales.rows;
    t.refine.x_scales = system.scales.cols;
    copy(q, records.findings, s.f.findings);

    int64_t step = columns_at_once(q, system);
    for (int64_t first = 0; first < x.cols && queue_ok(q); first += step) {
        t.refine.b = col_range(b, first, smaller(first + step, x.cols));
        t.refine.x = col_range(x, first, smaller(first + step, x.cols));
        solve_columns(q, system, t, refined);
    }
}

void probe_convergence(queue *q, scaled_factors s)
{
    int mark = scratch_mark(q);
    task t = refining(s, 0, scratch_solution_records(q, s.a.count));
    t.findings = s.f.findings;
    t.extent = t.refine.b = t.refine.x = scratch_view(q, shaped(s.a.type, s.a.rows, 1, s.a.count, false));
    run_task(q, &t, TASK_FILL_PROBE);
    solve_columns(q, system_of(s, 0), t, true);
    scratch_release(q, mark);
}
