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

// Delivers the determinant times 2^exponent, of which each lane brings a share.
template <class S>
__device__ inline void conclude_determinant(const ThreadCoords<S> &coords, SharedStorage<S> &shared, int n,
                                            int exponent, const determinant_sink &sink)
{
    if (coords.warp > 0)
        return;
    using W = Wide<typename S::T>;
    static_assert(S::ROWS <= 6, "the product of a lane's single-precision pivots must fit in a double");
    W product = from_real<W>(1);
#pragma unroll
    for (int r = 0; r < S::ROWS; r++) {
        const int row = coords.row(r);
        W pivot = widened(shared.diagonal[row][coords.subwarp]);
        if constexpr (std::is_same_v<W, typename S::T>)
            pivot = normalised(pivot, exponent);
        product = product * (row < n && shared.swap_of(row, coords.subwarp) != row ? -pivot : pivot);
    }
    if constexpr (S::LANES > 1) {
        product = subwarp_reduce<S::LANES>(normalised(product, exponent), [](W x, W y) { return x * y; });
        exponent = subwarp_reduce<S::LANES>(exponent, [](int x, int y) { return x + y; });
    }
    if (coords.leads())
        deliver_determinant(sink, coords.member(), make_determinant(to_scalar(product), exponent));
}

} // namespace batched
