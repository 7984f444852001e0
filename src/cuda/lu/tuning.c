/* The thresholds between LU's block sizes and panel kernels. */
#include "cuda/lu/tuning.h"

#include "cuda/batched/small.h"
#include "cuda/gemm/plan.h"
#include "cuda/runtime/stream.h"

#include <math.h>

enum {
    MANY_MEMBERS = 16, /* with this many matrices the device is full, and latency stops mattering */
    MAX_SIZE_WITHOUT_LOOK_AHEAD = 512,
    WIDE_STRIP = 128, /* an inner block whose products are worth their traffic, for where panels aren't the limit */
    WIDE_STRIPS_ABOVE = 10000,
    MIN_SIZE_BY_ROWS = 1500,        /* from here, swapping whole cache lines pays for two transpositions */
    MIN_STEPPED_SIZE_BY_ROWS = 768, /* and sooner where each panel step waits for its pivot rows */
    MAX_SIZE_WITH_IDLE_TIME = 8000,
    MAX_STRETCH = 4,
    MIN_DEEP_BLOCK = 256,
    MAX_DEEP_BLOCK = 4096,
    MIN_DEEP_BLOCKS = 6,
    SMALL_PANEL_THREADS = 128,
    MIN_PANEL_WIDTH = 4,
    MAX_SLABS = 64,
    MAX_SHARED_SLABS = 5,
    FEW_GRID_BLOCKS = 16,
    WARP_THREADS = 32
};

/* The thresholds are an H100's. A column's update takes n^2 operations and its pivot a fixed time, so on a card with
 * slower products a size counts for more. */
static double stretch_of(const queue *q, int type)
{
    double slowdown = rate_for(H100_SPEEDS.products, type) / rate_for(q->speeds.products, type) / q->speeds.latency;
    return slowdown < 1.5 ? 1 : fmin(sqrt(slowdown), MAX_STRETCH);
}

static int64_t outer_block(double size)
{
    return size > 24000 ? 1024 : size > 10000 ? 512 : size > 4096 ? 256 : 128;
}

/* The outer block with which the int8 product does most of the work, or 0 if that isn't worth the wider panels. The
 * product needs depth to outweigh its passes over C. With slow FP64 it wins at any depth, and so at any size. */
static int64_t deep_block(queue *q, int type, int64_t size)
{
    const launch_target *target = cuda_target(q);
    if (is_single(type) || large_product_method(target, type, q->settings.strict) != METHOD_INT8)
        return 0;
    int64_t block = smaller(size / MIN_DEEP_BLOCKS / MIN_DEEP_BLOCK * MIN_DEEP_BLOCK, MAX_DEEP_BLOCK);
    int64_t least = !prefers_fp64_mma(target, type) ? MIN_DEEP_BLOCK : is_complex(type) ? 1024 : 1536;
    return block >= least ? block : 0;
}

lu_tuning cuda_tune_lu(queue *q, view a)
{
    int64_t size = smaller(a.rows, a.cols);
    if (a.rows <= cuda_small_panel_size(q, a))
        return (lu_tuning){size, size, false, false, 0};
    bool many = a.count >= MANY_MEMBERS;
    int64_t deep = deep_block(q, a.type, size);
    if (deep > 0) /* Nothing overlaps the first block, so it is narrower. */
        return (lu_tuning){deep, larger(deep / 4 / WIDE_STRIP * WIDE_STRIP, WIDE_STRIP), true, false, deep / 2};
    if (a.rows <= MAX_ROWS_OF_A_BLOCKS_SLAB && choose_step_shape(q, a).blocks > 0)
        return (lu_tuning){size, PANEL_STEP_WIDTH, size >= MIN_STEPPED_SIZE_BY_ROWS, true, 0};
    double stretch = stretch_of(q, a.type), stretched = stretch * (double)size;
    /* Where launches can't overlap, those that look-ahead adds cost a small matrix more than it gains. */
    bool in_one_block =
        !target_has(cuda_target(q), GPU_DEPENDENT_LAUNCH) && stretch < 2 && a.rows <= 2L * MAX_SIZE_WITHOUT_LOOK_AHEAD;
    return (lu_tuning){size <= MAX_SIZE_WITHOUT_LOOK_AHEAD ? size : outer_block(stretched),
                       many || stretch * (double)a.rows > WIDE_STRIPS_ABOVE ? WIDE_STRIP : max_panel_width(a.type, 1),
                       many || size >= MIN_SIZE_BY_ROWS, !many && stretched <= MAX_SIZE_WITH_IDLE_TIME,
                       in_one_block ? size : 0};
}

static bool has_room(const launch_target *target, view a, panel_shape shape)
{
    return shape.width <= max_panel_width(a.type, shape.rows_per_thread) &&
           panel_shared_bytes(a.type, shape) <= (size_t)target->limits.block_shared;
}

