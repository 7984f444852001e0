/* The GPU's primitives for Cholesky's factorisation. */
#include "cuda/primitives.h"
#include "cuda/batched/small.h"
#include "cuda/cholesky/launchers.h"
#include "cuda/gemm/plan.h"
#include "cuda/lu/tuning.h"
#include "cuda/runtime/stream.h"

enum { PANEL = 512, MAX_IN_ONE_LAUNCH = 4096, MANY_MEMBERS = 16 };

/* The products' scratch memory grows with their depth, so the blocks follow LU's. The split product keeps only one
 * copy of a real block, which can thus be twice as wide. */
static cholesky_tuning tune(queue *q, view a)
{
    const launch_target *target = cuda_target(q);
    product_method method = large_product_method(target, a.type, q->settings.strict);
    int64_t outer = cuda_tune_lu(q, a).outer_block * (method == METHOD_SPLIT && !is_complex(a.type) ? 2 : 1);
    /* With slow FP64, the tile kernel should have as little of the work as can be. */
    if (method == METHOD_INT8 && !is_single(a.type) && target->rates.fp64_mma < target->rates.fp32 / 4)
        return (cholesky_tuning){larger(outer, PANEL / 2), PANEL / 4, PANEL, false};
    /* On FP64 tensor cores the tile kernel is nearly as fast as a product, so only a deep int8 product beats it. */
    bool is_fast = !is_single(a.type) && prefers_fp64_mma(target, a.type);
    int64_t whole = (is_fast ? 2 : 1) * MAX_IN_ONE_LAUNCH / (is_complex(a.type) ? 2 : 1);
    int64_t panel = is_fast && outer >= 2 * PANEL ? 2 * PANEL : PANEL;
    return (cholesky_tuning){larger(outer, panel), panel, a.cols <= whole ? a.cols : whole / 2, a.count < MANY_MEMBERS};
}

static void factor_panel(queue *q, view l, view a)
{
    if (l.rows == l.cols && cuda_small_cholesky(q, a, l, (verdict_sink){0}))
        return;
    int mark = scratch_mark(q);
    view counters =
        scratch_view(q, shaped(CROUT_I32, (int64_t)(cholesky_counter_bytes(l) / sizeof(int32_t)), 1, 1, false));
    if (queue_ok(q) && !is_empty(counters))
        cuda_elementwise.fill(q, counters, real_scalar(0));
    if (queue_ok(q))
        cuda_check(q, launch_cholesky_tiles(cuda_target(q), l, a, counters.data), "factoring a panel");
    scratch_release(q, mark);
}

const cholesky_primitives cuda_cholesky = {
    .tune = tune,
    .factor_panel = factor_panel,
    .fast_cholesky = cuda_small_cholesky,
    .fused = {cuda_small_definite_solve, cuda_small_definite_invert, cuda_small_definite_determinant},
};
