// Solves with a small lower triangle, a slab of columns a block. For LU it makes the row swaps on the way in, so that
// the rows of U are read and written once, and it swaps the columns left of the triangle in the same launch.
#include "cuda/kernels/kernels.h"
#include "cuda/kernels/slabs.cuh"
#include "cuda/kernels/triangle.cuh"

namespace {

constexpr int THREADS = 256, WARPS = THREADS / WARP;

template <class T, int ROWS, int COLS> struct Shared {
    Triangle<T, ROWS> triangle;
    T slab[WARPS * COLS][ROWS * WARP + 1];
};

// Each warp solves COLS columns.
template <class T, int ROWS, int COLS>
__global__ void __launch_bounds__(THREADS, ROWS == 1 ? 2 : 1)
    solve_slab(Matrix<T> lower, bool unit, Matrix<int> moves, Slabs<T, WARPS * COLS> slabs)
{
    constexpr int HEIGHT = ROWS * WARP, WIDTH = WARPS * COLS, EACH = ROWS * COLS;
    auto &shared = *dynamic_shared<Shared<T, ROWS, COLS>>();
    const Matrix<T> b = slabs.mine();
    const int depth = int(lower.rows), width = int(b.cols);
    const bool solves = slabs.solves(), swaps = moves.cols > 0;
    lower = lower.member(slabs.member()), moves = moves.member(slabs.member());

    const auto each_entry = [&](auto visit) {
#pragma unroll
        for (int e = 0; e < EACH; e++) {
            const int index = e * THREADS + threadIdx.x;
            const int row = b.along_rows ? index / WIDTH : index % HEIGHT;
            const int col = b.along_rows ? index % WIDTH : index / HEIGHT;
            visit(e, row, col, row < depth && col < width);
        }
    };
    await_previous_kernel();

    T leaving[EACH];
    int source[EACH], destination[EACH];
    each_entry([&](int e, int row, int col, bool inside) {
        source[e] = inside && swaps ? moves(row, 0) : row;
        destination[e] = inside && swaps ? moves(row, 1) : 0;
        leaving[e] = inside && swaps ? b(row, col) : T{};
    });
    if (solves)
        shared.triangle.template fetch<THREADS>(lower, depth, unit);
    each_entry([&](int e, int row, int col, bool inside) {
        copy_async(&shared.slab[col][row], inside ? &b(source[e], col) : b.data, inside);
    });
    await_all_copies();
    __syncthreads();
    each_entry([&](int e, int, int col, bool) {
        if (destination[e] >= depth)
            b(destination[e], col) = leaving[e];
    });

    if (const int lane = threadIdx.x % WARP, first = threadIdx.x / WARP * COLS; solves && first < width) {
        T x[ROWS][COLS];
#pragma unroll
        for (int e = 0; e < EACH; e++)
            x[e / COLS][e % COLS] = shared.slab[first + e % COLS][lane * ROWS + e / COLS];
        shared.triangle.substitute(x, depth, unit, lower.conjugated);
#pragma unroll
        for (int e = 0; e < EACH; e++)
            shared.slab[first + e % COLS][lane * ROWS + e / COLS] = x[e / COLS][e % COLS];
    }
    __syncthreads();
    each_entry([&](int, int row, int col, bool inside) {
        if (inside)
            b(row, col) = shared.slab[col][row];
    });
}

template <class T, int ROWS, int COLS>
cudaError_t solve(const launch_target *target, view lower, bool unit, view moves, view left, view right)
{
    const Slabs<T, WARPS * COLS> slabs(left, right);
    return launch<solve_slab<T, ROWS, COLS>>(target, {slabs.blocks(), THREADS, sizeof(Shared<T, ROWS, COLS>)},
                                             Matrix<T>(lower), unit, Matrix<int>(moves), slabs);
}

} // namespace

extern "C" int solve_leaf_size(const launch_target *target, int type)
{
    // Deep leaves take up to 120 KB here and in the one-launch solve.
    return for_type(type, [&](auto zero) {
        return target->shared_bytes >= 128 << 10 ? MOST_ROWS_PER_LANE<decltype(zero)> * WARP : WARP;
    });
}

extern "C" cudaError_t launch_solve_leaf(const launch_target *target, view lower, bool unit, view moves, view left,
                                         view right)
{
    // A column a warp is quickest while there are multiprocessors to spare; four share the loads of the triangle.
    const bool narrow = (left.cols + right.cols) * lower.count <= WARPS * target->multiprocessors;
    return for_type(lower.type, [&](auto zero) {
        using T = decltype(zero);
        constexpr int DEEP = MOST_ROWS_PER_LANE<T>;
        const auto chosen = lower.rows <= WARP ? (narrow ? solve<T, 1, 1> : solve<T, 1, 4>)
                                               : (narrow ? solve<T, DEEP, 1> : solve<T, DEEP, 4>);
        return chosen(target, lower, unit, moves, left, right);
    });
}