/* Returns a shape without blocks if this one doesn't fit. */
static panel_shape in_cluster(const launch_target *target, view a, int width, int rows_per_thread, int max_threads)
{
    int64_t threads = divide_up(a.rows, rows_per_thread), blocks = divide_up(threads, max_threads);
    blocks = blocks > 1 ? round_up(blocks, SENDS_PER_WARP) : 1;
    panel_shape shape = {width, rows_per_thread, (int)round_up(divide_up(threads, blocks), WARP_THREADS), blocks,
                         false};
    bool fits = blocks <= smaller(target->max_cluster, shape.threads / WARP_THREADS * SENDS_PER_WARP) &&
                has_room(target, a, shape);
    return fits ? shape : (panel_shape){0};
}

/* A single block saves the trip between blocks at each column. Failing that, small blocks agree on a pivot soonest. */
static panel_shape best_in_cluster(const launch_target *target, view a, int width)
{
    bool many = a.count >= MANY_MEMBERS, is_widest = width == max_panel_width(a.type, 1);
    panel_shape shape = {0};
    if (a.rows <= (many ? 2 * PANEL_THREADS : SMALL_PANEL_THREADS))
        shape = in_cluster(target, a, width, a.rows <= PANEL_THREADS ? 1 : 2, PANEL_THREADS);
    for (int rows_per_thread = 1;
         rows_per_thread <= 2 && !shape.blocks && !many && is_widest && target->max_cluster > 1; rows_per_thread *= 2)
        shape = in_cluster(target, a, width, rows_per_thread, SMALL_PANEL_THREADS);
    for (int rows_per_thread = 1; rows_per_thread <= MAX_PANEL_ROWS_PER_THREAD && !shape.blocks; rows_per_thread *= 2)
        shape = in_cluster(target, a, width, rows_per_thread, PANEL_THREADS);
    return shape;
}

static int64_t max_grid_blocks(const launch_target *target, view a)
{
    /* A cluster of full size holds any panel that is worth a grid. */
    if (target->max_cluster == MAX_CLUSTER_BLOCKS)
        return 0;
    return smaller(smaller(target->max_grid / a.count, MAX_GRID_BLOCKS), divide_up(a.rows, MIN_GRID_THREADS));
}

/* The smallest blocks of which a few will do, or else the largest. Each block must wait for a multiprocessor to come
 * free, and adds to what the others poll. */
static panel_shape best_in_grid(const launch_target *target, view a, int width)
{
    panel_shape best = {0};
    for (int rows = MIN_GRID_THREADS; rows <= PANEL_THREADS * MAX_PANEL_ROWS_PER_THREAD; rows *= 2) {
        int threads = (int)smaller(rows, PANEL_THREADS);
        panel_shape shape = {width, rows / threads, threads, divide_up(a.rows, rows), true};
        if (shape.blocks == 1 || !has_room(target, a, shape))
            break;
        if (shape.blocks <= max_grid_blocks(target, a))
            best = shape;
        if (best.blocks > 0 && best.blocks <= FEW_GRID_BLOCKS)
            break;
    }
    return best;
}

panel_shape choose_panel_shape(const launch_target *target, view a)
{
    for (int width = max_panel_width(a.type, 1); width >= MIN_PANEL_WIDTH; width /= 2) {
        panel_shape shape = best_in_cluster(target, a, width);
        if (shape.blocks > 0 || (shape = best_in_grid(target, a, width)).blocks > 0)
            return shape;
    }
    return (panel_shape){.width = GLOBAL_PANEL_WIDTH};
}

/* The blocks beside the panel must finish their slabs within its time, which bounds the columns too. */
panel_shape choose_step_shape(queue *q, view a)
{
    const launch_target *target = cuda_target(q);
    view turned = runs_along_rows(a) ? transposed(a) : a;
    int64_t max_slabs = a.rows > MAX_ROWS_OF_A_BLOCKS_SLAB ? MAX_SHARED_SLABS : MAX_SLABS;
    if (!target_has(target, PANEL_STEP_NEEDS) || general_method(target, a.type, q->settings.strict) != METHOD_MMA ||
        is_complex(a.type) || a.count > 1 || turned.row_stride != 1 || distance(turned.col_stride) > MAX_STEP_PITCH ||
        a.cols > max_slabs * PANEL_STEP_WIDTH || a.rows <= SMALL_PANEL_THREADS)
        return (panel_shape){0};
    /* A block's warps take turns at its shared memory, so the fewer the better. */
    panel_shape shape = {0};
    for (int rows_per_thread = 1; rows_per_thread <= 2; rows_per_thread++)
        for (int warps = 2; warps * WARP_THREADS <= SMALL_PANEL_THREADS && !shape.blocks; warps++)
            shape = in_cluster(target, a, PANEL_STEP_WIDTH, rows_per_thread, warps * WARP_THREADS);
    return shape.blocks > 1 ? shape : (panel_shape){0};
}

size_t cuda_panel_mailbox_bytes(queue *q, view a)
{
    const launch_target *target = cuda_target(q);
    if (best_in_cluster(target, a, max_panel_width(a.type, 1)).blocks > 0)
        return 0;
    return (size_t)(max_grid_blocks(target, a) * a.count) * MAIL_ROUNDS * MAIL_WORDS * sizeof(uint64_t);
}
