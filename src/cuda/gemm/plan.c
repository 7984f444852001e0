/* Every plan that the target can run gets an estimate of its time from the target's rates, and the least wins. */
#include "cuda/gemm/plan.h"

#include "cuda/gemm/int8/multiply.h"
#include "cuda/gemm/multiply_split.h"
#include "cuda/gemm/parts.h"
#include "cuda/runtime/stream.h"

#include <math.h>

enum {
    THIN = 16,    /* a result with no more rows or columns than this is thin */
    SHALLOW = 32, /* up to this depth, writing C is most of the work */
    NARROW = 64,  /* and up to this, one that is DEEP times as deep gains by being taken as thin */
    DEEP = 16,
    L2_BYTES = 32 << 20,
    MIN_TMA_DEPTH = 2 * SHALLOW + 1,
    MIN_SLICE_DEPTH = 128,
    MAX_SPLIT_K_MEMBERS = 64,
    MAX_SPLIT_K_WAVES = 4,
    MAX_RAGGED_WAVES = 3,  /* with more, an empty part of the last one matters little */
    MIN_INT8_LAUNCHES = 8, /* a product that takes less time than so many launches is not worth an estimate */
    /* Blocks share their loads where C has more rows than these. */
    SPLIT_MULTICAST_ABOVE = 1024,
    TMA_MULTICAST_ABOVE = 4096,
    /* While other streams are busy, a product frees each multiprocessor this often, so that LU's panels can start. */
    TURNS = 10
};

/* How well a kernel uses its multiprocessor, as fitted to an H100. */
typedef struct tile_costs {
    double crowded, alone; /* the share of the peak in a full multiprocessor, and with only one block there */
    double start;          /* a tile's start and end, as so much more depth */
} tile_costs;

static const tile_costs COSTS[][TILE_SIZES] = {
    [METHOD_PLAIN] = {{0.20, 0.12, 16}, {0.40, 0.25, 16}, {0.70, 0.50, 20}, {0.87, 0.75, 40}},
    [METHOD_MMA] = {{0.45, 0.26, 12}, {0.48, 0.28, 12}, {0.78, 0.45, 24}, {0.90, 0.90, 44}, {0.96, 0.96, 48}},
    [METHOD_TMA] = {[TILE_HUGE] = {1.0, 1.0, 36}},
    [METHOD_SPLIT] = {[TILE_LARGE] = {1.0, 1.0, 100}}};

/* A complex tile has more arithmetic for each load, which helps the small ones most. */
static const tile_costs COMPLEX_MMA_COSTS[] = {{0.60, 0.35, 12}, {0.70, 0.38, 12}, {0.72, 0.45, 24}};

/* The share of its kernel's rate that a whole large product reaches. */
static const double CALL_SHARE = 0.9, EMULATED_CALL_SHARE = 0.8;

typedef struct candidate {
    product_plan plan;
    double time;
} candidate;

unsigned method_flag(product_method method)
{
    switch (method) {
    case METHOD_PLAIN: return CROUT_METHOD_PLAIN;
    case METHOD_MMA:
    case METHOD_TMA: return CROUT_METHOD_FP64_CORES;
    case METHOD_SPLIT: return CROUT_METHOD_F16_CORES;
    case METHOD_INT8: break;
    }
    return CROUT_METHOD_INT8_CORES;
}

static double real_multiply_adds(int type)
{
    return multiply_add_cost(type) / 2;
}

static int64_t tile_count(view c, tile_shape tile)
{
    return divide_up(c.rows, tile.rows) * divide_up(c.cols, tile.cols) * c.count;
}

/* The tiles that a product's triangle touches: its share, and half of those along its diagonal. */
static int64_t wanted_tiles(product p, tile_shape tile)
{
    int64_t all = tile_count(p.c, tile), diagonal_tiles = smaller(p.c.rows, p.c.cols) / smaller(tile.rows, tile.cols);
    return smaller(all, (int64_t)ceil((double)all * share_of(p.triangle, p.c)) + diagonal_tiles * p.c.count / 2);
}

static double operand_bytes(product p)
{
    return (double)packed_bytes(distinct_members(p.a)) + (double)packed_bytes(distinct_members(p.b));
}

