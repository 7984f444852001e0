// The chain for many columns: a solve with a triangle of several leaves in one launch. Each block owns a slab of one
// band of rows. It subtracts the slabs above as their blocks publish them, with the triangle's squares going from L2
// straight into registers, and then solves as a leaf does. Slabs are handed out band by band, by an atomic ticket, so a
// block only ever waits for blocks that are running.
#include "cuda/ptx/ordered.cuh"
#include "cuda/skip.cuh"
#include "cuda/trsm/chain_links.cuh"
#include "cuda/trsm/launchers.h"
#include "cuda/trsm/slab.cuh"

namespace {

template <class T> constexpr int BAND_ROWS = WARP *MAX_ROWS_PER_LANE<T>;
template <class T> constexpr int STRIPS = BAND_ROWS<T> / STRIP_ROWS;

template <class T> struct SharedStorage {
    Strip<T> strips[STRIPS<T>];
    unsigned ticket;
};

// `progress` counts the bands that have been published. The solved slabs pass through the strips' entries.
template <class Sums, class T>
__device__ __forceinline__ void subtract_bands(Strip<T> *strips, Sums &sums, const Matrix<T> &lower,
                                               const Passage<T> &passage, int band, int warp, const uint64_t *progress)
{
    constexpr int AHEAD = 16 / sizeof(T);
    const int down = band * STRIPS<T> + warp;
    Square<T> squares[AHEAD];
#pragma unroll
    for (int i = 0; i < AHEAD; i++)
        squares[i].fetch(lower, down, i, true);
    uint64_t published = 0;
#pragma unroll 1
    for (int above = 0; above < band; above++) {
        if (threadIdx.x == 0 && published <= uint64_t(above))
            published = poll_acquiring(progress, [=](uint64_t count) { return count > uint64_t(above); });
        __syncthreads();
        passage.load(above * BAND_ROWS<T> + warp * STRIP_ROWS + threadIdx.x % STRIP_ROWS);
        await_all_copies();
        __syncthreads();
#pragma unroll 1
        for (int turn = 0; turn < STRIPS<T>; turn += AHEAD)
#pragma unroll
            for (int i = 0; i < AHEAD; i++) {
                sums.subtract(squares[i], strips[turn + i], strips[warp].diagonal);
                if (const int across = above * STRIPS<T> + turn + i + AHEAD; across < band * STRIPS<T>)
                    squares[i].fetch(lower, down, across, true);
            }
    }
    __syncthreads();
}

template <class Sums, class T>
__device__ __forceinline__ void solve_own_slab(Matrix<T> lower, bool unit, Matrix<T> b, const ChainLinks &links)
{
    SharedStorage<T> &shared = *dynamic_shared<SharedStorage<T>>();
    uint64_t *const counters = static_cast<uint64_t *>(links.mailbox);
    const unsigned across = unsigned(divide_up(b.cols, WARP)), groups = across * unsigned(b.count);
    if (threadIdx.x == 0)
        shared.ticket = atomicAdd(reinterpret_cast<unsigned *>(counters + groups), 1u);
    __syncthreads();
    const unsigned group = shared.ticket % groups, member = group / across;
    const int band = shared.ticket / groups, warp = from_lane(int(threadIdx.x / WARP), 0), top = band * BAND_ROWS<T>;
    const int64_t left = int64_t(group % across) * WARP;
    lower = lower.member(member), b = b.member(member);
    b.data += left * b.col_stride, b.cols = smaller(WARP, b.cols - left);
    if (!links.wants(member, left, int(b.cols)))
        return;

    Strip<T> &own = shared.strips[warp];
    const Passage<T> passage{b, own};
    const int row = top + warp * STRIP_ROWS + threadIdx.x % STRIP_ROWS, own_row = row < b.rows ? row : -1;
    Matrix<T> corner = lower;
    corner.data = &lower(top, top), corner.rows = smaller(BAND_ROWS<T>, lower.rows - top);
    Square<T> square;
    const auto take_diagonal = [&] {
        square.fetch(corner, warp, warp, unit);
        own.take_diagonal(square, int(corner.rows) - warp * STRIP_ROWS, unit);
    };
    // Sums on the tensor cores leave the diagonal's place alone, so it is filled before the wait.
    passage.load(own_row);
    if (Sums::NEEDS)
        take_diagonal();
    await_all_copies();
    __syncwarp();
    Sums sums(own);
    if (band > 0)
        subtract_bands(shared.strips, sums, lower, passage, band, warp, counters + group);
    if (!Sums::NEEDS)
        take_diagonal();
    square.fetch(corner, warp, 0, unit);
    __syncwarp();
    solve_in_turns(shared.strips, sums, square, corner, unit, warp);
    passage.store(own_row);
    __syncthreads();
    if (threadIdx.x == 0)
        add_releasing(counters + group, 1);
}

template <class Sums, class T = typename Sums::Entry>
__global__ void __launch_bounds__(STRIPS<T> *WARP, IS_COMPLEX<T> ? 1 : 2)
    solve_slab_of_band(Matrix<T> lower, bool unit, Matrix<T> b, const ChainLinks links)
{
    await_previous_kernel();
    if (is_skipped(links.skip))
        return;
    if constexpr (COMPILED_WITH(Sums::NEEDS))
        solve_own_slab<Sums>(lower, unit, b, links);
    else
        __trap();
}

template <class Sums>
cudaError_t solve(const launch_target *target, view lower, bool unit, view b, const chain_links *links)
{
    using T = typename Sums::Entry;
    static_assert(sizeof(SharedStorage<T>) <= MIN_SHARED_BYTES);
    const Grid grid{divide_up(b.rows, BAND_ROWS<T>) * divide_up(b.cols, WARP) * b.count, STRIPS<T> * WARP,
                    sizeof(SharedStorage<T>)};
    return launch<solve_slab_of_band<Sums>>(target, grid, Matrix<T>(lower), unit, Matrix<T>(b), ChainLinks(*links, b));
}

} // namespace

extern "C" cudaError_t launch_solve_slab_chain(const launch_target *target, view lower, bool unit, view b,
                                               const chain_links *links)
{
    return for_type(b.type, [&](auto zero) {
        using T = decltype(zero);
        return (prefers_fp64_mma(target, b.type) ? solve<MmaSums<T>> : solve<PlainSums<T>>)(target, lower, unit, b,
                                                                                            links);
    });
}
