// Norms of the matrices in a tile, and their scaling by checking/device/scaling_rules.h. This is work for one warp,
// whose lanes each take the rows, and the columns, with their own numbers.
#pragma once

#include "checking/device/rules.h"
#include "cuda/batched/tile.cuh"

namespace batched {

template <class S> struct ScaleExponents {
    scaling_search search[S::MEMBERS]; // set only where some member's rows are scaled
    int16_t of_row[S::SIZE][S::MEMBERS], of_col[S::SIZE][S::MEMBERS];
    bool scaled[S::MEMBERS], rows_scaled[S::MEMBERS], changed[S::MEMBERS];
};

// The top 32 bits of the size of the larger part. They order as sizes do, with NaN on top.
template <class T> __device__ inline unsigned rough_size(T x)
{
    if constexpr (IS_COMPLEX<T>)
        return max(rough_size(x.re), rough_size(x.im));
    else
        return unsigned(magnitude_bits(x) >> (8 * sizeof(T) - 32));
}

template <class T> __device__ inline int entry_exponent(T x)
{
    if constexpr (IS_COMPLEX<T>)
        return max(entry_exponent(x.re), entry_exponent(x.im));
    else
        return exponent_of(fabs(double(x)));
}

template <class T> __device__ inline T entry_ldexp(T x, int scale)
{
    if constexpr (IS_COMPLEX<T>)
        return {entry_ldexp(x.re, scale), entry_ldexp(x.im, scale)};
    else
        return T(fast_ldexp(x, scale));
}

// Squares overflow only in the inverse of a matrix that is singular to working precision.
template <class T> __device__ inline Real<T> modulus(T x)
{
    if constexpr (IS_COMPLEX<T>)
        return sqrt(fma(x.re, x.re, x.im * x.im));
    else
        return fabs(x);
}

// The number whose rough_size this is. A double keeps 20 bits.
template <class R> __device__ inline R from_rough_size(unsigned size)
{
    if constexpr (sizeof(R) == 4)
        return __uint_as_float(size);
    else
        return __hiloint2double(int(size), 0);
}

// The largest of values that aren't negative, roughly, or NaN if any is.
template <class S, class R> __device__ inline R subwarp_largest(const R (&values)[S::ROWS])
{
    unsigned largest = 0;
#pragma unroll
    for (int r = 0; r < S::ROWS; r++)
        largest = max(largest, rough_size(values[r]));
    return from_rough_size<R>(subwarp_max<S::LANES>(largest));
}

template <int LANES> __device__ inline double subwarp_worst(double value)
{
    return subwarp_reduce<LANES>(value, [](double a, double b) { return worse(a, b); });
}

template <int LANES> __device__ inline int subwarp_signed_max(int value)
{
    return subwarp_reduce<LANES>(value, [](int a, int b) { return max(a, b); });
}

// Calls action(k) for k below n, and a little into the padding.
template <class S, class Action> __device__ inline void in_groups(int n, Action action)
{
    constexpr int GROUP = S::PANEL;
#pragma unroll 1
    for (int first = 0; first < (S::SIZE == GROUP ? GROUP : n); first += GROUP) {
#pragma unroll
        for (int k = 0; k < GROUP; k++)
            action(first + k);
    }
}

// The 1-norm. It calls see(which of the lane's columns, row, entry) on the way.
template <class S, class See>
__device__ inline double one_norm(const ThreadCoords<S> &coords, Tile<S> &tile, int n, See see)
{
    Real<typename S::T> sums[S::ROWS] = {};
    in_groups<S>(n, [&](int row) {
#pragma unroll
        for (int r = 0; r < S::ROWS; r++) {
            const typename S::T entry = tile(coords.subwarp, row, coords.row(r));
            sums[r] += modulus(entry);
            see(r, row, entry);
        }
    });
    double largest = 0;
#pragma unroll
    for (int r = 0; r < S::ROWS; r++)
        largest = worse(largest, coords.row(r) < n ? sums[r] : 0);
    return subwarp_worst<S::LANES>(largest);
}

template <class S> __device__ inline double one_norm(const ThreadCoords<S> &coords, Tile<S> &tile, int n)
{
    return one_norm(coords, tile, n, [](int, int, typename S::T) {});
}

// Multiplies entry (i, j) by 2^(left[i] + right[j]), and shows it to `see`.
template <class S, class Table, class See>
__device__ inline void apply_scales(const ThreadCoords<S> &coords, Tile<S> &tile, int n, const Table &left,
                                    const Table &right, See see)
{
#pragma unroll 1
    for (int i = 0; i < n * S::ROWS; i++) {
        const int row = coords.row(i % S::ROWS), col = i / S::ROWS;
        typename S::T &entry = tile(coords.subwarp, row, col);
        entry = entry_ldexp(entry, left[row][coords.subwarp] + right[col][coords.subwarp]);
        see(entry);
    }
    __syncwarp();
}

// Chooses the scales of the columns or of the rows, given those of the other side. Returns whether any are needed.
template <class S>
__device__ inline bool choose_scales(const ThreadCoords<S> &coords, Tile<S> &tile, ScaleExponents<S> &scales, int n,
                                     bool of_cols, bool wanted)
{
    auto &table = of_cols ? scales.of_col : scales.of_row;
    const auto &others = of_cols ? scales.of_row : scales.of_col;
    int least = -NO_EXPONENT, greatest = NO_EXPONENT;
#pragma unroll 1
    for (int r = 0; r < S::ROWS; r++) {
        const int line = coords.row(r);
        int exponent = NO_EXPONENT;
#pragma unroll 1
        for (int k = 0; k < n; k++) {
            const int found = entry_exponent(of_cols ? tile(coords.subwarp, k, line) : tile(coords.subwarp, line, k));
            exponent = max(exponent, found != NO_EXPONENT ? found + others[k][coords.subwarp] : found);
        }
        least = exponent == NO_EXPONENT ? least : min(least, exponent);
        greatest = max(greatest, exponent);
        table[line][coords.subwarp] = int16_t(line_scale(exponent));
    }
    const bool needed = lines_need_scaling(TYPE_OF<typename S::T>, -subwarp_signed_max<S::LANES>(-least),
                                           subwarp_signed_max<S::LANES>(greatest)) &&
                        wanted;
#pragma unroll
    for (int r = 0; r < S::ROWS; r++)
        if (!needed)
            table[coords.row(r)][coords.subwarp] = 0;
    __syncwarp();
    return needed;
}

// The rare, exact way to scale: rows, then columns. On a later try, some members have their columns scaled before.
template <class S>
__device__ inline void rescale(const ThreadCoords<S> &coords, Tile<S> &tile, ScaleExponents<S> &scales, int n,
                               bool first_try)
{
    enum { PRESCALE, ROWS, COLUMNS };
    if (first_try && coords.lane == 0)
        scales.search[coords.subwarp] = {};
    __syncwarp();
    bool rows_scaled = false, needed = false;
#pragma unroll 1
    for (int step = first_try ? ROWS : PRESCALE; step <= COLUMNS; step++) {
        const bool wanted = step != PRESCALE || scales.search[coords.subwarp].order == COLUMNS_FIRST;
        rows_scaled = needed;
        needed = choose_scales(coords, tile, scales, n, step != ROWS, wanted);
    }
    scales.rows_scaled[coords.subwarp] = rows_scaled;
    scales.scaled[coords.subwarp] = rows_scaled || needed;
    apply_scales(coords, tile, n, scales.of_row, scales.of_col, [](typename S::T) {});
}

// Scales the members that need it, and returns the 1-norm of the result.
template <class S>
__device__ inline double scale_tile(const ThreadCoords<S> &coords, Tile<S> &tile, ScaleExponents<S> &scales, int n,
                                    bool first_try)
{
    using T = typename S::T;
    unsigned row_sizes[S::ROWS] = {}, col_sizes[S::ROWS] = {};
    const double norm = one_norm(coords, tile, n, [&](int r, int k, T entry) {
        col_sizes[r] = max(col_sizes[r], rough_size(entry));
        row_sizes[r] = max(row_sizes[r], rough_size(tile(coords.subwarp, coords.row(r), k)));
    });
    unsigned least = ~0u, greatest = 0;
#pragma unroll
    for (int r = 0; r < S::ROWS; r++) {
        least = coords.row(r) < n ? min(least, min(row_sizes[r], col_sizes[r])) : least;
        greatest = max(greatest, row_sizes[r]);
        scales.of_row[coords.row(r)][coords.subwarp] = scales.of_col[coords.row(r)][coords.subwarp] = 0;
    }
    scales.scaled[coords.subwarp] = scales.rows_scaled[coords.subwarp] = false;
    const auto exponent = [](unsigned size) {
        return sizeof(Real<T>) == 4 ? int(size >> 23) - 127 : int(size >> 20) - 1023;
    };
    const bool uneven = lines_need_scaling(TYPE_OF<T>, exponent(subwarp_min<S::LANES>(least)),
                                           exponent(subwarp_max<S::LANES>(greatest)));
    if (!coords.any_member(uneven))
        return norm;
    rescale(coords, tile, scales, n, first_try);
    return one_norm(coords, tile, n);
}

// Whether the order of scaling may change for some member. All warps of the group get the same answer.
template <class S>
__device__ inline bool may_scale_again(const ThreadCoords<S> &coords, const ScaleExponents<S> &scales, bool first_try)
{
    return !first_try || coords.any_member(scales.rows_scaled[coords.subwarp]);
}

// The whole group calls this where may_scale_again holds, and one warp brings the outcome of this try. Returns whether
// the matrices are to be loaded, scaled and factored again, which gives the members that keep their scales the same
// bits.
template <class S>
__device__ inline bool must_scale_again(const ThreadCoords<S> &coords, ScaleExponents<S> &scales, bool has_outcome,
                                        int32_t finding, double rcond)
{
    const int member = coords.subwarp;
    if (has_outcome && coords.lane == 0)
        scales.changed[member] =
            changes_scaling_order(&scales.search[member], TYPE_OF<typename S::T>, scales.rows_scaled[member], finding,
                                  spoils_result(finding) ? 0 : rcond);
    coords.sync();
    return coords.any_member(scales.changed[member]);
}

} // namespace batched
