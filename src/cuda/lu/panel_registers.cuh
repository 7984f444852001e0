// Factors a panel in the registers of one block, one cluster or one cooperative grid. The time of LU is mostly the
// latency of choosing each pivot, so everything else is kept off that path:
//  - A column takes one trip between the blocks; panel_cluster.cuh and panel_grid.cuh have the two ways.
//  - Only the next column is updated at once. The rest of the update waits until the next offers are in flight.
//  - Rows stay in their threads and track their positions. They move once, when the panel is written back.
//  - The registers shift left a column a step, so the loop needs no unrolling and stays in the instruction cache.
//  - Its rare branches lie out of line, and the compiler is shown that whole warps take the others.
#pragma once

#include "cuda/launch.cuh"
#include "cuda/lu/panel_cluster.cuh"
#include "cuda/lu/panel_grid.cuh"
#include "cuda/lu/panel_rows.cuh"
#include "cuda/lu/panel_staging.cuh"
#include "cuda/ptx/uniform.cuh"

namespace register_panel {

// A thread has 512 bytes of registers for its rows, and an offered row must go in one 16-byte piece a lane.
template <class T> constexpr int width_for(int rows_per_thread)
{
    const int in_registers = 512 / sizeof(T) / rows_per_thread, in_an_offer = sizeof(T) == 16 ? 16 : 32;
    return in_registers < 4 ? 0 : in_registers < in_an_offer ? in_registers : in_an_offer;
}

// The body of a kernel. fill(staged, top) stages a warp's rows from `top`, or starts to copy them there; staged(r) is
// the r-th 32 of them. The first `threads` of each block hold the panel. Any spare warps call `fill` for the same rows
// as those in turn, and return.
template <template <class, int> class Exchange, int WIDTH, int ROWS, class T, class Fill>
__device__ __forceinline__ void factor_staged_panel(Matrix<T> &a, Matrix<int> &pivots, int offset, Matrix<int> &moves,
                                                    int blocks, int threads, uint64_t *mailbox, Fill fill)
{
    auto &shared = *warp_uniform(dynamic_shared<typename Exchange<T, WIDTH>::SharedStorage>());
    const PanelCoords at{kept_in_register(threadIdx.x % WARP), warp_uniform(threadIdx.x % threads / WARP),
                         warp_uniform(threads / WARP), warp_uniform(blockIdx.x % blocks), blocks};
    const int lane = at.lane, width = int(a.cols);
    const int member = blockIdx.x / blocks, top = (at.rank * at.warps + at.warp) * ROWS * WARP;
    constexpr int PITCH = staged_pitch(ROWS);
    T *const first_staged = reinterpret_cast<T *>(&shared + 1) + at.warp * width * PITCH;
    const auto staged = [&](int r) { return Staged<T, WIDTH, PITCH>{first_staged + r * WARP}; };
    a = a.member(member), pivots = pivots.member(member), moves = moves.member(member);
    Exchange<T, WIDTH> exchange(shared, at, mailbox, offset);
    await_previous_kernel();

    fill(staged, top);
    if (warp_uniform(threadIdx.x) >= threads)
        return;
    await_all_copies();
    __syncwarp();
    Rows<T, WIDTH, ROWS> rows;
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
#pragma unroll
        for (int k = 0; k < WIDTH; k++)
            rows.held[r][k] = k < width ? staged(r).entries[k * PITCH + lane] : T{};
        const int row = top + r * WARP + lane;
        rows.lead[r] = rows.held[r][0], rows.multiplier[r] = T{}, rows.position[r] = row < a.rows ? row : -1;
    }

    Pivot<T> pivot{};
    int swapped_with = 0;
#pragma unroll 1
    for (int j = 0; j < width; j++) {
        mark_usual();
        pivot = exchange.find_pivot(rows, j, width - 1 - j, pivot);
        rows.eliminate(pivot, j, first_staged + j * PITCH + lane);
        swapped_with = lane == j ? pivot.position : swapped_with;
    }
    __syncwarp();

#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        staged(r).store(a, rows.position[r], lane);
        if (rows.position[r] >= 0 && rows.position[r] < width)
            moves(rows.position[r], 0) = top + r * WARP + lane;
    }
    if (top == 0 && lane < width) {
        moves(lane, 1) = rows.position[0];
        pivots(lane) = offset + swapped_with;
    }
}

template <template <class, int> class Exchange, class T, int WIDTH, int ROWS>
__global__ void __launch_bounds__(PANEL_THREADS, ROWS == 1 && sizeof(T) <= 8 ? 2 : 1)
    factor_panel(Matrix<T> a, Matrix<int> pivots, int offset, Matrix<int> moves, int blocks, uint64_t *mailbox)
{
    const auto fetch = [&](auto staged, int top) {
#pragma unroll 1
        for (int r = 0; r < ROWS; r++)
            staged(r).fetch(a, top + r * WARP, threadIdx.x % WARP);
    };
    factor_staged_panel<Exchange, WIDTH, ROWS>(a, pivots, offset, moves, blocks, blockDim.x, mailbox, fetch);
}

// Calls `function` with the compiled number of rows a thread, or returns `otherwise` if there is none.
template <template <class, int> class Exchange, class T, int ROWS = 1, class Result, class Function>
Result for_rows(int rows_per_thread, Result otherwise, Function function)
{
    if constexpr (ROWS > MAX_PANEL_ROWS_PER_THREAD || width_for<T>(ROWS) < Exchange<T, 8>::MIN_WIDTH)
        return otherwise;
    else if (rows_per_thread == ROWS)
        return function(std::integral_constant<int, ROWS>{});
    else
        return for_rows<Exchange, T, 2 * ROWS>(rows_per_thread, otherwise, function);
}

template <template <class, int> class Exchange, class T>
cudaError_t launch_typed(const launch_target *target, panel_shape shape, const panel_request &request)
{
    const view panel = request.panel;
    shape.width = int(panel.cols);
    // A lone cluster asks for nearly all the shared memory, which keeps away the neighbours that would slow it.
    const bool is_lone = panel.count == 1 && shape.blocks > 1 && !shape.in_grid;
    const Grid grid{
        shape.blocks * panel.count, shape.threads,
        size_t(larger(panel_shared_bytes(panel.type, shape), is_lone ? target->limits.block_shared / 16 * 15 : 0)),
        shape.in_grid ? 1 : int(shape.blocks), shape.in_grid};
    return for_rows<Exchange, T>(shape.rows_per_thread, cudaErrorInvalidValue, [&](auto rows) {
        return launch<factor_panel<Exchange, T, width_for<T>(rows), rows>>(
            target, grid, Matrix<T>(panel), Matrix<int>(request.pivots), int(request.offset),
            Matrix<int>(request.moves), int(shape.blocks), static_cast<uint64_t *>(request.mailbox));
    });
}

// Each exchange has its instances in a file of its own, so that they compile side by side.
template <template <class, int> class Exchange>
cudaError_t launch_with(const launch_target *target, panel_shape shape, const panel_request &request)
{
    return for_type(request.panel.type,
                    [&](auto zero) { return launch_typed<Exchange, decltype(zero)>(target, shape, request); });
}

} // namespace register_panel
