/* Which calls the fused kernels take. */
#include "cuda/batched/small.h"

#include "cuda/batched/launchers.h"
#include "cuda/runtime/stream.h"

#include <limits.h>

enum {
    /* A member's right-hand sides are solved a few at a time. More are better spread over the device. */
    MAX_RIGHT_HAND_SIDES = 64,
    MAX_FACTORED_RIGHT_HAND_SIDES = 32,
    MAX_TRSM_RIGHT_HAND_SIDES = 128,
    /* Up to this size, factoring a broadcast matrix again for each member costs less than further launches. */
    MAX_REFACTORED_SIZE = 32,
    /* The most rows or columns that a kernel steps over at once. */
    MAX_STEP = 128
};

/* The kernels keep strides in bytes in an int. */
static bool is_addressable(view a)
{
    int64_t max_stride = INT_MAX / entry_bytes(a.type);
    return !is_empty(a) && (a.rows == 1 || distance(a.row_stride) <= max_stride / MAX_STEP) &&
           (a.cols == 1 || distance(a.col_stride) <= max_stride / MAX_STEP) &&
           (a.count == 1 || distance(a.batch_stride) <= max_stride);
}

static bool taken(queue *q, cudaError_t launched, const char *doing)
{
    if (launched == cudaErrorNotSupported)
        return false;
    cuda_check(q, launched, doing);
    return true;
}

static cudaError_t launch_as_set(queue *q, const small_request *request)
{
    return (q->settings.check ? launch_small_checked : launch_small_factor)(cuda_target(q), request);
}

bool cuda_small_lu(queue *q, view a, view lu, view pivots, verdict_sink sink)
{
    small_request request = {.goal = SMALL_FACTORS, .a = a, .out = lu, .pivots = pivots, .sink = sink};
    return is_addressable(a) && is_addressable(lu) &&
           taken(q, launch_small_factor(cuda_target(q), &request), "factoring small matrices");
}

bool cuda_small_factor(queue *q, view a, view pivots)
{
    return cuda_small_lu(q, a, a, pivots, (verdict_sink){0});
}

int64_t cuda_small_panel_size(queue *q, view a)
{
    /* A panel can't decline as the fast paths do, so its fused kernel must be sure to fit. */
    return is_addressable(a) ? largest_small_size(cuda_target(q), a.type) : 0;
}

void cuda_small_panel(queue *q, view panel, view pivots, int64_t offset)
{
    small_request request = {.goal = SMALL_FACTORS, .a = panel, .out = panel, .pivots = pivots, .pivot_offset = offset};
    cuda_check(q, launch_small_factor(cuda_target(q), &request), "factoring a panel");
}

bool cuda_small_solve(queue *q, view a, view b, view x, verdict_sink sink)
{
    bool broadcast = distinct_members(a).count < a.count;
    if (b.cols > MAX_RIGHT_HAND_SIDES || (broadcast && a.rows > MAX_REFACTORED_SIZE))
        return false;
    small_request request = {.goal = SMALL_SOLUTION, .a = a, .b = b, .out = x, .sink = sink};
    return is_addressable(a) && is_addressable(b) && is_addressable(x) &&
           taken(q, launch_as_set(q, &request), "solving small systems");
}

bool cuda_small_solve_factored(queue *q, const triangle_pair *factors, view b, view x, verdict_sink sink)
{
    small_request request = {.goal = SMALL_SOLUTION,
                             .a = factors->packed,
                             .b = b,
                             .out = x,
                             .pivots = factors->pivots,
                             .sink = sink,
                             .findings = factors->findings,
                             .flags = factors->transposed ? CROUT_TRANSPOSE : 0};
    return b.cols <= MAX_FACTORED_RIGHT_HAND_SIDES && is_addressable(request.a) && is_addressable(b) &&
           is_addressable(x) &&
           taken(q, launch_small_solve_factored(cuda_target(q), &request), "solving small systems");
}

bool cuda_small_invert(queue *q, view a, view x, verdict_sink sink)
{
    return is_addressable(a) && is_addressable(x) &&
           taken(q, launch_small_invert(cuda_target(q), a, x, q->settings.check, sink), "inverting small matrices");
}

bool cuda_small_determinant(queue *q, view a, determinant_sink determinants, verdict_sink sink)
{
    small_request request = {.goal = SMALL_DETERMINANT, .a = a, .determinants = determinants, .sink = sink};
    return is_addressable(a) && taken(q, launch_as_set(q, &request), "taking determinants of small matrices");
}

static bool take_definite(queue *q, small_request request)
{
    return (request.goal == SMALL_FACTORS || !q->settings.check) && is_addressable(request.a) &&
           (request.goal == SMALL_DETERMINANT || is_addressable(request.out)) &&
           taken(q, launch_small_definite(cuda_target(q), &request), "factoring small matrices");
}

bool cuda_small_cholesky(queue *q, view a, view l, verdict_sink sink)
{
    return take_definite(q, (small_request){.goal = SMALL_FACTORS, .a = a, .out = l, .sink = sink});
}

bool cuda_small_definite_solve(queue *q, view a, view b, view x, verdict_sink sink)
{
    return b.cols <= MAX_RIGHT_HAND_SIDES && is_addressable(b) &&
           take_definite(q, (small_request){.goal = SMALL_SOLUTION, .a = a, .b = b, .out = x, .sink = sink});
}

bool cuda_small_definite_invert(queue *q, view a, view x, verdict_sink sink)
{
    return take_definite(q, (small_request){.goal = SMALL_INVERSE, .a = a, .out = x, .sink = sink});
}

bool cuda_small_definite_determinant(queue *q, view a, determinant_sink determinants, verdict_sink sink)
{
    return take_definite(
        q, (small_request){.goal = SMALL_DETERMINANT, .a = a, .determinants = determinants, .sink = sink});
}

bool cuda_small_trsm(queue *q, view lower, bool unit, scalar alpha, view b, view x, verdict_sink sink)
{
    return b.cols <= MAX_TRSM_RIGHT_HAND_SIDES && is_addressable(lower) && is_addressable(b) && is_addressable(x) &&
           taken(q, launch_small_trsm(cuda_target(q), lower, unit, alpha, b, x, sink), "solving with small triangles");
}

bool cuda_small_substitute(queue *q, view lower, bool unit, view b)
{
    return cuda_small_trsm(q, lower, unit, real_scalar(1), b, b, (verdict_sink){0});
}

bool cuda_multiply_small(queue *q, view c, scalar alpha, view a, view b, scalar beta)
{
    return is_addressable(c) && is_addressable(a) && is_addressable(b) &&
           taken(q, launch_small_multiply(cuda_target(q), c, alpha, a, b, beta), "multiplying small matrices");
}
