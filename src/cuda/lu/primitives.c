/* The GPU's primitives for LU. */
#include "cuda/primitives.h"
#include "cuda/batched/small.h"
#include "cuda/lu/tuning.h"
#include "cuda/runtime/stream.h"
#include "cuda/trsm/launchers.h"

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

/* Returns false, having done nothing, if a grid has no mailbox, or if fewer multiprocessors are to be had than the
 * device says, as under MPS. */
static bool factor_in_registers(queue *q, panel_shape shape, const panel_request *request)
{
    if (shape.blocks == 0 || (shape.in_grid && !request->mailbox))
        return false;
    cudaError_t error = (shape.in_grid ? launch_grid_panel : launch_cluster_panel)(cuda_target(q), shape, request);
    if (error == cudaErrorCooperativeLaunchTooLarge) {
        (void)cudaGetLastError();
        return false;
    }
    cuda_check(q, error, "factoring a panel");
    return true;
}

static void factor_panel(queue *q, view panel, view pivots, int64_t offset, view moves, void *mailbox)
{
    const launch_target *target = cuda_target(q);
    panel_shape shape = choose_panel_shape(target, panel);
    if (panel.cols > shape.width) {
        cuda_small_panel(q, panel, pivots, offset);
        compose_moves(q, pivots, offset, moves);
        return;
    }
    if (factor_in_registers(q, shape, &(panel_request){panel, pivots, moves, offset, mailbox}))
        return;
    int mark = scratch_mark(q);
    void *candidates = scratch_take(q, global_panel_scratch_bytes(panel));
    if (candidates &&
        cuda_check(q, launch_global_panel(target, panel, pivots, offset, candidates), "factoring a panel"))
        compose_moves(q, pivots, offset, moves);
    scratch_release(q, mark);
}

static bool take_panel_step(queue *q, const panel_step *step)
{
    panel_shape shape = choose_step_shape(q, row_range(step->right, step->done.cols, step->right.rows));
    if (step->done.cols != PANEL_STEP_WIDTH || step->pivots.rows != PANEL_STEP_WIDTH || shape.blocks == 0)
        return false;
    q->methods |= CROUT_METHOD_FP64_CORES;
    cuda_check(q, launch_panel_step(cuda_target(q), shape, step), "factoring a panel");
    return true;
}

static void *take_mailbox(queue *q, view a)
{
    size_t bytes = cuda_panel_mailbox_bytes(q, a);
    view words = shaped(CROUT_I32, (int64_t)(bytes / sizeof(int32_t)), 1, 1, false);
    if (bytes > 0 && (words.data = scratch_try(q, bytes)))
        cuda_elementwise.fill(q, words, real_scalar(0));
    return words.data;
}

static void move_rows(queue *q, view a, view moves)
{
    cuda_check(q, launch_move_rows(cuda_target(q), a, moves), "swapping rows");
}

static void move_and_solve(queue *q, view unit_lower, view moves, view left, view right)
{
    cuda_check(q, launch_solve_leaf(cuda_target(q), unit_lower, true, moves, left, right, NULL),
               "solving with a triangle");
}

static void permute_rows(queue *q, view out, view in, view order, bool backwards)
{
    cuda_check(q, launch_permute_rows(cuda_target(q), out, in, order, backwards), "permuting rows");
}

const lu_primitives cuda_lu = {
    .tune = cuda_tune_lu,
    .panel_width = panel_width,
    .take_mailbox = take_mailbox,
    .factor_panel = factor_panel,
    .compose_moves = compose_moves,
    .move_rows = move_rows,
    .move_and_solve = move_and_solve,
    .order_rows = order_rows,
    .permute_rows = permute_rows,
    .fast_panel_step = take_panel_step,
    .fast_factor = cuda_small_factor,
    .fast_lu = cuda_small_lu,
    .fused = {cuda_small_solve, cuda_small_invert, cuda_small_determinant},
};
