// Brings a slab of up to 32 columns up to date with a factored panel of 32, without changing it until the end: its rows
// are read from where the panel's moves would take them, U is solved for in shared memory, and the rest is a product on
// the FP64 tensor cores whose operands go straight from L2 into registers.
#pragma once

#include "cuda/lu/dense.cuh"
#include "cuda/ptx/cluster.cuh"
#include "cuda/ptx/uniform.cuh"
#include "cuda/trsm/slab.cuh"

constexpr int STEP_WIDTH = 2 * STRIP_ROWS;

// The panel's moves, one a lane.
struct LaneMoves {
    int source, destination;

    __device__ explicit LaneMoves(const Matrix<int> &moves)
        : source(moves(threadIdx.x % WARP, 0)), destination(moves(threadIdx.x % WARP, 1))
    {
    }

    // The lane whose move goes with this lane's row of a strip.
    __device__ static int own_row(int warp) { return warp * STRIP_ROWS + threadIdx.x % STRIP_ROWS; }
};

// 16 rows of a slab and of the panel, as the tensor cores take them. The product is transposed where the slab runs
// along its rows, so that eight lanes always read neighbouring entries of it.
// The order of the depth, and of a transposed product's rows, keeps the lanes apart in the banks of shared memory.
template <class T, Layout LAYOUT> struct UpdatePiece {
    using View = Dense<T, LAYOUT>;
    using Run = typename View::Run;
    static constexpr bool BY_ROWS = View::BY_ROWS;
    static constexpr int RUN = View::RUN, ROWS = BY_ROWS ? 4 : 2, COLS = 16 / ROWS;
    // Entry [q][j] of a lane is that of U in row depth(q) and column spread(j).
    using Upper = double[8][4];
    Run lower_runs[2][8 / RUN], runs[ROWS][COLS / RUN];

    __device__ static int depth(int q) { return q / 4 * STRIP_ROWS + Square<T>::col(q % 4); }
    __device__ static int spread(int i) { return (threadIdx.x % WARP / 4 + i / RUN * 8) * RUN + i % RUN; }
    __device__ static int paired(int i) { return i / 2 * 8 + threadIdx.x % 4 * 2 + i % 2; }
    __device__ static int shuffled(unsigned pair, int i) { return (pair / RUN * 4 + i) * RUN + pair % RUN; }
    __device__ static int row(int i) { return BY_ROWS ? shuffled(threadIdx.x % 4, i) : spread(i); }
    __device__ static int col(int j) { return BY_ROWS ? spread(j) : paired(j); }
    __device__ static int lower_row(int half)
    {
        return BY_ROWS ? shuffled(threadIdx.x % WARP / 8, 2 * half + threadIdx.x / 4 % 2) : spread(half);
    }

    __device__ T lower(int half, int q) const { return lower_runs[half][q / RUN].entries[q % RUN]; }

    __device__ void fetch(const View &done, const View &slab, int top, LaneMoves moves)
    {
#pragma unroll
        for (int e = 0; e < 16; e += RUN)
            lower_runs[e / 8][e % 8 / RUN] = done.run(min(top + lower_row(e / 8), done.rows - 1), depth(e % 8));
        int sources[ROWS];
#pragma unroll
        for (int i = 0; i < ROWS; i++)
            sources[i] = min(top + row(i), slab.rows - 1);
        // A row that has become a pivot row has been replaced by one of the top rows.
        for (unsigned lanes = __ballot_sync(ALL_LANES, unsigned(moves.destination - top) < STRIP_ROWS); lanes;
             lanes &= lanes - 1) {
            const int from = __ffs(lanes) - 1, to = from_lane(moves.destination, from);
#pragma unroll
            for (int i = 0; i < ROWS; i++)
                sources[i] = top + row(i) == to ? from : sources[i];
        }
#pragma unroll
        for (int e = 0; e < 16; e += RUN)
            runs[e / COLS][e % COLS / RUN] =
                col(e % COLS) < slab.cols ? slab.run(sources[e / COLS], col(e % COLS)) : Run{};
    }

    // Calls deliver(row, column, run) for each of the lane's updated runs, those beyond the slab's edges too.
    template <class Deliver> __device__ void update(const Upper &u, Deliver deliver) const
    {
        // The sums of all four mma tiles at once would spill. A half has two of the lane's rows and four columns.
#pragma unroll
        for (int half = 0; half < 2; half++) {
            const int top = BY_ROWS ? 2 * half : 0, left = BY_ROWS ? 0 : 4 * half;
            double sums[2][4] = {};
#pragma unroll
            for (int e = 0; e < 8; e++) {
                const int tile = e % 2, q = e - tile, j = BY_ROWS ? 2 * tile : 2 * half + tile;
                if constexpr (BY_ROWS)
                    mma_m16n8k8(sums[tile], {u[q][j], u[q][j + 1], u[q + 1][j], u[q + 1][j + 1]},
                                {lower(half, q), lower(half, q + 1)});
                else
                    mma_m16n8k8(sums[tile], {lower(0, q), lower(1, q), lower(0, q + 1), lower(1, q + 1)},
                                {u[q][j], u[q + 1][j]});
            }
#pragma unroll
            for (int e = 0; e < 8; e += RUN) {
                const int i = e / 4;
                Run run = runs[top + i][(left + e % 4) / RUN];
#pragma unroll
                for (int j = e % 4; j < e % 4 + RUN; j++)
                    run.entries[j % RUN] =
                        T(run.entries[j % RUN] - sums[j / 2][BY_ROWS ? j % 2 * 2 + i : i * 2 + j % 2]);
                deliver(row(top + i), col(left + e % 4), run);
            }
        }
    }
};

