// Brings a slab of up to 32 columns up to date with a factored panel of 32, without changing it until the end: its rows
// are read from where the panel's moves would take them, U is solved for in shared memory, and the rest is a product on
// the FP64 tensor cores whose operands go straight from L2 into registers.
#pragma once

#include "cuda/ptx/cluster.cuh"
#include "cuda/trsm/slab.cuh"

constexpr int STEP_WIDTH = 2 * STRIP_ROWS;

// A matrix whose rows or columns are contiguous, and whose offsets fit 32 bits, which saves registers.
template <class T, bool BY_ROWS> struct Dense {
    T *data;
    int rows, cols, pitch;

    explicit Dense(view a)
        : data(static_cast<T *>(a.data)), rows(int(a.rows)), cols(int(a.cols)),
          pitch(int(BY_ROWS ? a.row_stride : a.col_stride))
    {
    }

    __device__ T &operator()(int row, int col) const { return data[BY_ROWS ? row * pitch + col : col * pitch + row]; }

    __device__ Dense slab(int index) const
    {
        Dense part = *this;
        part.data += int64_t(index) * WARP * (BY_ROWS ? 1 : pitch), part.cols = min(WARP, cols - index * WARP);
        return part;
    }

    // The same, which the compiler takes for a new one. It would otherwise keep an address for each column in a loop.
    __device__ Dense renewed() const
    {
        Dense same = *this;
        same.pitch = kept_in_register(pitch);
        return same;
    }

    __device__ Matrix<T> general() const
    {
        Matrix<T> a{};
        a.data = data, a.rows = rows, a.cols = cols, a.along_rows = BY_ROWS;
        a.row_stride = BY_ROWS ? pitch : 1, a.col_stride = BY_ROWS ? 1 : pitch;
        return a;
    }
};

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
template <class T, bool BY_ROWS> struct UpdatePiece {
    static constexpr int ROWS = BY_ROWS ? 4 : 2, COLS = 16 / ROWS;
    // Entry [q][j] of a lane is minus that of U in row lane % 4 + 4 q and column lane / 4 + 8 j.
    using Upper = double[8][4];
    T lower[2][8], entries[ROWS][COLS];

    __device__ static int spread(int i) { return threadIdx.x % WARP / 4 + 8 * i; }
    __device__ static int paired(int i) { return i / 2 * 8 + threadIdx.x % 4 * 2 + i % 2; }
    __device__ static int row(int i) { return BY_ROWS ? paired(i) : spread(i); }
    __device__ static int col(int j) { return BY_ROWS ? spread(j) : paired(j); }

    __device__ void fetch(const Dense<T, BY_ROWS> &done, const Dense<T, BY_ROWS> &slab, int top, LaneMoves moves)
    {
#pragma unroll
        for (int e = 0; e < 16; e++)
            lower[e / 8][e % 8] = done(min(top + spread(e / 8), done.rows - 1), threadIdx.x % 4 + 4 * (e % 8));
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
        for (int e = 0; e < 16; e++)
            entries[e / COLS][e % COLS] = col(e % COLS) < slab.cols ? slab(sources[e / COLS], col(e % COLS)) : T{};
    }

    // Calls deliver(row, column, entry) for each of the lane's updated entries, those beyond the slab's edges too.
    template <class Deliver> __device__ void update(const Upper &u, Deliver deliver) const
    {
        const auto i_of = [](int tile, int e) { return BY_ROWS ? tile % 2 * 2 + e % 2 : e / 2; };
        const auto j_of = [](int tile, int e) { return BY_ROWS ? tile / 2 * 2 + e / 2 : tile * 2 + e % 2; };
        double sums[4][4];
#pragma unroll
        for (int e = 0; e < 16; e++)
            sums[e / 4][e % 4] = entries[i_of(e / 4, e % 4)][j_of(e / 4, e % 4)];
#pragma unroll
        for (int q = 0; q < 8; q += 2)
#pragma unroll
            for (int tile = 0; tile < 4; tile++) {
                const int j = tile / 2 * 2;
                if constexpr (BY_ROWS)
                    mma_m16n8k8(sums[tile], {u[q][j], u[q][j + 1], u[q + 1][j], u[q + 1][j + 1]},
                                {lower[tile % 2][q], lower[tile % 2][q + 1]});
                else
                    mma_m16n8k8(sums[tile], {lower[0][q], lower[1][q], lower[0][q + 1], lower[1][q + 1]},
                                {u[q][tile], u[q + 1][tile]});
            }
#pragma unroll
        for (int e = 0; e < 16; e++)
            deliver(row(i_of(e / 4, e % 4)), col(j_of(e / 4, e % 4)), T(sums[e / 4][e % 4]));
    }
};

// The whole block calls it, with at least two warps, and U is left in `strips`. Each warp updates one or two pieces
// from `top`, and again every `step` rows up to `end`, by calling deliver(the slab, row, column, entry). If the blocks
// of a cluster share the slab, none delivers before all have read the pivot rows.
template <int PIECES, class T, bool BY_ROWS, class Deliver>
__device__ __forceinline__ void update_slab(Strip<T> *strips, const Dense<T, BY_ROWS> &done,
                                            const Dense<T, BY_ROWS> &slab, const Matrix<int> &done_moves, int top,
                                            int step, int end, bool is_shared, Deliver deliver)
{
    const int warp = from_lane(int(threadIdx.x / WARP), 0), lane = threadIdx.x % WARP;
    const LaneMoves moves(done_moves);
    Square<T> square{};
    if (warp < 2) {
        square.fetch(done.general(), warp, warp, true);
        Passage<T>{slab.general(), strips[warp]}.load(from_lane(moves.source, LaneMoves::own_row(warp)));
        strips[warp].take_diagonal(square, STRIP_ROWS, true);
        square.fetch(done.general(), 1, 0, true);
    }
    UpdatePiece<T, BY_ROWS> pieces[PIECES];
    pieces[0].fetch(done, slab, top, moves);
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

    // The solve has no registers to spare for the second piece.
    if constexpr (PIECES > 1)
        pieces[1].fetch(done, slab, top + STRIP_ROWS, moves);
    typename UpdatePiece<T, BY_ROWS>::Upper u;
#pragma unroll
    for (int e = 0; e < 32; e++)
        u[e / 4][e % 4] = -strips[e / 16].entries[lane % 4 + e / 4 % 4 * 4][lane / 4 + 8 * (e % 4)];
#pragma unroll 1
    for (; top < end; top += step)
#pragma unroll
        for (int piece = 0; piece < PIECES; piece++) {
            const int first = top + piece * STRIP_ROWS;
            const Dense<T, BY_ROWS> own = slab.renewed();
            pieces[piece].update(u, [&](int row, int col, T entry) { deliver(own, first + row, col, entry); });
            if (top + step < end)
                pieces[piece].fetch(done.renewed(), slab.renewed(), first + step, moves);
        }
}

// Stores the rows of U, once no block has the old top rows still to read.
template <class T, bool BY_ROWS> __device__ void store_upper(Strip<T> *strips, const Dense<T, BY_ROWS> &slab)
{
    if (const int warp = threadIdx.x / WARP; warp < 2)
        Passage<T>{slab.general(), strips[warp]}.store(LaneMoves::own_row(warp));
}

// Only makes the moves. The whole block calls it.
template <class T, bool BY_ROWS>
__device__ void move_slab(Strip<T> *strips, const Dense<T, BY_ROWS> &slab, const Matrix<int> &done_moves)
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
