// A lower estimate of the 1-norm of the inverse, from the factors in a tile.
//
// One step of Hager's method on two vectors at once: a solve with the transpose points out large columns of the
// inverse, and a second solve measures two of them. One starting vector is chosen during substitution, as in LINPACK,
// so that no small pivot can cancel; the other is a fixed, irregular one. The order of the rows doesn't change the
// norm.
#pragma once

#include "cuda/batched/scaling.cuh"
#include "cuda/batched/substitute.cuh"

namespace batched {

// Gives the first vector, a row at a time, the right-hand side of 1 or -1 that makes it grow.
template <class S> struct GrowingDivisors {
    const Divisors<S> &divisors;
    Real<typename S::T> push[S::ROWS]; // 0 for padding

    __device__ typename S::T divide(typename S::T x, int vector, int r) const
    {
        if (vector == 0) {
            if constexpr (IS_COMPLEX<typename S::T>)
                x.re += copysign(push[r], x.re);
            else
                x += copysign(push[r], x);
        }
        return divisors.divide(x, vector, r);
    }
};

// Stops after the first solve if that shows less than `harmless` for all of the warp's members.
template <class S>
__device__ inline double estimate_inverse_norm(const ThreadCoords<S> &coords, Tile<S> &factors, int n,
                                               const Divisors<S> &divisors, double harmless)
{
    using T = typename S::T;
    using R = Real<T>;
    constexpr unsigned ROW_BITS = 255, GOLDEN_RATIO = 0x9e3779b9;
    T x[2][S::ROWS];
    GrowingDivisors<S> growing{divisors, {}};
#pragma unroll
    for (int r = 0; r < S::ROWS; r++) {
        const unsigned row = coords.row(r), irregular = (row + 1) * (row + 1) * GOLDEN_RATIO;
        growing.push[r] = coords.row(r) < n;
        x[0][r] = T{};
        x[1][r] = from_real<T>(growing.push[r] * R(__uint_as_float((irregular & 0x807fffff) | 0x3f000000)));
    }
    substitute<Triangle::LOWER, true>(coords, factors, n, growing, x);
    substitute<Triangle::UPPER, true>(coords, factors, n, UnitDiagonal{}, x);

    R sizes[S::ROWS];
#pragma unroll
    for (int r = 0; r < S::ROWS; r++)
        sizes[r] = pivot_size(x[0][r]) + pivot_size(x[1][r]);
    if (const double seen = subwarp_largest<S>(sizes); __all_sync(ALL_LANES, seen < harmless))
        return seen;

    int chosen = -1;
#pragma unroll
    for (int v = 0; v < 2; v++) {
        unsigned best = 0;
#pragma unroll
        for (int r = 0; r < S::ROWS; r++)
            if (coords.row(r) < n && coords.row(r) != chosen)
                best = max(best, (rough_size(x[v][r]) & ~ROW_BITS) | coords.row(r));
        chosen = int(subwarp_max<S::LANES>(best) & ROW_BITS);
#pragma unroll
        for (int r = 0; r < S::ROWS; r++)
            x[v][r] = from_real<T>(coords.row(r) == chosen);
    }
    solve_factored(coords, factors, n, divisors, x);

    R sums[2] = {};
#pragma unroll
    for (int v = 0; v < 2; v++) {
#pragma unroll
        for (int r = 0; r < S::ROWS; r++)
            sums[v] += modulus(x[v][r]);
        sums[v] = subwarp_reduce<S::LANES>(sums[v], [](R a, R b) { return a + b; });
    }
    return worse(sums[0], sums[1]);
}

} // namespace batched
