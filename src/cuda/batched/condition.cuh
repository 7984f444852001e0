// A lower estimate of the 1-norm of the inverse, from the factors in a tile.
//
// One step of Hager's method on two vectors at once: a solve with the transpose points out large columns of the
// inverse, and a second solve measures two of them. One starting vector is chosen during substitution, as in LINPACK,
// so that no small pivot can cancel; the other is the probe. The order of the rows doesn't change the norm.
#pragma once

#include "cuda/batched/scaling.cuh"
#include "cuda/batched/shared_storage.cuh"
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

// The estimate stops after the first solve if that shows less than `harmless` for all of the warp's members.
template <class S>
__device__ inline double estimate_inverse_norm(const ThreadCoords<S> &coords, Tile<S> &factors, int n,
                                               const Divisors<S> &divisors, double harmless)
{
    using T = typename S::T;
    using R = Real<T>;
    constexpr unsigned ROW_BITS = 255;
    T x[2][S::ROWS];
    GrowingDivisors<S> growing{divisors, {}};
#pragma unroll
    for (int r = 0; r < S::ROWS; r++) {
        growing.push[r] = coords.row(r) < n;
        x[0][r] = T{};
        x[1][r] = from_real<T>(growing.push[r] * R(probe_entry(coords.row(r))));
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

// A lower bound on rcond from the pivots alone, since no cofactor exceeds |S|^(n - 1). Only for the smallest matrices
// is it near enough to be of use.
template <class S>
__device__ inline double rcond_from_pivots(const ThreadCoords<S> &coords, const SharedStorage<S> &shared, int n,
                                           double norm)
{
    using R = Real<typename S::T>;
    // |re| + |im| is up to the root of 2 times a modulus.
    const R over_norm = reciprocal_of_normal(R(norm)) * R(IS_COMPLEX<typename S::T> ? M_SQRT1_2 : 1);
    R product = 1;
#pragma unroll
    for (int r = 0; r < S::ROWS; r++)
        product *= coords.row(r) < n ? pivot_size(shared.diagonal[coords.row(r)][coords.subwarp]) * over_norm : 1;
    return subwarp_reduce<S::LANES>(product, [](R a, R b) { return a * b; }) * (R(1) / S::SIZE);
}

// Where only the verdict is wanted, a matrix that is clear by a wide margin needs half of the estimate, or none.
template <class S>
__device__ inline double estimate_rcond(const ThreadCoords<S> &coords, SharedStorage<S> &shared, int n,
                                        const Divisors<S> &divisors, double norm, bool only_for_verdict)
{
    constexpr int TYPE = TYPE_OF<typename S::T>;
    if constexpr (S::SIZE <= MAX_ORDER_FOR_PIVOT_BOUND) {
        const double bound = rcond_from_pivots(coords, shared, n, norm);
        if (only_for_verdict && __all_sync(ALL_LANES, is_clear(TYPE, bound)))
            return bound;
    }
    const double margin = is_single(TYPE) ? SINGLE_HALF_ESTIMATE_MARGIN : DOUBLE_HALF_ESTIMATE_MARGIN;
    const double harmless = only_for_verdict ? 1 / (margin * unit_roundoff(TYPE)) * reciprocal_of_normal(norm) : 0;
    return reciprocal_condition(norm, estimate_inverse_norm(coords, shared.tile, n, divisors, harmless));
}

} // namespace batched
