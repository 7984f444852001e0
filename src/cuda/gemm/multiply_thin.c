#include "cuda/gemm/multiply_thin.h"

#include "cuda/runtime/stream.h"

enum {
    MAX_SHALLOW_DEPTH = 4, /* or twice that, where C is too short for a tile */
    MAX_SHORT_ROWS = 16,
    MIN_DOT_DEPTH = 33,
    MAX_DOT_ROWS = 64,
    MAX_DOT_COLS = 8,
    FEW_LANES = 8,
    ALL_LANES = 32,
    MIN_LANE_DEPTH = 16,
    MIN_WARP_DEPTH = 1024
};

static int64_t dot_tiles(view c)
{
    return divide_up(c.rows, DOT_SIDE) * divide_up(c.cols, DOT_SIDE);
}

/* Where an operand doesn't run along the depth, neighbouring tiles share its sectors, so a warp takes several. */
static dot_plan plan_dots(const launch_target *target, product p)
{
    bool shares_sectors = dot_tiles(p.c) > 1 && (distance(p.a.col_stride) != 1 || distance(p.b.row_stride) != 1);
    int lanes = shares_sectors || p.a.cols < MIN_WARP_DEPTH ? FEW_LANES : ALL_LANES;
    int64_t room = (int64_t)target->multiprocessors * target->limits.threads / (dot_tiles(p.c) * p.c.count * lanes);
    return (dot_plan){lanes, larger(1, smaller(room, p.a.cols / lanes / MIN_LANE_DEPTH))};
}

/* A step of a tile takes about an issue slot of a whole multiprocessor for each load, and L1 is no faster. */
static double dots_time(const launch_target *target, product p, dot_plan plan)
{
    const gpu_rates *rates = &target->rates;
    double rows = p.c.rows > 1 ? DOT_SIDE : 1, cols = p.c.cols > 1 ? DOT_SIDE : 1;
    double steps = (double)(dot_tiles(p.c) * p.c.count * p.a.cols) / target->multiprocessors;
    double a_step = fmax(16 * (rows + cols) / rates->issue, rows * cols * multiply_add_cost(p.c.type) / 2 /
                                                                (is_single(p.c.type) ? rates->fp32 : rates->fp64));
    return (plan.slices > 1 ? 2 : 1) * rates->launch_time + steps * a_step;
}

static bool multiply_by_dots(queue *q, product p, product_plan otherwise)
{
    const launch_target *target = cuda_target(q);
    dot_plan plan = plan_dots(target, p);
    if (time_of_plan(q, p, otherwise) < dots_time(target, p, plan) || dot_tiles(p.c) * p.c.count > INT32_MAX)
        return false;
    int mark = scratch_mark(q);
    view sums = shaped(p.c.type, p.c.rows, p.c.cols * p.c.count, plan.slices, false);
    sums.data = plan.slices > 1 ? scratch_try(q, (size_t)packed_bytes(sums)) : NULL;
    plan.slices = sums.data ? plan.slices : 1;
    if (cuda_check(q, launch_dot_products(target, &p, plan, sums.data), "multiplying") && sums.data)
        cuda_check(q, launch_split_k_reduction(target, &p, sums), "summing a product");
    scratch_release(q, mark);
    return true;
}

bool multiply_thin(queue *q, product p, product_plan otherwise)
{
    if (p.triangle.sign)
        return false;
    if (p.a.cols <= (p.c.rows <= MAX_SHORT_ROWS ? 2 : 1) * MAX_SHALLOW_DEPTH)
        cuda_check(q, launch_shallow_product(cuda_target(q), &p), "multiplying");
    else if (p.a.cols < MIN_DOT_DEPTH || p.c.rows > MAX_DOT_ROWS || p.c.cols > MAX_DOT_COLS ||
             !multiply_by_dots(q, p, otherwise))
        return false;
    q->methods |= CROUT_METHOD_PLAIN;
    return true;
}
