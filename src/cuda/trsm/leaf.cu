// A leaf of trsm: solves with a small lower triangle. A block takes a slab of 32 columns, and a warp a strip of 16
// rows. The warps substitute in turn, a column a lane, and after each turn those below subtract the solved strip from
// their own, by FP64 mma where the GPU has it. B stays in shared memory and registers throughout.
//
// For LU the kernel makes the row swaps (laswp) on the way in, so that the rows of U are read and written once. The
// same launch makes those swaps in the columns left of the triangle.
#include "cuda/skip.cuh"
#include "cuda/trsm/launchers.h"
#include "cuda/trsm/slab.cuh"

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
    Leaving<T> leaving;
    if (swaps)
        leaving.take(passage, own_row);
    passage.load(source);
    if (slabs.solves()) {
        strips[warp].take_diagonal(square, depth - warp * STRIP_ROWS, unit);
        square.fetch(lower, warp, 0, unit);
    }
    await_all_copies();
    __syncthreads();
    if (swaps)
        leaving.put(passage, destination, depth);

    if (slabs.solves()) {
        Sums sums(strips[warp]);
        solve_in_turns(strips, sums, square, lower, unit, warp);
    }
    passage.store(own_row);
}

// In c64, sums in double precision for all of the warps would spill with two blocks on a multiprocessor.
template <class Sums, class T = typename Sums::Entry>
constexpr int RESIDENT = sizeof(T) == 4                                  ? 3
                         : std::is_same_v<Sums, MmaSums<Complex<float>>> ? 1
                                                                         : 2;

template <class Sums, class T = typename Sums::Entry>
__global__ void __launch_bounds__(MAX_ROWS_PER_LANE<T> *WARP / STRIP_ROWS * WARP, RESIDENT<Sums>)
    solve_slab(Matrix<T> lower, bool unit, Matrix<int> moves, Slabs<T> slabs, const int32_t *skip)
{
    if (is_skipped(skip))
        return;
    if constexpr (COMPILED_WITH(Sums::NEEDS))
        solve_own_slab<Sums>(lower, unit, moves, slabs);
    else
        __trap();
}

template <class Sums>
cudaError_t solve(const launch_target *target, view lower, bool unit, view moves, view left, view right,
                  const int32_t *skip)
{
    using T = typename Sums::Entry;
    static_assert(sizeof(Strip<T>) * MAX_ROWS_PER_LANE<T> * WARP / STRIP_ROWS <= MIN_SHARED_BYTES);
    const Slabs<T> slabs(left, right);
    const int warps = int(divide_up(lower.rows, STRIP_ROWS));
    return launch<solve_slab<Sums>>(target, {slabs.blocks(), warps * WARP, warps * sizeof(Strip<T>)}, Matrix<T>(lower),
                                    unit, Matrix<int>(moves), slabs, skip);
}

} // namespace

extern "C" int solve_leaf_size(int type)
{
    return for_type(type, [](auto zero) { return MAX_ROWS_PER_LANE<decltype(zero)> * WARP; });
}

extern "C" cudaError_t launch_solve_leaf(const launch_target *target, view lower, bool unit, view moves, view left,
                                         view right, const int32_t *skip)
{
    return for_type(lower.type, [&](auto zero) {
        using T = decltype(zero);
        return (prefers_fp64_mma(target, lower.type) ? solve<MmaSums<T>> : solve<PlainSums<T>>)(target, lower, unit,
                                                                                                moves, left, right,
                                                                                                skip);
    });
}
