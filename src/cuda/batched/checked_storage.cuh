// The shared memory of the checked solve and determinant, and the pivot growth that is measured there.
#pragma once

#include "cuda/batched/factor_job.cuh"
#include "cuda/batched/scaling.cuh"

namespace batched {

// Residuals read a large matrix from global memory again, since a copy would leave too few warp groups resident, or
// not fit a Turing card at all.
template <class S> constexpr bool KEEPS_ORIGINAL = sizeof(Tile<S>) <= 28 << 10;

// Only a solve is given memory from `rhs` on.
template <class S> struct CheckedStorage {
    SharedStorage<S> plain;
    ScaleExponents<S> scales;
    double norms[S::MEMBERS], rconds[S::MEMBERS];
    unsigned largest_of_upper[S::WARPS][S::MEMBERS]; // as a rough_size
    RhsTile<S> rhs;
    solution_quality qualities[S::WARPS][S::WARPS > 1 ? S::MEMBERS : 1];
    Tile<S> original;
};

// The larger of two rough sizes, both taken as floats, for which that is one instruction. NaN and Inf may be left out.
template <class T> __device__ inline float larger_top_word(float largest, T x)
{
    if constexpr (IS_COMPLEX<T>)
        return larger_top_word(larger_top_word(largest, x.re), x.im);
    else if constexpr (sizeof(T) == 4)
        return fmaxf(largest, fabsf(x));
    else
        return fmaxf(largest, fabsf(__uint_as_float(unsigned(__double2hiint(x)))));
}

// Each warp looks at its columns while they are still in registers.
template <class S>
__device__ inline void note_largest_of_upper(const ThreadCoords<S> &coords, CheckedStorage<S> &shared,
                                             Elimination<S, Method::LU> &done)
{
    if constexpr (S::SIZE > MAX_ORDER_WITHOUT_GROWTH) {
        float largest = 0;
        done.for_entries([&](typename S::T entry, int r, int col) {
            if (done.position[r] <= col)
                largest = larger_top_word(largest, entry);
        });
        shared.largest_of_upper[coords.warp][coords.subwarp] = subwarp_max<S::LANES>(__float_as_uint(largest));
    }
}

template <class S> __device__ inline double growth_of(const ThreadCoords<S> &coords, const CheckedStorage<S> &shared)
{
    if constexpr (S::SIZE <= MAX_ORDER_WITHOUT_GROWTH)
        return 0;
    unsigned size = 0;
#pragma unroll
    for (int warp = 0; warp < S::WARPS; warp++)
        size = max(size, shared.largest_of_upper[warp][coords.subwarp]);
    const double largest = from_rough_size<Real<typename S::T>>(size), norm = shared.norms[coords.subwarp];
    if (shared.plain.findings[coords.subwarp] == FOUND_NOT_FINITE)
        return pivot_growth(INFINITY, norm);
    // Most members are spared the division.
    return largest <= norm ? 0 : pivot_growth(largest, norm);
}

// max |P S - L U| / |S|, with the terms in the order that checking/device/growth.h explains. It is seldom needed, so
// it reads A from global memory again and is not unrolled.
template <class S>
__device__ inline double lu_residual(const ThreadCoords<S> &coords, CheckedStorage<S> &shared,
                                     const FactorJob<typename S::T> &job)
{
    using T = typename S::T;
    const int member = coords.subwarp, n = member < coords.members ? job.rows : 0;
    Tile<S> &lu = shared.plain.tile;
    double largest = 0;
#pragma unroll 1
    for (int row = coords.lane; row < n; row += S::LANES) {
        const int source = shared.plain.order[row][member];
        const char *entries = job.a.row(coords.member(), source);
#pragma unroll 1
        for (int col = 0; col < n; col++, entries += job.a.col_stride()) {
            T sum = row <= col ? lu(member, row, col) : T{};
#pragma unroll 1
            for (int k = min(row - 1, col); k >= 0; k--)
                sum = multiply_add(lu(member, row, k), lu(member, k, col), sum);
            const T entry = entry_ldexp(conjugate_if(job.a.conjugated, *reinterpret_cast<const T *>(entries)),
                                        shared.scales.of_row[source][member] + shared.scales.of_col[col][member]);
            largest = worse(largest, pivot_size(entry - sum));
        }
    }
    return subwarp_worst<S::LANES>(largest) / shared.norms[member];
}

} // namespace batched