static tile_shape shape_of(product_plan plan, int type)
{
    int side = is_complex(type) ? SPLIT_LINES / 2 : SPLIT_LINES;
    switch (plan.method) {
    case METHOD_PLAIN: return plain_tile_shape(type, plan.tile);
    case METHOD_MMA: return mma_tile_shape(type, plan.tile);
    case METHOD_TMA: return (tile_shape){TMA_TILE_SIDE, TMA_TILE_SIDE};
    case METHOD_SPLIT: return (tile_shape){side, side};
    case METHOD_INT8: break;
    }
    return (tile_shape){INT8_LINES, 2 * INT8_LINES};
}

/* The planes are padded to whole tiles. Lines of wide range are read twice, which counts where L2 can't hold them. */
static double splitting_bytes(product p)
{
    int side = shape_of((product_plan){METHOD_SPLIT, TILE_LARGE, 1}, p.c.type).rows;
    int64_t lines =
        round_up(p.c.rows, side) * distinct_members(p.a).count + round_up(p.c.cols, side) * distinct_members(p.b).count;
    return (operand_bytes(p) > L2_BYTES ? 2 : 1) * operand_bytes(p) +
           (double)(lines * round_up(p.a.cols, SPLIT_STEP) * entry_bytes(p.c.type));
}

/* The multiply-adds per microsecond of one multiprocessor. What a kernel loses on an H100, where the units can take an
 * instruction at every clock, is time spent on other things, so it weighs less where the units are slower. */
static double kernel_rate(const launch_target *target, int type, product_method method, double share)
{
    const gpu_rates *rates = &target->rates;
    if (method == METHOD_SPLIT)
        return target_has(target, SPLIT_WGMMA_NEEDS) ? rates->split_by_wgmma : rates->split_by_mma;
    double peak = method != METHOD_PLAIN ? rates->fp64_mma : is_single(type) ? rates->fp32 : rates->fp64;
    return 1 / (1 / peak + (1 / share - 1) / rates->issue);
}

/* The time that the multiprocessor with the most tiles spends on them. */
static double arithmetic_time(queue *q, product p, product_plan plan)
{
    tile_shape tile = shape_of(plan, p.c.type);
    double tiles = (double)divide_up(wanted_tiles(p, tile) * plan.split_k, cuda_target(q)->multiprocessors);
    double per_depth = tile.rows * tile.cols * real_multiply_adds(p.c.type),
           depth = (double)divide_up(p.a.cols, plan.split_k);
    bool has_own_costs = plan.method == METHOD_MMA && is_complex(p.c.type) && plan.tile < TILE_LARGE;
    tile_costs costs = has_own_costs ? COMPLEX_MMA_COSTS[plan.tile] : COSTS[plan.method][plan.tile];
    double share = costs.crowded - (costs.crowded - costs.alone) / (tiles * tiles);
    double rate = kernel_rate(cuda_target(q), p.c.type, plan.method, share);
    return tiles * per_depth * (depth / rate + costs.start / fmax(rate, share * cuda_target(q)->rates.issue));
}

bool sums_in_scratch(product p, product_plan plan)
{
    return plan.split_k > 1 || (plan.method == METHOD_SPLIT && p.c.row_stride != 1);
}

double time_of_plan(queue *q, product p, product_plan plan)
{
    const gpu_rates *rates = &cuda_target(q)->rates;
    if (plan.method == METHOD_INT8)
        return rates->launch_time + int8_time(cuda_target(q), p);
    bool summed = sums_in_scratch(p, plan);
    double turns = summed && !slices_whole_batch(plan) ? (double)p.c.count : 1;
    if (turns > 1)
        p.a.count = p.b.count = p.c.count = 1;
    double time = arithmetic_time(q, p, plan);
    if (plan.method == METHOD_SPLIT)
        time += rates->split_start_time + splitting_bytes(p) / rates->memory_bytes;
    if (summed) {
        double sum_bytes = (double)plan.split_k * (double)packed_bytes(p.c);
        time += sum_bytes > operand_bytes(p) ? INFINITY : rates->launch_time + 2 * sum_bytes / rates->memory_bytes;
    }
    return turns * (rates->launch_time + time);
}

static void consider(queue *q, product p, product_plan plan, candidate *best)
{
    double time = time_of_plan(q, p, plan);
    if (time < best->time)
        *best = (candidate){plan, time};
}

