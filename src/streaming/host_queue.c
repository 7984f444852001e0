#include "streaming/host_queue.h"

#include "algorithms/lu/lu.h"
#include "algorithms/product.h"
#include "algorithms/progress.h"
#include "algorithms/qr/qr.h"
#include "algorithms/triangular.h"
#include "backend/listener.h"
#include "streaming/row_chunks.h"
#include "streaming/slab_cholesky.h"
#include "streaming/slab_lu.h"
#include "streaming/slabs.h"
#include "streaming/tiles.h"

static host_queue *own(queue *q)
{
    return (host_queue *)q;
}

static const backend *cpu_table(queue *q)
{
    return own(q)->transfers->cpu->backend;
}

/* The listener belongs to the GPU's queue, so this is also where the steps on the host report to it. */
static void adopt_gpu_status(queue *q)
{
    poll_listener(own(q)->transfers->gpu);
    if (queue_ok(q))
        q->status = own(q)->transfers->gpu->status;
}

size_t min_host_queue_budget(int type, int64_t rows, settings s)
{
    /* The budget must also hold the tiles of a residual, which is a product in double precision. */
    view widest = shaped(is_complex(type) ? CROUT_C128 : CROUT_F64, rows, rows, 1, false);
    return (size_t)larger((int64_t)min_slab_budget(type, rows, s),
                          (int64_t)plan_tiles(widest, rows, true, s, &H100_SPEEDS, 0).bytes);
}

static void multiply_somewhere(queue *q, view c, scalar alpha, view a, view b, scalar beta)
{
    transfer_pipeline *transfers = own(q)->transfers;
    if (smaller(smaller(c.rows, c.cols), a.cols) < own(q)->min_side) {
        cpu_table(q)->gemm->multiply(q, c, alpha, a, b, beta);
        advance(transfers->gpu, operation_count(c, c.rows, c.cols, a.cols));
    } else {
        multiply_by_tiles(transfers,
                          plan_tiles(c, a.cols, !scalar_equals(beta, 0), transfers->gpu->settings,
                                     &transfers->gpu->speeds, transfers->budget),
                          c, alpha, a, b, beta);
    }
    adopt_gpu_status(q);
}

/* Halving leaves the CPU only the small triangles along the diagonal. */
static void multiply_lower_somewhere(queue *q, view c, scalar alpha, view a, view b, scalar beta)
{
    if (c.cols < 2 * own(q)->min_side || a.cols < own(q)->min_side)
        cpu_table(q)->gemm->multiply_lower(q, c, alpha, a, b, beta);
    else
        multiply_lower_by_halves(q, c, alpha, a, b, beta);
    adopt_gpu_status(q);
}

static bool substitute_somewhere(queue *q, view lower, bool unit, view b)
{
    if (smaller(b.rows, b.cols) < own(q)->min_side)
        return cpu_table(q)->trsm->fast_substitute(q, lower, unit, b);
    for (int64_t m = 0; m < b.count && queue_ok(q); m++) {
        substitute_by_slabs(own(q)->transfers, members(lower, m, 1), unit, members(b, m, 1));
        adopt_gpu_status(q);
    }
    return true;
}

/* `findings` may be empty. */
static void factor_members(queue *q, view a, view packed, view pivots, view findings, bool for_determinant)
{
    factor_use use = for_determinant ? FOR_DETERMINANT : FOR_ANY_USE;
    for (int64_t m = 0; m < a.count && queue_ok(q); m++) {
        int32_t found =
            factor_by_slabs(own(q)->transfers, members(a, m, 1), members(packed, m, 1), members(pivots, m, 1), use);
        adopt_gpu_status(q);
        fill(q, members(findings, m, 1), found);
    }
}

static bool factor_in_place_by_slabs(queue *q, view a, view pivots)
{
    factor_members(q, a, a, pivots, nothing(), false);
    return true;
}

/* Like factor_members, the next two fast paths spare the host two passes over the matrix: copying A, and inspecting the
 * factors. */

static bool lu_from_source(queue *q, view a, view packed, view pivots, verdict_sink sink)
{
    view findings = scratch_findings(q, a.count);
    factor_members(q, a, packed, pivots, findings, false);
    conclude(q, findings, nothing(), sink);
    return true;
}

/* B is eliminated as further columns of A, so the host never reads L. */
static bool solve_from_source(queue *q, view a, view b, view x, verdict_sink sink)
{
    if (q->settings.check || x.count > 1)
        return false;
    view both = scratch_view(q, padded(shaped(a.type, a.rows, a.cols + b.cols, 1, runs_along_rows(a))));
    view y = col_range(both, a.cols, both.cols), findings = scratch_findings(q, 1);
    copy(q, y, b);
    factor_members(q, a, both, scratch_integers(q, a.rows, 1, 1), findings, true);
    copy(q, x, y);
    substitute(q, CROUT_UPPER, col_range(both, 0, a.cols), x);
    judge_result(q, findings, x, sink);
    return true;
}

static cholesky_tuning in_one_panel(queue *q, view a)
{
    (void)q;
    return (cholesky_tuning){a.cols, a.cols, a.cols, false};
}

static void factor_definite_members(queue *q, view l, view a)
{
    for (int64_t m = 0; m < a.count && queue_ok(q); m++) {
        factor_definite_by_slabs(own(q)->transfers, members(l, m, 1), members(a, m, 1));
        adopt_gpu_status(q);
    }
    copy_lower(q, l, l, UPPER_ZEROS);
}

