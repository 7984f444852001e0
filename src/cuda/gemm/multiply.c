/* Carries out the plan for a product. */
#include "cuda/primitives.h"

#include "cuda/batched/small.h"
#include "cuda/gemm/int8/multiply.h"
#include "cuda/gemm/multiply_split.h"
#include "cuda/gemm/multiply_thin.h"
#include "cuda/gemm/parts.h"
#include "cuda/gemm/plan.h"
#include "cuda/runtime/stream.h"

enum { SLICE_ALIGNMENT = 16 };

static void multiply_with_tma(queue *q, product p, schedule_plan scheduling)
{
    tile_shape corner = {0, 0};
    /* While other streams are busy, they fill the last wave, so the kernel need not leave a corner. */
    cuda_check(q, launch_tma_product(cuda_target(q), &p, scheduling, q->streams_busy ? NULL : &corner, NULL),
               "multiplying");
    int64_t top = p.c.rows - corner.rows, left = p.c.cols - corner.cols;
    if (corner.rows > 0 && queue_ok(q))
        cuda_gemm.multiply(q, block(p.c, top, left, corner.rows, corner.cols), p.alpha, row_range(p.a, top, p.c.rows),
                           col_range(p.b, left, p.c.cols), p.beta);
}

/* Runs the plan's kernel, without split-K. Returns false, having done nothing, if scratch memory is short. */
static bool run_method(queue *q, product p, product_plan plan)
{
    const launch_target *target = cuda_target(q);
    if (p.triangle.sign && plan.method != METHOD_INT8 && plan.method != METHOD_SPLIT) {
        cuda_check(q, launch_triangle_product(target, &p, q->settings.strict, plan_schedule(q, p, plan).max_run),
                   "multiplying");
        return true;
    }
    switch (plan.method) {
    case METHOD_PLAIN: cuda_check(q, launch_plain_product(target, &p, plan.tile), "multiplying"); break;
    case METHOD_MMA:
        cuda_check(q, launch_mma_product(target, &p, plan.tile, plan_schedule(q, p, plan)), "multiplying");
        break;
    case METHOD_TMA: multiply_with_tma(q, p, plan_schedule(q, p, plan)); break;
    case METHOD_SPLIT: return multiply_split(q, p);
    case METHOD_INT8: return multiply_int8(q, p);
    }
    return true;
}

static bool multiply_whole(queue *q, product p, product_plan plan)
{
    bool done = run_method(q, p, plan);
    q->methods |= done ? method_flag(plan.method) : 0;
    return done;
}

/* Turns the split-K slices of a product into a batch, whose result has no memory yet. */
static product split_k_slices(product p, int64_t wanted)
{
    int64_t depth = p.a.cols, each = round_up(divide_up(depth, wanted), SLICE_ALIGNMENT),
            slices = divide_up(depth, each);
    p.a.cols = p.b.rows = each;
    p.shortfall = each * slices - depth;
    p.alpha = real_scalar(1);
    p.beta = real_scalar(0);
    if (p.c.count > 1) {
        p.slice_depth = each;
    } else {
        p.a.count = p.b.count = slices;
        p.a.batch_stride = each * p.a.col_stride;
        p.b.batch_stride = each * p.b.row_stride;
    }
    p.c = shaped(p.c.type, p.c.rows, p.c.cols, p.c.count * slices, false);
    return p;
}

static bool multiply_split_k(queue *q, product p, product_plan plan)
{
    int mark = scratch_mark(q);
    product batch = split_k_slices(p, plan.split_k);
    view sums = shaped(p.c.type, p.c.rows, p.c.cols * p.c.count, batch.c.count / p.c.count, false);
    sums.data = batch.c.data = scratch_try(q, (size_t)packed_bytes(sums));
    bool done = sums.data && multiply_whole(q, batch, plan);
    if (done && queue_ok(q))
        cuda_check(q, launch_split_k_reduction(cuda_target(q), &p, sums), "summing a product");
    scratch_release(q, mark);
    return done;
}

bool multiply_by_plan(queue *q, product p, product_plan plan)
{
    if (!sums_in_scratch(p, plan))
        return multiply_whole(q, p, plan);
    if (slices_whole_batch(plan))
        return multiply_split_k(q, p, plan);
    for (int64_t index = 0; index < p.c.count && queue_ok(q); index++) {
        product one = part_of_product(p, (extent){.count = index}, (extent){1, p.c.rows, p.c.cols, p.a.cols});
        if (multiply_split_k(q, one, plan))
            continue;
        if (index == 0)
            return false;
        multiply_whole(q, one, plan_product(q, one, false));
    }
    return true;
}

static void multiply_oriented(queue *q, product p, product_plan plan)
{
    if (!multiply_thin(q, p, plan) && !multiply_by_plan(q, p, plan) && queue_ok(q))
        multiply_by_plan(q, p, plan_product(q, p, false));
}

static void multiply_somehow(queue *q, product p)
{
    p.folded = q->is_folded ? FOLDED_COLUMNS : NOT_FOLDED;
    p.skip = q->skip;
    p = oriented_product(p);
    product_plan plan = plan_product(q, p, true);
    extent size = {1, p.c.rows, cols_in_whole_waves(q, p, plan), p.a.cols}, first = {0};
    if (size.cols == 0) {
        multiply_oriented(q, p, plan);
        return;
    }
    do {
        product part = part_of_product(p, first, size);
        multiply_oriented(q, part, plan_product(q, part, true));
    } while (queue_ok(q) && next_part(p, &first, size));
}

static void multiply(queue *q, view c, scalar alpha, view a, view b, scalar beta)
{
    if (cuda_multiply_small(q, c, alpha, a, b, beta))
        q->methods |= CROUT_METHOD_PLAIN;
    else
        multiply_somehow(q, (product){c, a, b, alpha, beta, .shortfall = 0});
}

static void multiply_lower(queue *q, view c, scalar alpha, view a, view b, scalar beta)
{
    multiply_somehow(q, (product){c, a, b, alpha, beta, .triangle = {1, 0}});
}

const gemm_primitives cuda_gemm = {.multiply = multiply, .multiply_lower = multiply_lower};