/* Tries the plan as it is, and with as many split-K slices as fill one wave of tiles, two waves, and so on. */
static void consider_with_split_k(queue *q, product p, product_plan plan, bool with_scratch, candidate *best)
{
    consider(q, p, plan, best);
    if (!with_scratch || p.a.cols < 2 * MIN_SLICE_DEPTH ||
        (p.c.count > MAX_SPLIT_K_MEMBERS && !slices_whole_batch(plan)))
        return;
    int64_t tiles = divide_up(wanted_tiles(p, shape_of(plan, p.c.type)), slices_whole_batch(plan) ? 1 : p.c.count);
    for (int64_t each = 1; each <= MAX_SPLIT_K_WAVES; each++) {
        plan.split_k = smaller(each * cuda_target(q)->multiprocessors / tiles, p.a.cols / MIN_SLICE_DEPTH);
        if (plan.split_k > 1)
            consider(q, p, plan, best);
    }
}

/* A tensor map's coordinates have 32 bits, and its strides 40. */
static bool has_aligned_columns(view x)
{
    return x.row_stride == 1 && x.col_stride >= x.rows && x.col_stride % 2 == 0 && (uintptr_t)x.data % 16 == 0 &&
           larger(x.col_stride, x.cols) < INT32_MAX / 2;
}

static bool tma_applies(product p)
{
    return p.c.type == CROUT_F64 && p.c.count == 1 && p.c.rows % 2 == 0 &&
           (scalar_equals(p.beta, 0) || scalar_equals(p.beta, 1)) && has_aligned_columns(p.a) &&
           has_aligned_columns(p.b) && has_aligned_columns(p.c);
}

static tile_size largest_tile(const launch_target *target, product_method method)
{
    return method == METHOD_PLAIN ? TILE_LARGE : target_has(target, MMA_PIPELINE_NEEDS) ? TILE_HUGE : TILE_MEDIUM;
}

static bool int8_applies(const launch_target *target, bool strict)
{
    return target_has(target, INT8_PRODUCT_NEEDS) && !strict;
}

/* The plans that can't keep to a triangle. */
static void consider_whole_c(queue *q, product p, bool with_scratch, candidate *best)
{
    const launch_target *target = cuda_target(q);
    int type = p.c.type;
    product_method method = best->plan.method;
    for (tile_size size = TILE_THIN; size <= largest_tile(target, method); size++)
        if (method != METHOD_PLAIN || size != TILE_MEDIUM || type == CROUT_F32) /* the others have no such tile */
            consider_with_split_k(q, p, (product_plan){method, size, 1}, with_scratch, best);
    if (target_has(target, TMA_PRODUCT_NEEDS) && p.a.cols >= MIN_TMA_DEPTH && tma_applies(p))
        consider(q, p, (product_plan){METHOD_TMA, TILE_HUGE, 1}, best);
}

/* A large, shallow f32 product is all epilogue, and the plain kernel's is shorter: it has no doubles to round. */
static bool is_bound_by_writing(const launch_target *target, product p)
{
    if (p.c.type != CROUT_F32 || p.a.cols > SHALLOW || p.triangle.sign || !scalar_equals(p.beta, 0))
        return false;
    tile_shape tile = plain_tile_shape(CROUT_F32, TILE_MEDIUM);
    return p.c.rows >= 4L * tile.rows && p.c.cols >= 4L * tile.cols &&
           tile_count(p.c, tile) >= 4L * target->multiprocessors;
}

product_plan plan_product(queue *q, product p, bool with_scratch)
{
    const launch_target *target = cuda_target(q);
    if (is_bound_by_writing(target, p))
        return (product_plan){METHOD_PLAIN, TILE_MEDIUM, 1};
    product_method method = general_method(target, p.c.type, q->settings.strict);
    candidate best = {{method, TILE_SMALL, 1}, INFINITY};
    if (p.triangle.sign)
        consider_with_split_k(q, p, (product_plan){method, largest_tile(target, method), 1}, with_scratch, &best);
    else
        consider_whole_c(q, p, with_scratch, &best);
    /* The split product's guard can keep columns apart but not rows, and the int8 product's can keep neither. */
    if (with_scratch && p.folded != FOLDED_ROWS && split_applies(target, p.c.type, p.a.cols, q->settings.strict))
        consider_with_split_k(q, p, (product_plan){METHOD_SPLIT, TILE_LARGE, 1}, with_scratch, &best);
    if (with_scratch && p.folded == NOT_FOLDED && int8_applies(target, q->settings.strict) &&
        best.time > MIN_INT8_LAUNCHES * target->rates.launch_time)
        consider(q, p, (product_plan){METHOD_INT8, TILE_HUGE, 1}, &best);
    return best.plan;
}

