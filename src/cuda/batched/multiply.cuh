// Products of small matrices. A warp brings a few members of each operand into shared memory, with all of its loads in
// flight together, and each lane makes a 4 x 4 or 4 x 8 block of one product. Memory is the limit.
#pragma once

#include "cuda/batched/tile.cuh"

namespace batched {
namespace {

template <class T> struct MultiplyJob {
    Lines<T> a, b, c;
    int rows, cols, depth;
    int64_t count;
    T alpha, beta;
};

// A subwarp is a grid of lanes, SIZE / 4 high.
template <class Entry, int Size> struct ProductShape {
    using T = Entry;
    static constexpr int SIZE = Size, WARPS = 1, THREADS = WARP, GROUPS = sizeof(T) * SIZE > 256 ? 1 : 2,
                         BLOCK = GROUPS * THREADS;
    static constexpr int HEIGHT = SIZE / 4, WIDTH = HEIGHT < 4 ? HEIGHT : 4;
    static constexpr int ROWS = SIZE / HEIGHT, COLS = SIZE / WIDTH;
    static constexpr int LANES = HEIGHT * WIDTH, MEMBERS = WARP / LANES;
};

// There is memory for `c` only if it is read.
template <class S> struct ProductStorage {
    Tile<S> a, b, c;
};

// Left to itself, the compiler would spill the largest sums to make room for more blocks.
template <class S>
__global__ void __launch_bounds__(S::BLOCK, S::ROWS *S::COLS * sizeof(typename S::T) >= 512 ? 8 : 0)
    multiply(const MultiplyJob<typename S::T> job, int group_bytes)
{
    using T = typename S::T;
    const ThreadCoords<S> coords(job.count);
    ProductStorage<S> &shared = group_storage<ProductStorage<S>>(coords, group_bytes);
    await_previous_kernel();
    const bool adding = !(job.beta == T{}), scaling = !(job.alpha == from_real<T>(1));
    shared.a.load(coords, job.a, job.rows, job.depth);
    shared.b.load(coords, job.b, job.depth, job.cols);
    if (adding)
        shared.c.load(coords, job.c, job.rows, job.cols);
    await_loads(coords);

    // Sums beyond the edges are made of whatever the tiles held, and are never stored.
    const int first_row = coords.lane % S::HEIGHT, first_col = coords.lane / S::HEIGHT;
    T sums[S::COLS][S::ROWS] = {};
#pragma unroll 2
    for (int k = 0; k < job.depth; k++) {
        T left[S::ROWS];
#pragma unroll
        for (int i = 0; i < S::ROWS; i++)
            left[i] = conjugate_if(job.a.conjugated, shared.a(coords.subwarp, first_row + i * S::HEIGHT, k));
#pragma unroll
        for (int j = 0; j < S::COLS; j++) {
            const T right = conjugate_if(job.b.conjugated, shared.b(coords.subwarp, k, first_col + j * S::WIDTH));
#pragma unroll
            for (int i = 0; i < S::ROWS; i++)
                sums[j][i] = multiply_add(left[i], right, sums[j][i]);
        }
    }
    coords.sync();
#pragma unroll
    for (int j = 0; j < S::COLS; j++) {
#pragma unroll
        for (int i = 0; i < S::ROWS; i++) {
            const int row = first_row + i * S::HEIGHT, col = first_col + j * S::WIDTH;
            const T product = scaling ? job.alpha * sums[j][i] : sums[j][i];
            shared.a(coords.subwarp, row, col) =
                adding ? multiply_add(job.beta, shared.c(coords.subwarp, row, col), product) : product;
        }
    }
    shared.a.store(coords, job.c, job.rows, job.cols);
}

template <class S>
cudaError_t launch_multiply(const launch_target *target, view c, scalar alpha, view a, view b, scalar beta)
{
    using T = typename S::T;
    const MultiplyJob<T> job{Tile<S>::lines_of(a),
                             Tile<S>::lines_of(b),
                             Tile<S>::lines_of(c),
                             int(c.rows),
                             int(c.cols),
                             int(a.cols),
                             c.count,
                             from_scalar<T>(alpha),
                             from_scalar<T>(beta)};
    return launch_groups<S, multiply<S>>(target, c.count, (job.beta == T{} ? 2 : 3) * sizeof(Tile<S>), job);
}

} // namespace
} // namespace batched
