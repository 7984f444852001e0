// A subwarp's determinant, from the diagonal and the swaps that elimination leaves in its shared storage.
#pragma once

#include "cuda/batched/eliminate.cuh"

#include "base/determinant.h"

namespace batched {

template <class T> __device__ inline Wide<T> widened(T x)
{
    return converted<Wide<T>>(x);
}

// Brings x near 1, and adds to `exponent` the power of two that this took out.
template <class T> __device__ inline T normalised(T x, int &exponent)
{
    double scale;
    if constexpr (IS_COMPLEX<T>)
        scale = normalising_scale(fmax(fabs(x.re), fabs(x.im)));
    else
        scale = normalising_scale(x);
    exponent += 1023 - (__double2hiint(scale) >> 20);
    return x * scale;
}

// Delivers the product of each lane's pivot_of(r), in double precision, times 2^exponent, of which each lane brings a
// share.
template <class S, class PivotOf>
__device__ inline void deliver_product(const ThreadCoords<S> &coords, PivotOf pivot_of, int exponent,
                                       const determinant_sink &sink)
{
    using W = decltype(pivot_of(0));
    static_assert(S::ROWS <= 6, "the product of a lane's single-precision pivots must fit in a double");
    W product = from_real<W>(1);
#pragma unroll
    for (int r = 0; r < S::ROWS; r++)
        product = product * (sizeof(Real<typename S::T>) == 8 ? normalised(pivot_of(r), exponent) : pivot_of(r));
    if constexpr (S::LANES > 1) {
        product = subwarp_reduce<S::LANES>(normalised(product, exponent), [](W x, W y) { return x * y; });
        exponent = subwarp_reduce<S::LANES>(exponent, [](int x, int y) { return x + y; });
    }
    if (coords.leads())
        deliver_determinant(sink, coords.member(), make_determinant(to_scalar(product), exponent));
}

template <class S>
__device__ inline void conclude_determinant(const ThreadCoords<S> &coords, SharedStorage<S> &shared, int n,
                                            int exponent, const determinant_sink &sink)
{
    const auto signed_pivot = [&](int r) {
        const int row = coords.row(r);
        const auto pivot = widened(shared.diagonal[row][coords.subwarp]);
        return row < n && shared.swap_of(row, coords.subwarp) != row ? -pivot : pivot;
    };
    if (coords.warp == 0)
        deliver_product(coords, signed_pivot, exponent, sink);
}

} // namespace batched