static double time_of_columns(queue *q, product p, int64_t first, int64_t cols)
{
    p = part_of_product(p, (extent){.cols = first}, (extent){1, p.c.rows, cols, p.a.cols});
    return time_of_plan(q, p, plan_product(q, p, true));
}

int64_t cols_in_whole_waves(queue *q, product p, product_plan plan)
{
    const launch_target *target = cuda_target(q);
    if (p.c.count > 1 || p.a.cols < 2 * MIN_SLICE_DEPTH || p.triangle.sign || q->streams_busy ||
        plan.method == METHOD_PLAIN || plan.method == METHOD_SPLIT || plan.method == METHOD_TMA ||
        !target_has(target, MMA_PIPELINE_NEEDS))
        return 0;
    tile_shape tile = mma_tile_shape(p.c.type, TILE_LARGE);
    int64_t waves = tile_count(p.c, tile) / target->multiprocessors;
    int64_t cols = waves * target->multiprocessors / divide_up(p.c.rows, tile.rows) * tile.cols;
    if (waves > MAX_RAGGED_WAVES || cols == 0 || cols >= p.c.cols)
        return 0;
    double apart = time_of_columns(q, p, 0, cols) + time_of_columns(q, p, cols, p.c.cols - cols);
    return apart + target->rates.launch_time < time_of_plan(q, p, plan) ? cols : 0;
}

static double rate_by(const launch_target *target, int type, product_method method)
{
    double rate =
        method == METHOD_INT8 ? EMULATED_CALL_SHARE * int8_kernel_rate(target, type) * real_multiply_adds(type)
        : method == METHOD_SPLIT
            ? EMULATED_CALL_SHARE * kernel_rate(target, type, method, 1)
            : CALL_SHARE * kernel_rate(target, type, method, COSTS[method][largest_tile(target, method)].crowded);
    return 2e6 * target->multiprocessors * rate;
}

product_method large_product_method(const launch_target *target, int type, bool strict)
{
    product_method best = general_method(target, type, strict);
    if (type == CROUT_F64 && target_has(target, TMA_PRODUCT_NEEDS))
        best = METHOD_TMA;
    if (split_applies(target, type, SPLIT_MAX_DEPTH, strict) &&
        rate_by(target, type, METHOD_SPLIT) > rate_by(target, type, best))
        best = METHOD_SPLIT;
    if (int8_applies(target, strict) && rate_by(target, type, METHOD_INT8) > rate_by(target, type, best))
        best = METHOD_INT8;
    return best;
}

double large_product_rate(const launch_target *target, int type, bool strict)
{
    return rate_by(target, type, large_product_method(target, type, strict));
}

int64_t max_run_for(queue *q, int64_t tiles)
{
    return q->streams_busy ? divide_up(divide_up(tiles, cuda_target(q)->multiprocessors), TURNS) : INT32_MAX;
}

schedule_plan plan_schedule(queue *q, product p, product_plan plan)
{
    /* Multicast pays where the limit is L2 or, in a long product, power. */
    bool multicast = plan.method == METHOD_SPLIT ? p.c.rows > SPLIT_MULTICAST_ABOVE
                                                 : p.c.rows > TMA_MULTICAST_ABOVE && !q->streams_busy;
    return (schedule_plan){max_run_for(q, wanted_tiles(p, shape_of(plan, p.c.type))), multicast};
}

/* No tile is wider than tall, so a thin C is transposed to have more rows than columns, unless writing it is most of
 * the work. Any other C is transposed if that makes its columns contiguous. */
product oriented_product(product p)
{
    int64_t side = smaller(p.c.rows, p.c.cols);
    bool is_narrow = side <= NARROW && p.a.cols >= DEEP * side && p.c.count == 1 && p.folded == NOT_FOLDED;
    bool thin = (side <= THIN && p.a.cols > SHALLOW) || (is_narrow && larger(p.c.rows, p.c.cols) > side);
    if (thin ? p.c.rows >= p.c.cols : !runs_along_rows(p.c))
        return p;
    return (product){transposed(p.c),
                     transposed(p.b),
                     transposed(p.a),
                     p.alpha,
                     p.beta,
                     .triangle = {-p.triangle.sign, -p.triangle.offset},
                     .folded = (folded_lines)-p.folded,
                     .skip = p.skip};
}
