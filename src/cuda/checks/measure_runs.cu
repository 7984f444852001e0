// Entrywise norms in one pass, at the speed of memory for any size of member. From one thread to a whole block share a
// run, so that each has 64 bytes in flight.
#include "base/squares.h"
#include "checking/device/column.h"
#include "cuda/checks/checks.h"
#include "cuda/launch.cuh"

namespace {

constexpr int THREADS = 256;
template <class T, int WIDTH> constexpr int IN_FLIGHT = 64 / (WIDTH * sizeof(T));

template <class T, int WIDTH> struct alignas(WIDTH * sizeof(T)) Piece {
    T entries[WIDTH];
};

template <class T> struct Runs {
    Matrix<T> a;
    view out;
    int64_t length;
    int64_t rows_on, cols_on; // from one of a thread's pieces to the next
    int sharer_bits;
    bool takes_largest;
};

// The largest modulus is kept in the moderate part.
template <class T, int WIDTH>
__device__ void add_pieces(square_sum &sum, const Piece<T, WIDTH> (&pieces)[IN_FLIGHT<T, WIDTH>], bool takes_largest)
{
    const auto each_entry = [&](auto visit) {
#pragma unroll
        for (int e = 0; e < IN_FLIGHT<T, WIDTH> * WIDTH; e++)
            visit(to_scalar(pieces[e / WIDTH].entries[e % WIDTH]));
    };
    if (takes_largest) {
        each_entry([&](scalar x) { sum.moderate = worse(sum.moderate, IS_COMPLEX<T> ? modulus(x) : fabs(x.re)); });
        return;
    }
    double plain = 0;
    each_entry([&](scalar x) { plain = fma(x.re, x.re, IS_COMPLEX<T> ? fma(x.im, x.im, plain) : plain); });
    if (sizeof(Real<T>) == 4 || is_moderate_sum(plain))
        sum.moderate += plain;
    else
        each_entry([&](scalar x) { add_square(&sum, x.re), add_square(&sum, x.im); });
}

// The whole block calls it. The result is for the first sharer.
__device__ double combine(double mine, int sharers, bool takes_largest)
{
    __shared__ double of_warps[THREADS / WARP];
    const auto join = [=](double a, double b) { return takes_largest ? worse(a, b) : a + b; };
    for (int distance = 1; distance < min(sharers, WARP); distance *= 2)
        mine = join(mine, __shfl_xor_sync(ALL_LANES, mine, distance));
    if (sharers <= WARP)
        return mine;
    __syncthreads();
    if (threadIdx.x % WARP == 0)
        of_warps[threadIdx.x / WARP] = mine;
    __syncthreads();
    for (int warp = 1; warp < sharers / WARP && threadIdx.x % sharers == 0; warp++)
        mine = join(mine, of_warps[threadIdx.x / WARP + warp]);
    return mine;
}

template <class T, int WIDTH> __global__ void __launch_bounds__(THREADS) measure_runs(const Runs<T> job)
{
    const Matrix<T> &a = job.a;
    const int sharers = 1 << job.sharer_bits, sharer = threadIdx.x & (sharers - 1);
    const int64_t index = (int64_t(blockIdx.x) * THREADS + threadIdx.x) >> job.sharer_bits;
    const int64_t member = job.out.rows > 1 ? index / job.out.rows : index, run = index - member * job.out.rows;
    const int64_t first = run * job.length + sharer * WIDTH, col = a.cols > 1 ? first / a.rows : 0;
    int64_t row = first - col * a.rows;
    int left = member < a.count ? int(smaller((run + 1) * job.length, a.rows * a.cols) - first) : 0;
    const T *top = &a.member(member)(0, col);
    await_previous_kernel();

    square_sum sum{};
#pragma unroll 1
    while (left > 0) {
        Piece<T, WIDTH> pieces[IN_FLIGHT<T, WIDTH>] = {};
#pragma unroll
        for (int k = 0; k < IN_FLIGHT<T, WIDTH>; k++, left -= sharers * WIDTH) {
            if (left > 0)
                pieces[k] = *reinterpret_cast<const Piece<T, WIDTH> *>(top + row * a.row_stride);
            const bool wraps = (row += job.rows_on) >= a.rows;
            row -= wraps ? a.rows : 0;
            top += (job.cols_on + wraps) * a.col_stride;
        }
        add_pieces(sum, pieces, job.takes_largest);
    }
    sum.moderate = combine(sum.moderate, sharers, job.takes_largest);
    if (sizeof(Real<T>) == 8 && __syncthreads_or(sum.tiny != 0 || sum.huge != 0))
        sum.tiny = combine(sum.tiny, sharers, false), sum.huge = combine(sum.huge, sharers, false);
    if (sharer == 0 && member < a.count)
        put(column_of(&job.out, 0, member), run, real_scalar(job.takes_largest ? sum.moderate : root_of_sum(sum)));
}

template <class T, int WIDTH> cudaError_t measure(const launch_target *target, view out, crout_norm_kind kind, view a)
{
    Runs<T> job{Matrix<T>(a), out, run_length(a, out.rows), 0, 0, 0, kind == CROUT_NORM_MAX};
    // Short runs get more threads, so that these read whole sectors together.
    const int64_t pieces = divide_up(job.length, WIDTH),
                  each = (pieces > THREADS * IN_FLIGHT<T, WIDTH> ? 4 : 1) * IN_FLIGHT<T, WIDTH>;
    while (each << job.sharer_bits < pieces && 1 << job.sharer_bits < THREADS)
        job.sharer_bits++;
    job.rows_on = (WIDTH << job.sharer_bits) % a.rows, job.cols_on = (WIDTH << job.sharer_bits) / a.rows;
    return launch<measure_runs<T, WIDTH>>(target, {divide_up(out.rows * a.count << job.sharer_bits, THREADS), THREADS},
                                          job);
}

} // namespace

cudaError_t launch_measure_runs(const launch_target *target, view out, crout_norm_kind kind, view a)
{
    return for_type(a.type, [&](auto zero) {
        using T = decltype(zero);
        const int64_t steps = a.rows | (a.cols > 1 ? a.col_stride : 0) | (a.count > 1 ? a.batch_stride : 0);
        const bool aligned = a.row_stride == 1 && steps % Pack<T>::SIZE == 0 && uintptr_t(a.data) % 16 == 0;
        return (aligned ? measure<T, Pack<T>::SIZE> : measure<T, 1>)(target, out, kind, a);
    });
}
