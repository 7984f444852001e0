// Factors a narrow panel of any height where it lies, in global memory. A column takes two launches: the whole grid
// eliminates the column before and nominates pivots, then one block picks among them and swaps. This is for panels
// that don't fit in registers, or whose cooperative grid can't be had. The panel is best kept narrow, because
// each step reads and writes all of the columns to its right.
#include "cuda/launch.cuh"
#include "cuda/lu/launchers.h"
#include "cuda/lu/pivot.cuh"

namespace {

constexpr int THREADS = 256, WARPS = THREADS / WARP;

template <class T> __device__ Candidate<T> best_in_block(Candidate<T> mine)
{
    __shared__ Candidate<T> warp_bests[WARPS];
    const int lane = threadIdx.x % WARP;
    if (lane == best_lane(mine))
        warp_bests[threadIdx.x / WARP] = mine;
    __syncthreads();
    return warp_bests[best_lane(lane < WARPS ? warp_bests[lane] : Candidate<T>::none()) % WARPS];
}

template <class T>
__global__ void __launch_bounds__(THREADS)
    eliminate_and_nominate(Matrix<T> a, int col, Candidate<T> *nominees, int blocks)
{
    const int64_t row = int64_t(blockIdx.x % blocks) * THREADS + threadIdx.x;
    await_previous_kernel();
    a = a.member(blockIdx.x / blocks);
    const bool below = row >= col && row < a.rows;
    if (below && col > 0) {
        const T multiplier = pivot_divisor(a(col - 1, col - 1)).divide(a(row, col - 1));
#pragma unroll 1
        for (int first = col; first < a.cols; first += GLOBAL_PANEL_WIDTH) {
            T entries[GLOBAL_PANEL_WIDTH];
#pragma unroll
            for (int k = 0; k < GLOBAL_PANEL_WIDTH; k++)
                if (first + k < a.cols)
                    entries[k] = multiply_add(-multiplier, a(col - 1, first + k), a(row, first + k));
#pragma unroll
            for (int k = 0; k < GLOBAL_PANEL_WIDTH; k++)
                if (first + k < a.cols)
                    a(row, first + k) = entries[k];
        }
        a(row, col - 1) = multiplier;
    }
    if (col == a.cols)
        return;
    const Candidate<T> best = best_in_block(below ? Candidate<T>::of(a(row, col), int(row)) : Candidate<T>::none());
    if (threadIdx.x == 0)
        nominees[blockIdx.x] = best;
}

template <class T>
__global__ void __launch_bounds__(THREADS)
    pick_and_swap(Matrix<T> a, int col, const Candidate<T> *nominees, int blocks, Matrix<int> pivots, int offset)
{
    await_previous_kernel();
    a = a.member(blockIdx.x);
    Candidate<T> best = Candidate<T>::none();
    for (int i = threadIdx.x; i < blocks; i += THREADS)
        if (const Candidate<T> nominee = nominees[int64_t(blockIdx.x) * blocks + i]; nominee.beats(best))
            best = nominee;
    const int pivot = best_in_block(best).position;
    if (const int k = threadIdx.x; k < a.cols) {
        const T displaced = a(col, k);
        a(col, k) = a(pivot, k);
        a(pivot, k) = displaced;
    }
    if (threadIdx.x == 0)
        pivots.member(blockIdx.x)(col) = offset + pivot;
}

} // namespace

extern "C" size_t global_panel_scratch_bytes(view panel)
{
    return divide_up(panel.rows, THREADS) * panel.count * sizeof(Candidate<double>);
}

extern "C" cudaError_t launch_global_panel(const launch_target *target, view panel, view pivots, int64_t offset,
                                           void *scratch)
{
    const int blocks = int(divide_up(panel.rows, THREADS));
    return for_type(panel.type, [&](auto zero) {
        using T = decltype(zero);
        const Matrix<T> a(panel);
        auto *nominees = static_cast<Candidate<T> *>(scratch);
        cudaError_t error = cudaSuccess;
        for (int col = 0; col <= panel.cols && error == cudaSuccess; col++) {
            error =
                launch<eliminate_and_nominate<T>>(target, {blocks * panel.count, THREADS}, a, col, nominees, blocks);
            if (col < panel.cols && error == cudaSuccess)
                error = launch<pick_and_swap<T>>(target, {panel.count, THREADS}, a, col, nominees, blocks,
                                                 Matrix<int>(pivots), int(offset));
        }
        return error;
    });
}
