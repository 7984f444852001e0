// The tasks of checking/device on a GPU. They are short, so what counts is that none needs the host.
#include "cuda/checks/checks.h"
#include "cuda/launch.cuh"
#include "cuda/ptx/prefetch.cuh"
#include "cuda/skip.cuh"

#include "checking/device/perform.h"

namespace {

constexpr int MAX_THREADS = 1024, ROWS_A_THREAD = 4;

__device__ double across_warp(double mine, bool takes_largest)
{
    for (int distance = WARP / 2; distance > 0; distance /= 2) {
        const double other = __shfl_xor_sync(ALL_LANES, mine, distance);
        mine = takes_largest ? worse(mine, other) : mine + other;
    }
    return mine;
}

__device__ double across_block(double mine, bool takes_largest)
{
    __shared__ double parts[MAX_THREADS / WARP];
    const unsigned lane = threadIdx.x % WARP;
    mine = across_warp(mine, takes_largest);
    __syncthreads();
    if (lane == 0)
        parts[threadIdx.x / WARP] = mine;
    __syncthreads();
    return across_warp(lane < blockDim.x / WARP ? parts[lane] : takes_largest ? -INFINITY : 0, takes_largest);
}

// A task's loops have one load in flight for each thread, too few to keep memory busy, so refinement's columns are
// prefetched whole.
__device__ void prefetch_columns(const task &t, int64_t col, int64_t member)
{
    const refine_task &r = t.refine;
    const view *columns = t.kind == TASK_CORRECT         ? (threadIdx.x ? &r.step : &r.solution)
                          : t.kind == TASK_REVIEW        ? (threadIdx.x ? &r.residual : &r.size)
                          : t.kind == TASK_START_COLUMN  ? &r.b
                          : t.kind == TASK_FINISH_COLUMN ? &r.solution
                                                         : nullptr;
    if (threadIdx.x < 2 && columns && col < columns->cols && columns->row_stride == 1 && columns->rows > 4 * WARP)
        prefetch_to_l2(column_of(columns, col, member).data,
                       int(smaller(columns->rows, 1 << 14) * entry_bytes(columns->type)));
}

__global__ __launch_bounds__(MAX_THREADS) void perform(const __grid_constant__ task t, const int32_t *skip)
{
    await_previous_kernel();
    if (is_skipped(skip))
        return;
    const unsigned cols = unsigned(t.extent.cols);
    prefetch_columns(t, blockIdx.x % cols, blockIdx.x / cols);
    perform_task(&t, blockIdx.x % cols, blockIdx.x / cols);
}

} // namespace

TASK_FUNCTION int64_t thread_rank(void)
{
    return threadIdx.x;
}

TASK_FUNCTION int64_t thread_count(void)
{
    return blockDim.x;
}

TASK_FUNCTION double block_max(double mine)
{
    return across_block(mine, true);
}

TASK_FUNCTION double block_sum(double mine)
{
    return across_block(mine, false);
}

TASK_FUNCTION void clear_flag(int32_t *flag)
{
    *flag = 0;
}

cudaError_t launch_task(const launch_target *target, const task *t, const int32_t *skip)
{
    // With many columns, smaller blocks hide each other's reductions.
    const int most = t->extent.cols > 2 * target->multiprocessors ? MAX_THREADS / 4 : MAX_THREADS;
    const int threads = int(smaller(round_up(divide_up(t->extent.rows, ROWS_A_THREAD), WARP), most));
    return launch<perform>(target, Grid{t->extent.cols * t->extent.count, threads}, *t, skip);
}
