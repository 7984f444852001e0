// Q times a matrix, for short reflectors. A subwarp holds a few whole columns in registers and passes every reflector
// over them, so subwarps never wait for each other. The reflectors come through the cache.
#include "cuda/qr/launchers.h"
#include "cuda/qr/reflector.cuh"

namespace qr {
namespace {

constexpr int THREADS = 128;
template <class T> constexpr int COLS_OF = sizeof(T) == 16 ? 2 : 4;

template <class T, int LANES, int ROWS>
__global__ void __launch_bounds__(THREADS)
    apply_small(Matrix<T> packed, Matrix<T> tau, bool adjoint, Matrix<T> b, Matrix<T> x)
{
    constexpr int COLS = COLS_OF<T>;
    const int64_t strips = divide_up(x.cols, COLS), item = (int64_t(blockIdx.x) * THREADS + threadIdx.x) / LANES;
    const int64_t member = smaller(item / strips, x.count - 1), first = item % strips * COLS;
    const int lane = threadIdx.x % LANES, steps = int(tau.rows), rows = item < strips * x.count ? int(x.rows) : 0;
    packed = packed.member(member), tau = tau.member(member), x = x.member(member);
    await_previous_kernel();
    T own[COLS][ROWS];
#pragma unroll
    for (int e = 0; e < COLS * ROWS; e++) {
        const int row = e % ROWS * LANES + lane;
        const int64_t col = first + e / ROWS;
        own[e / ROWS][e % ROWS] =
            b.data && row < rows && col < x.cols ? b.member(member).value(row, col) : from_real<T>(row == col);
    }
#pragma unroll 1
    for (int step = 0; step < steps; step++) {
        const int j = adjoint ? step : steps - 1 - step;
        const T minus_tau = -conjugate_if(adjoint, tau.value(j)), *entry = &packed(lane, j);
        T v[ROWS];
#pragma unroll
        for (int r = 0, row = lane; r < ROWS; r++, row += LANES, entry += LANES * packed.row_stride)
            v[r] = row > j && row < rows ? conjugate_if(packed.conjugated, *entry) : from_real<T>(row == j);
#pragma unroll
        for (int col = 0; col < COLS; col++) {
            T product{};
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                product = multiply_add(conjugate(v[r]), own[col][r], product);
            product = subwarp_sum<LANES>(product) * minus_tau;
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                own[col][r] = multiply_add(v[r], product, own[col][r]);
        }
    }
#pragma unroll
    for (int e = 0; e < COLS * ROWS; e++)
        if (e % ROWS * LANES + lane < rows && first + e / ROWS < x.cols)
            x(e % ROWS * LANES + lane, first + e / ROWS) = own[e / ROWS][e % ROWS];
}

template <class T, int LANES = 1, int ROWS = 4>
cudaError_t launch_as(const launch_target *target, view packed, view tau, bool adjoint, view b, view x)
{
    const int64_t blocks = divide_up(x.count * divide_up(x.cols, COLS_OF<T>) * LANES, THREADS);
    if (x.rows <= LANES * ROWS && blocks <= INT32_MAX)
        return launch<apply_small<T, LANES, ROWS>>(target, {blocks, THREADS}, Matrix<T>(packed), Matrix<T>(tau),
                                                   adjoint, Matrix<T>(b), Matrix<T>(x));
    if constexpr (LANES == 1 || (LANES == 4 && ROWS == 4))
        return launch_as < T, 4, LANES == 1 ? 4 : 8 > (target, packed, tau, adjoint, b, x);
    else if constexpr (LANES < WARP)
        return launch_as<T, 2 * LANES, ROWS>(target, packed, tau, adjoint, b, x);
    else
        return cudaErrorNotSupported;
}

} // namespace
} // namespace qr

extern "C" cudaError_t launch_small_apply_q(const launch_target *target, view packed, view tau, bool adjoint, view b,
                                            view x)
{
    return for_type(x.type,
                    [&](auto zero) { return qr::launch_as<decltype(zero)>(target, packed, tau, adjoint, b, x); });
}
