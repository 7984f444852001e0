/* The thresholds between LU's block sizes and panel kernels. */
#include "cuda/lu/tuning.h"

#include "cuda/batched/small.h"
#include "cuda/runtime/stream.h"

enum {
    MANY_MEMBERS = 16, /* with this many matrices the device is full, and latency stops mattering */
    MAX_SIZE_WITHOUT_LOOK_AHEAD = 512,
    WIDE_STRIP = 128, /* an inner block whose products are worth their traffic, for where panels aren't the limit */
    WIDE_STRIPS_ABOVE = 10000,
    MIN_SIZE_BY_ROWS = 1500, /* from here, swapping whole cache lines pays for two transpositions */
    MAX_SIZE_WITH_IDLE_TIME = 8000,
    SMALL_PANEL_THREADS = 128,
    WARP_THREADS = 32
};

static int64_t outer_block(int64_t size)
{
    return size > 24000 ? 1024 : size > 10000 ? 512 : size > 4096 ? 256 : 128;
}

lu_tuning cuda_tune_lu(queue *q, view a)
{
    int64_t size = smaller(a.rows, a.cols);
    if (a.rows <= cuda_small_panel_size(q, a))
        return (lu_tuning){size, size, false, false};
    bool many = a.count >= MANY_MEMBERS;
    return (lu_tuning){size <= MAX_SIZE_WITHOUT_LOOK_AHEAD ? size : outer_block(size),
                       many || a.rows > WIDE_STRIPS_ABOVE ? WIDE_STRIP : max_panel_width(a.type, 1),
                       many || size >= MIN_SIZE_BY_ROWS, !many && size <= MAX_SIZE_WITH_IDLE_TIME};
}

static panel_shape shape_with(view a, int rows_per_thread, int max_threads)
{
    int64_t threads = divide_up(a.rows, rows_per_thread), blocks = divide_up(threads, max_threads);
    blocks = blocks > 1 ? round_up(blocks, SENDS_PER_WARP) : 1;
    return (panel_shape){max_panel_width(a.type, rows_per_thread), rows_per_thread,
                         (int)round_up(divide_up(threads, blocks), WARP_THREADS), blocks};
}

static bool fits(const launch_target *target, view a, panel_shape shape)
{
    return shape.width > 0 &&
           shape.blocks <= smaller(target->max_cluster, shape.threads / WARP_THREADS * SENDS_PER_WARP) &&
           panel_shared_bytes(a.type, shape) <= (size_t)target->shared_bytes;
}

/* A single block saves the trip between blocks at each column. Failing that, small blocks agree on a pivot soonest. */
panel_shape choose_panel_shape(const launch_target *target, view a)
{
    int widest = max_panel_width(a.type, 1);
    panel_shape solo = shape_with(a, a.rows <= PANEL_THREADS ? 1 : 2, PANEL_THREADS);
    if (solo.blocks == 1 && (a.rows <= SMALL_PANEL_THREADS || a.count >= MANY_MEMBERS) && fits(target, a, solo))
        return solo;
    for (int rows_per_thread = 1; rows_per_thread <= 2 && a.count < MANY_MEMBERS; rows_per_thread *= 2) {
        panel_shape small = shape_with(a, rows_per_thread, SMALL_PANEL_THREADS);
        if (small.width == widest && fits(target, a, small))
            return small;
    }
    for (int rows_per_thread = 1; rows_per_thread <= MAX_PANEL_ROWS_PER_THREAD; rows_per_thread *= 2) {
        panel_shape large = shape_with(a, rows_per_thread, PANEL_THREADS);
        if (fits(target, a, large))
            return large;
    }
    return (panel_shape){GLOBAL_PANEL_WIDTH, 0, 0, 0};
}
