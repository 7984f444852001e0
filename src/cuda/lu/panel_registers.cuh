// Factors a panel in the registers of one thread-block cluster. The time of LU is mostly the latency of choosing each
// pivot, so everything else is kept off that path:
//  - Each block sends its best row straight into the others' shared memory (st.async), so a column takes one trip
//    and no cluster-wide barrier.
//  - Only the next column is updated at once. The rest of the update waits until the next offers are in flight, and
//    the one row that is sent catches up on the way.
//  - Rows stay in their threads and track their positions. They move once, when the panel is written back.
//  - The registers shift left a column a step, so the loop needs no unrolling and stays in the instruction cache.
#pragma once

#include "cuda/launch.cuh"
#include "cuda/lu/panel_rows.cuh"
#include "cuda/lu/panel_staging.cuh"

#include <cstring>

namespace register_panel {

// A thread has 512 bytes of registers for its rows, and an offered row must go in one 16-byte piece a lane.
template <class T> constexpr int width_for(int rows_per_thread)
{
    const int in_registers = 512 / sizeof(T) / rows_per_thread, in_an_offer = sizeof(T) == 16 ? 16 : 32;
    return in_registers < 4 ? 0 : in_registers < in_an_offer ? in_registers : in_an_offer;
}

template <class T, int WIDTH, int ROWS>
__global__ void __launch_bounds__(PANEL_THREADS, ROWS == 1 && sizeof(T) <= 8 ? 2 : 1)
    factor_panel(Matrix<T> a, Matrix<int> pivots, int offset, Matrix<int> moves, int cluster)
{
    using OwnStaged = Staged<T, WIDTH>;
    constexpr int PACK = Pack<T>::SIZE, PIECES = Slot<T, WIDTH>::PIECES;
    constexpr int ROW_PIECES = WIDTH / PACK;
    static_assert(PIECES <= WARP && WIDTH % PACK == 0);
    auto &exchange = *kept_in_register(dynamic_shared<Exchange<T, WIDTH>>());
    const int lane = kept_in_register(threadIdx.x % WARP), warp = kept_in_register(threadIdx.x / WARP);
    const int warps = kept_in_register(blockDim.x / WARP), blocks = kept_in_register(cluster);
    const int rank = kept_in_register(blockIdx.x % cluster), width = kept_in_register(int(a.cols));
    const int member = blockIdx.x / cluster, top = (rank * warps + warp) * ROWS * WARP;
    OwnStaged *staged = reinterpret_cast<OwnStaged *>(&exchange + 1) + warp * ROWS;
    a = a.member(member), pivots = pivots.member(member), moves = moves.member(member);
    exchange.prepare(blocks);
    await_previous_kernel();

#pragma unroll 1
    for (int r = 0; r < ROWS; r++)
        staged[r].fetch(a, top + r * WARP, lane);
    await_all_copies();
    __syncwarp();
    Rows<T, WIDTH, ROWS> rows;
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
#pragma unroll
        for (int k = 0; k < WIDTH; k++)
            rows.held[r][k] = staged[r].entries[k * OwnStaged::PITCH + lane];
        const int row = top + r * WARP + lane;
        rows.lead[r] = rows.held[r][0], rows.multiplier[r] = T{}, rows.position[r] = row < a.rows ? row : -1;
    }

