/* The back-end table on the GPU: each slot picks a kernel and launches it. */
#include "base/memory.h"
#include "cuda/batched/small.h"
#include "cuda/gemm/multiply.h"
#include "cuda/lu/tuning.h"
#include "cuda/runtime/stream.h"

static void *allocate(queue *q, size_t bytes)
{
    void *memory = NULL;
    cudaError_t error = allocation_allowed() ? cudaMalloc(&memory, bytes) : cudaErrorMemoryAllocation;
    if (error == cudaErrorMemoryAllocation)
        (void)cudaGetLastError();
    else
        cuda_check(q, error, "allocating");
    return error == cudaSuccess ? memory : NULL;
}

static void release(queue *q, void *memory)
{
    cuda_check(q, cudaFree(memory), "freeing memory");
}

static void fill(queue *q, view out, scalar value)
{
    combination sum = {.inputs = 0, .alpha = value};
    cuda_check(q, launch_entrywise(cuda_target(q), out, sum, out, out), "filling a matrix");
}

static void copy(queue *q, view out, view in)
{
    combination sum = {.inputs = 1, .alpha = {1, 0}};
    cuda_check(q, launch_entrywise(cuda_target(q), out, sum, in, in), "copying a matrix");
}

static void add(queue *q, view out, scalar alpha, view a, scalar beta, view b)
{
    combination sum = {scalar_equals(beta, 0) ? 1 : 2, alpha, beta};
    cuda_check(q, launch_entrywise(cuda_target(q), out, sum, a, sum.inputs == 2 ? b : a), "adding");
}

static void transpose(queue *q, view a)
{
    cuda_check(q, launch_transpose(cuda_target(q), a), "transposing");
}

static int64_t leaf_size(queue *q, int type)
{
    return solve_leaf_size(cuda_target(q), type);
}

static void solve_slabs(queue *q, view lower, bool unit, view moves, view left, view right)
{
    cuda_check(q, launch_solve_leaf(cuda_target(q), lower, unit, moves, left, right), "solving with a triangle");
}

static void solve_leaf(queue *q, view lower, bool unit, view b)
{
    view none = col_range(b, 0, 0);
    solve_slabs(q, lower, unit, none, none, b);
}

static void move_and_solve(queue *q, view unit_lower, view moves, view left, view right)
{
    solve_slabs(q, unit_lower, true, moves, left, right);
}

static bool substitute(queue *q, view lower, bool unit, view b)
{
    if (!solve_in_one_launch(cuda_target(q), b))
        return b.count > 1 && cuda_small_substitute(q, lower, unit, b);
    int mark = scratch_mark(q);
    view mailbox = scratch_view(q, shaped(CROUT_I32, (b.rows * b.cols + 1) * entry_bytes(b.type) / 4, 1, 1, false));
    if (queue_ok(q))
        fill(q, mailbox, real_scalar(-1));
    if (queue_ok(q))
        cuda_check(q, launch_solve_chain(cuda_target(q), lower, unit, b, mailbox.data, q->skip),
                   "solving with a triangle");
    scratch_release(q, mark);
    return true;
}

static void compose_moves(queue *q, view pivots, int64_t offset, view moves)
{
    cuda_check(q, launch_trace_rows(cuda_target(q), pivots, offset, moves, col_range(moves, 0, 0)), "composing swaps");
}

static void order_rows(queue *q, view pivots, view order, view findings)
{
    cuda_check(q, launch_trace_rows(cuda_target(q), pivots, 0, order, findings), "composing swaps");
}

static int64_t panel_width(queue *q, view a)
{
    return a.rows <= cuda_small_panel_size(q, a) ? a.rows : choose_panel_shape(cuda_target(q), a).width;
}

static void factor_panel(queue *q, view panel, view pivots, int64_t offset, view moves)
{
    const launch_target *target = cuda_target(q);
    panel_shape shape = choose_panel_shape(target, panel);
    if (panel.cols > shape.width) {
        cuda_small_panel(q, panel, pivots, offset);
        compose_moves(q, pivots, offset, moves);
        return;
    }
    if (shape.blocks > 0) {
        cuda_check(q, launch_register_panel(target, shape, panel, pivots, offset, moves), "factoring a panel");
        return;
    }
    int mark = scratch_mark(q);
    void *candidates = scratch_take(q, streamed_panel_scratch_bytes(panel));
    if (candidates &&
        cuda_check(q, launch_streamed_panel(target, panel, pivots, offset, candidates), "factoring a panel"))
        compose_moves(q, pivots, offset, moves);
    scratch_release(q, mark);
}

static void move_rows(queue *q, view a, view moves)
{
    cuda_check(q, launch_move_rows(cuda_target(q), a, moves), "swapping rows");
}

static void permute_rows(queue *q, view out, view in, view order, bool backwards)
{
    cuda_check(q, launch_permute_rows(cuda_target(q), out, in, order, backwards), "permuting rows");
}

static void inspect(queue *q, view a, inspection kind, view findings)
{
    cuda_check(q, launch_inspect(cuda_target(q), a, kind, findings), "looking for zeros, NaN and Inf");
}

static void conclude(queue *q, view findings, view result, verdict_sink sink)
{
    cuda_check(q, launch_conclude(cuda_target(q), findings, result, sink), "writing reports");
}

static void determinant(queue *q, view diagonal, view pivots, view exponents, view findings, determinant_sink sink)
{
    cuda_check(q, launch_determinant(cuda_target(q), diagonal, pivots, exponents, findings, sink),
               "multiplying the pivots");
}

static const takeovers cuda_takeovers = {
    .lu = cuda_small_lu,
    .solve = cuda_small_solve,
    .invert = cuda_small_invert,
    .determinant = cuda_small_determinant,
    .trsm = cuda_small_trsm,
    .factor = cuda_small_factor,
    .substitute = substitute,
};

const backend cuda_backend = {
    .allocate = allocate,
    .release = release,
    .finish = cuda_finish,
    .signal = cuda_signal,
    .await = cuda_await,
    .fill = fill,
    .copy = copy,
    .add = add,
    .transpose = transpose,
    .multiply = cuda_multiply,
    .leaf_size = leaf_size,
    .solve_leaf = solve_leaf,
    .tune_lu = cuda_tune_lu,
    .panel_width = panel_width,
    .factor_panel = factor_panel,
    .compose_moves = compose_moves,
    .move_rows = move_rows,
    .move_and_solve = move_and_solve,
    .order_rows = order_rows,
    .permute_rows = permute_rows,
    .inspect = inspect,
    .conclude = conclude,
    .determinant = determinant,
    .takeovers = &cuda_takeovers,
};
