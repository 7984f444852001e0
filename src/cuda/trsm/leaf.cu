// A leaf of trsm: solves with a small lower triangle. A block takes a slab of 32 columns, and a warp a strip of 16
// rows. The warps substitute in turn, a column a lane, and after each turn those below subtract the solved strip from
// their own, by FP64 mma where the GPU has it. B stays in shared memory and registers throughout.
//
// For LU the kernel makes the row swaps (laswp) on the way in, so that the rows of U are read and written once. The
// same launch makes those swaps in the columns left of the triangle.
#include "cuda/trsm/launchers.h"
#include "cuda/trsm/strip.cuh"
#include "cuda/trsm/triangle.cuh"

namespace {

// Deals out the columns: first those whose rows are only moved, then those that are solved for.
template <class T> struct Slabs {
    Matrix<T> left, right;
    unsigned on_the_left, in_all;

    Slabs(view left, view right)
        : left(left), right(right), on_the_left(unsigned(divide_up(left.cols, WARP))),
          in_all(on_the_left + unsigned(divide_up(right.cols, WARP)))
    {
    }

    int64_t blocks() const { return in_all * right.count; }

    __device__ int member() const { return blockIdx.x / in_all; }
    __device__ bool solves() const { return blockIdx.x % in_all >= on_the_left; }

    __device__ Matrix<T> mine() const
    {
        Matrix<T> slab = (solves() ? right : left).member(member());
        const int64_t first = int64_t(blockIdx.x % in_all - (solves() ? on_the_left : 0)) * WARP;
        slab.data += first * slab.col_stride;
        slab.cols = smaller(WARP, slab.cols - first);
        return slab;
    }
};

// Walks a warp through its strip of B, along whichever direction is closer in memory.
template <class T> struct Passage {
    const Matrix<T> b;
    Strip<T> &strip;
    const int lane = threadIdx.x % WARP;

    // Lane i says which row of B goes with the strip's row i % STRIP_ROWS: none, if it is negative.
    template <class Visit> __device__ void each_entry(int own_row, Visit visit) const
    {
        if (b.along_rows)
            walk<4>(lane / 8, lane % 8, own_row, visit);
        else
            walk<STRIP_ROWS>(lane % STRIP_ROWS, lane / STRIP_ROWS, own_row, visit);
    }

    // The lanes cover HEIGHT rows at a time.
    template <int HEIGHT, class Visit> __device__ void walk(int top, int first, int own_row, Visit visit) const
    {
        constexpr int WIDTH = WARP / HEIGHT;
        const int cols_left = int(b.cols) - first;
        const int64_t step = WIDTH * b.col_stride * int64_t(sizeof(T));
        T *const corner = &b(0, first);
#pragma unroll
        for (int i = 0; i < STRIP_ROWS / HEIGHT; i++) {
            const int row = from_lane(own_row, top + i * HEIGHT), wanted = row < 0 ? 0 : cols_left;
            char *outside = reinterpret_cast<char *>(corner + row * b.row_stride);
#pragma unroll
            for (int j = 0; j < HEIGHT; j++, outside += step)
                visit(i * HEIGHT + j, strip.entries[top + i * HEIGHT][first + j * WIDTH],
                      reinterpret_cast<T *>(outside), j * WIDTH < wanted);
        }
    }
};

template <class Sums, class T>
__device__ __forceinline__ void solve_own_slab(Matrix<T> &lower, bool unit, Matrix<int> &moves, const Slabs<T> &slabs)
{
    auto *const strips = dynamic_shared<Strip<T>>();
    const int warp = from_lane(int(threadIdx.x / WARP), 0), depth = int(lower.rows);
    const int row = warp * STRIP_ROWS + threadIdx.x % STRIP_ROWS, own_row = row < depth ? row : -1;
    const bool swaps = moves.cols > 0;
    const Passage<T> passage{slabs.mine(), strips[warp]};
    lower = lower.member(slabs.member()), moves = moves.member(slabs.member());
    await_previous_kernel();

    const int source = swaps && row < depth ? moves(row, 0) : own_row;
    const int destination = swaps && row < depth ? moves(row, 1) : -1;
    Square<T> square;
    if (slabs.solves())
        square.fetch(lower, warp, warp, unit);
    T leaving[STRIP_ROWS];
    if (swaps)
        passage.each_entry(own_row, [&](int e, T &, const T *from, bool there) { leaving[e] = there ? *from : T{}; });
    passage.each_entry(source, [&](int, T &to, const T *from, bool there) { copy_async(&to, from, there); });
    if (slabs.solves()) {
        strips[warp].take_diagonal(square, depth - warp * STRIP_ROWS, unit);
        square.fetch(lower, warp, 0, unit);
    }
    await_all_copies();
    __syncthreads();
    if (swaps)
        passage.each_entry(destination >= depth ? destination : -1, [&](int e, T &, T *to, bool there) {
            if (there)
                *to = leaving[e];
        });

    if (slabs.solves()) {
        Sums sums(strips[warp]);
#pragma unroll 1
        for (int turn = 0;; turn++) {
            if (turn == warp) {
                strips[warp].solve(sums, unit);
                square = {};
            }
            if ((turn + 1) * STRIP_ROWS >= depth)
                break;
            __syncthreads();
            if (turn < warp)
                sums.subtract(square, strips[turn]);
            if (turn + 1 < warp)
                square.fetch(lower, warp, turn + 1, unit);
        }
        __syncwarp();
    }
    passage.each_entry(own_row, [](int, T &from, T *to, bool there) {
        if (there)
            *to = from;
    });
}

// In c64, sums in double precision for all of the warps would spill with two blocks on a multiprocessor.
template <class Sums, class T = typename Sums::Entry>
constexpr int RESIDENT = sizeof(T) == 4                                  ? 3
                         : std::is_same_v<Sums, MmaSums<Complex<float>>> ? 1
                                                                         : 2;

template <class Sums, class T = typename Sums::Entry>
__global__ void __launch_bounds__(MAX_ROWS_PER_LANE<T> *WARP / STRIP_ROWS * WARP, RESIDENT<Sums>)
    solve_slab(Matrix<T> lower, bool unit, Matrix<int> moves, Slabs<T> slabs)
{
    if constexpr (COMPILED_WITH(Sums::NEEDS))
        solve_own_slab<Sums>(lower, unit, moves, slabs);
    else
        __trap();
}

template <class Sums>
cudaError_t solve(const launch_target *target, view lower, bool unit, view moves, view left, view right)
{
    using T = typename Sums::Entry;
    static_assert(sizeof(Strip<T>) * MAX_ROWS_PER_LANE<T> * WARP / STRIP_ROWS <= MIN_SHARED_BYTES);
    const Slabs<T> slabs(left, right);
    const int warps = int(divide_up(lower.rows, STRIP_ROWS));
    return launch<solve_slab<Sums>>(target, {slabs.blocks(), warps * WARP, warps * sizeof(Strip<T>)}, Matrix<T>(lower),
                                    unit, Matrix<int>(moves), slabs);
}

} // namespace

extern "C" int solve_leaf_size(int type)
{
    return for_type(type, [](auto zero) { return MAX_ROWS_PER_LANE<decltype(zero)> * WARP; });
}

extern "C" cudaError_t launch_solve_leaf(const launch_target *target, view lower, bool unit, view moves, view left,
                                         view right)
{
    return for_type(lower.type, [&](auto zero) {
        using T = decltype(zero);
        return (prefers_fp64_mma(target, lower.type) ? solve<MmaSums<T>> : solve<PlainSums<T>>)(target, lower, unit,
                                                                                                moves, left, right);
    });
}