    const unsigned piece_index = min(lane, PIECES - 1);
    Pivot<T, WIDTH> pivot{};
    // A lane sends its piece while more columns than this are left, since those of finished columns are of no use.
    const bool sends = lane < PIECES && warp * SENDS_PER_WARP < blocks;
    const int columns_before_piece = lane < ROW_PIECES ? lane * PACK : -1;
    [[maybe_unused]] const int sends_above = kept_in_register(sends ? columns_before_piece : WIDTH);
    int swapped_with = 0;
#pragma unroll 1
    for (int j = 0; j < width; j++) {
        const int live = width - 1 - j;
        Round<T, WIDTH> &round = exchange.round(j);
        const T *const last_pivot_row = exchange.round(j - 1).from_blocks[pivot.slot].offer.row;
        Pack<T> above;
#pragma unroll
        for (int e = 0; e < PACK; e++)
            above.entries[e] = last_pivot_row[(piece_index * PACK + e + 1) % WIDTH];
        rows.nominate(round.from_warps[warp], j, live, lane);
        __syncthreads();

        const Pack<T> piece = best_piece(round, lane, piece_index, above);
        if (!COMPILED_WITH(GPU_CLUSTERS) || blocks == 1) {
            if (lane < PIECES)
                reinterpret_cast<Pack<T> *>(&round.from_blocks[warp].offer)[lane] = piece;
            __syncwarp();
            pivot = Pivot<T, WIDTH>::of(round, warp);
            rows.catch_up(last_pivot_row, live);
        } else {
#if COMPILED_WITH(GPU_CLUSTERS)
            uint4 bits;
            memcpy(&bits, &piece, sizeof bits);
            if (live > sends_above) {
#pragma unroll
                for (int i = 0; i < SENDS_PER_WARP; i++)
                    st_async(warp * SENDS_PER_WARP + i,
                             reinterpret_cast<uint4 *>(&round.from_blocks[rank].offer) + lane, bits, &round.arrived);
            }
            if (warp == warps - 1 && lane == 0)
                round.arrived.arrive_expecting(blocks * 16 * (PIECES - ROW_PIECES + unsigned(live + PACK - 1) / PACK));
            __syncwarp();
            rows.catch_up(last_pivot_row, live);
            round.arrived.await(unsigned(j) / exchange.ROUNDS % 2);
            pivot = read_best(round.from_blocks, lane, [&](unsigned best) { return Pivot<T, WIDTH>::of(round, best); });
#endif
        }
        rows.eliminate(pivot, j, staged->entries + j * OwnStaged::PITCH + lane, WIDTH * OwnStaged::PITCH);
        swapped_with = lane == j ? pivot.position : swapped_with;
    }
    __syncwarp();

#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        staged[r].store(a, rows.position[r], lane);
        if (rows.position[r] >= 0 && rows.position[r] < width)
            moves(rows.position[r], 0) = top + r * WARP + lane;
    }
    if (top == 0 && lane < width) {
        moves(lane, 1) = rows.position[0];
        pivots(lane) = offset + swapped_with;
    }
}

// Calls `function` with the type and the compiled number of rows a thread, or returns `otherwise` if there is none.
template <class T, int ROWS = 1, class Result, class Function>
Result for_rows(int rows_per_thread, Result otherwise, Function function)
{
    if constexpr (ROWS > MAX_PANEL_ROWS_PER_THREAD || width_for<T>(ROWS) == 0)
        return otherwise;
    else if (rows_per_thread == ROWS)
        return function(std::integral_constant<int, ROWS>{});
    else
        return for_rows<T, 2 * ROWS>(rows_per_thread, otherwise, function);
}

template <class T>
cudaError_t launch_typed(const launch_target *target, panel_shape shape, view panel, view pivots, int64_t offset,
                         view moves)
{
    const Grid grid{shape.blocks * panel.count, shape.threads, panel_shared_bytes(panel.type, shape),
                    int(shape.blocks)};
    return for_rows<T>(shape.rows_per_thread, cudaErrorInvalidValue, [&](auto rows) {
        return launch<factor_panel<T, width_for<T>(rows), rows>>(target, grid, Matrix<T>(panel), Matrix<int>(pivots),
                                                                 int(offset), Matrix<int>(moves), grid.cluster);
    });
}

// The complex instances are in panel_registers_complex.cu, so that they compile beside the real ones.
cudaError_t launch_complex(const launch_target *target, panel_shape shape, view panel, view pivots, int64_t offset,
                           view moves);

} // namespace register_panel