/* The CPU's fused kernels are declined, since under a tiny limit they would take a streamed matrix from the GPU. */

static bool decline_trsm(queue *q, view lower, bool unit, scalar alpha, view b, view x, verdict_sink sink)
{
    (void)q, (void)lower, (void)unit, (void)alpha, (void)b, (void)x, (void)sink;
    return false;
}

static bool decline_factored(queue *q, const triangle_pair *factors, view b, view x, verdict_sink sink)
{
    (void)q, (void)factors, (void)b, (void)x, (void)sink;
    return false;
}

static bool decline_solve(queue *q, view a, view b, view x, verdict_sink sink)
{
    (void)q, (void)a, (void)b, (void)x, (void)sink;
    return false;
}

static bool decline_inverse_or_factor(queue *q, view a, view x, verdict_sink sink)
{
    (void)q, (void)a, (void)x, (void)sink;
    return false;
}

static bool decline_determinant(queue *q, view a, determinant_sink determinants, verdict_sink sink)
{
    (void)q, (void)a, (void)determinants, (void)sink;
    return false;
}

static bool decline_qr(queue *q, view a, view packed, view tau, verdict_sink sink)
{
    (void)q, (void)a, (void)packed, (void)tau, (void)sink;
    return false;
}

static const cholesky_primitives STREAMED_CHOLESKY = {
    .tune = in_one_panel,
    .factor_panel = factor_definite_members,
    .fast_cholesky = decline_inverse_or_factor,
    .fused = {decline_solve, decline_inverse_or_factor, decline_determinant},
};

/* QR's panels stay on the CPU, and its blocks are deep enough for their products to stream. */
static qr_tuning in_deep_blocks(queue *q, view a)
{
    (void)a;
    return (qr_tuning){.outer_block = larger(2 * own(q)->min_side, 1)};
}

static void reflect_panel_on_host(queue *q, view panel, view tau, block_reflector h)
{
    cpu_table(q)->qr->factor_panel(q, panel, tau, h);
    advance(own(q)->transfers->gpu, qr_operation_count(panel));
    adopt_gpu_status(q);
}

/* A tall matrix is one leaf, which passes through the GPU. */
static int64_t streamed_leaf_rows(queue *q, view a, view b)
{
    return chunk_rows(own(q)->transfers, a.type, a.cols + b.cols) > 0 ? a.rows : 0;
}

static void triangulate_members(queue *q, view stack, view a, view b)
{
    for (int64_t m = 0; m < a.count && queue_ok(q); m++) {
        triangulate_by_chunks(own(q)->transfers, members(stack, m, 1), members(a, m, 1), members(b, m, 1));
        adopt_gpu_status(q);
    }
}

/* The factors keep A's layout, by rows or by columns, so that the host never has to transpose. */
static lu_tuning keep_direction(queue *q, view a)
{
    lu_tuning tuning = cpu_table(q)->lu->tune(q, a);
    tuning.by_rows = runs_along_rows(a);
    return tuning;
}

/* The GPU's queue counts the operations, so the CPU's steps only give its listener a turn. */
static int poll_gpu_listener(const char *doing, double fraction, void *gpu)
{
    (void)doing, (void)fraction;
    poll_listener(gpu);
    return !queue_ok(gpu);
}

void open_host_queue(host_queue *h, transfer_pipeline *transfers, int64_t min_side)
{
    const backend *cpu = transfers->cpu->backend;
    *h = (host_queue){*transfers->cpu, *cpu, *cpu->gemm, *cpu->trsm, *cpu->lu, *cpu->qr, transfers, min_side};
    h->gemm.multiply = multiply_somewhere;
    h->gemm.multiply_lower = multiply_lower_somewhere;
    h->trsm.fast_substitute = substitute_somewhere;
    h->trsm.fast_trsm = decline_trsm;
    h->trsm.fast_solve_factored = decline_factored;
    h->lu.tune = keep_direction;
    h->lu.fast_factor = factor_in_place_by_slabs;
    h->lu.factor_and_inspect = factor_members;
    h->lu.fast_lu = lu_from_source;
    h->lu.fused = (fused_operations){solve_from_source, decline_inverse_or_factor, decline_determinant};
    h->qr.tune = in_deep_blocks;
    h->qr.factor_panel = reflect_panel_on_host;
    h->qr.fast_qr = decline_qr;
    h->qr.leaf_rows = streamed_leaf_rows;
    h->qr.reduce_leaves = triangulate_members;
    h->table.qr = &h->qr;
    h->table.gemm = &h->gemm;
    h->table.trsm = &h->trsm;
    h->table.lu = &h->lu;
    h->table.cholesky = &STREAMED_CHOLESKY;
    h->base.backend = &h->table;
    /* Shrunk blocks would turn the fast paths above off, so only the GPU's queue has them. */
    h->base.settings = transfers->gpu->settings;
    h->base.settings.shrunk_block = 0;
    h->base.progress = (progress){.callback = transfers->gpu->progress.callback ? poll_gpu_listener : NULL,
                                  .user_data = transfers->gpu,
                                  .total = 1};
}

void close_host_queue(host_queue *h)
{
    h->transfers->cpu->scratch = h->base.scratch;
    if (queue_ok(h->transfers->gpu))
        h->transfers->gpu->status = h->base.status;
}