// Leaves the slab's rows of U in `strips`. The whole block calls it, with at least two warps. meanwhile() runs
// while the pivot rows are on their way.
template <class T, Layout LAYOUT, class Meanwhile>
__device__ __forceinline__ void solve_upper(Strip<T> *strips, const Dense<T, LAYOUT> &done,
                                            const Dense<T, LAYOUT> &slab, LaneMoves moves, bool is_shared,
                                            Meanwhile meanwhile)
{
    const int warp = warp_uniform(threadIdx.x / WARP);
    Square<T> square{};
    if (warp < 2) {
        square.fetch(done.general(), warp, warp, true);
        Passage<T>{slab.general(), strips[warp]}.load(from_lane(moves.source, LaneMoves::own_row(warp)));
        strips[warp].take_diagonal(square, STRIP_ROWS, true);
        square.fetch(done.general(), 1, 0, true);
    }
    meanwhile();
    await_all_copies();
    __syncwarp();
    if (is_shared)
        sync_cluster();
#pragma unroll 1
    for (int turn = 0; turn < 2; turn++) {
        if (warp == turn) {
            MmaSums<T> sums(strips[warp]);
            if (turn > 0)
                sums.subtract(square, strips[0], strips[warp].diagonal);
            strips[warp].solve(sums, true);
        }
        __syncthreads();
    }
}

// The whole block calls it, and U is left in `strips`. Each warp updates one or two pieces from `top`, and again every
// `step` rows up to `end`, by calling deliver(the slab, row, column, run). If the blocks of a cluster share the slab,
// none delivers before all have read the pivot rows.
template <int PIECES, class T, Layout LAYOUT, class Deliver>
__device__ __forceinline__ void update_slab(Strip<T> *strips, const Dense<T, LAYOUT> &done,
                                            const Dense<T, LAYOUT> &slab, const Matrix<int> &done_moves, int top,
                                            int step, int end, bool is_shared, Deliver deliver)
{
    using Piece = UpdatePiece<T, LAYOUT>;
    const LaneMoves moves(done_moves);
    Piece pieces[PIECES];
    solve_upper(strips, done, slab, moves, is_shared, [&] {
#pragma unroll
        for (int piece = 0; piece < PIECES; piece++)
            pieces[piece].fetch(done, slab, top + piece * STRIP_ROWS, moves);
    });

    typename Piece::Upper u;
#pragma unroll
    for (int e = 0; e < 32; e++)
        u[e / 4][e % 4] = strips[e / 16].entries[Piece::depth(e / 4 % 4)][Piece::spread(e % 4)];
#pragma unroll 1
    for (; top < end; top += step)
#pragma unroll
        for (int piece = 0; piece < PIECES; piece++) {
            const int first = top + piece * STRIP_ROWS;
            const Dense<T, LAYOUT> own = slab.renewed();
            pieces[piece].update(u, [&](int row, int col, auto run) { deliver(own, first + row, col, run); });
            if (top + step < end)
                pieces[piece].fetch(done.renewed(), slab.renewed(), first + step, moves);
        }
}

// Stores the rows of U, once no block has the old top rows still to read.
template <class T, Layout LAYOUT> __device__ void store_upper(Strip<T> *strips, const Dense<T, LAYOUT> &slab)
{
    if (const int warp = threadIdx.x / WARP; warp < 2)
        Passage<T>{slab.general(), strips[warp]}.store(LaneMoves::own_row(warp));
}

// Only makes the moves. The whole block calls it.
template <class T, Layout LAYOUT>
__device__ void move_slab(Strip<T> *strips, const Dense<T, LAYOUT> &slab, const Matrix<int> &done_moves)
{
    const int warp = threadIdx.x / WARP, own_row = LaneMoves::own_row(warp);
    const Passage<T> passage{slab.general(), strips[warp % 2]};
    Leaving<T> leaving{};
    if (warp < 2) {
        leaving.take(passage, own_row);
        passage.load(done_moves(own_row, 0));
        await_all_copies();
    }
    __syncthreads();
    if (warp < 2)
        leaving.put(passage, done_moves(own_row, 1), STEP_WIDTH);
    store_upper(strips, slab);
}
