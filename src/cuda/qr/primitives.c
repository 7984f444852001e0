/* The GPU's primitives for QR. */
#include "cuda/primitives.h"
#include "cuda/qr/tuning.h"
#include "cuda/runtime/stream.h"

static int64_t panel_width(queue *q, view a)
{
    return choose_qr_panel_shape(cuda_target(q), a, false).width;
}

/* If fewer multiprocessors are to be had than the device says, as under MPS, half as many blocks try. */
static void factor_in_grid(queue *q, qr_panel_shape shape, view panel, view tau, block_reflector h)
{
    int mark = scratch_mark(q);
    view mailbox = scratch_view(q, shaped(CROUT_I32, qr_mailbox_words(panel.type, shape), 1, panel.count, false));
    if (queue_ok(q))
        cuda_elementwise.fill(q, mailbox, real_scalar(0));
    cudaError_t error =
        queue_ok(q) ? launch_qr_grid_panel(cuda_target(q), shape, panel, tau, h, mailbox.data) : cudaSuccess;
    while (error == cudaErrorCooperativeLaunchTooLarge && shape.in_grid) {
        (void)cudaGetLastError();
        shape = passing_qr_panel_shape(panel.type, shape.width, shape.blocks / 2);
        error = launch_qr_grid_panel(cuda_target(q), shape, panel, tau, h, mailbox.data);
    }
    cuda_check(q, error, "factoring a panel");
    scratch_release(q, mark);
}

static void factor_panel(queue *q, view panel, view tau, block_reflector h)
{
    const launch_target *target = cuda_target(q);
    qr_panel_shape shape = choose_qr_panel_shape(target, panel, true);
    if (!shape.in_grid) {
        cuda_check(q, launch_qr_cluster_panel(target, shape, panel, tau, h, NULL), "factoring a panel");
        return;
    }
    int64_t at_once = target->max_grid / shape.blocks;
    for (int64_t first = 0; first < panel.count && queue_ok(q); first += at_once) {
        int64_t count = smaller(at_once, panel.count - first);
        factor_in_grid(q, shape, members(panel, first, count), members(tau, first, count),
                       (block_reflector){members(h.v, first, count), members(h.t, first, count)});
    }
}

static bool taken(queue *q, cudaError_t launched, const char *doing)
{
    if (launched != cudaErrorNotSupported)
        cuda_check(q, launched, doing);
    return launched != cudaErrorNotSupported;
}

static int64_t leaf_rows(queue *q, view a, view b)
{
    (void)q;
    return small_qr_leaf_rows(a.type, a.rows, a.cols + b.cols);
}

static void reduce_leaves(queue *q, view stack, view a, view b)
{
    cuda_check(q, launch_small_qr(cuda_target(q), &(small_qr_request){SMALL_QR_LEAVES, a, b, stack, .sink = {0}}),
               "factoring a tall matrix");
}

static bool small_qr(queue *q, view a, view packed, view tau, verdict_sink sink)
{
    small_qr_request request = {SMALL_QR_FACTORS, a, .out = packed, .tau = tau, .sink = sink};
    return taken(q, launch_small_qr(cuda_target(q), &request), "factoring small matrices");
}

static bool small_apply(queue *q, view packed, view tau, bool adjoint, view b, view x)
{
    return taken(q, launch_small_apply_q(cuda_target(q), packed, tau, adjoint, b, x), "multiplying by Q");
}

static bool small_least_squares(queue *q, const least_squares *problem, view states, verdict_sink sink)
{
    small_qr_request request = {
        SMALL_QR_SOLUTION,     problem->a,  problem->b, problem->x, .norms = problem->norms, .states = states,
        .rule = problem->rule, .sink = sink};
    return taken(q, launch_small_qr(cuda_target(q), &request), "solving small least-squares problems");
}

const qr_primitives cuda_qr = {
    .tune = cuda_tune_qr,
    .panel_width = panel_width,
    .factor_panel = factor_panel,
    .leaf_rows = leaf_rows,
    .reduce_leaves = reduce_leaves,
    .fast_qr = small_qr,
    .fast_apply = small_apply,
    .fast_least_squares = small_least_squares,
};
