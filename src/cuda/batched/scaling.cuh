// Norms of the matrices in a tile, and their scaling by the rules of checking/device/rules.h. This is work for one
// warp, whose lanes each take the rows, and the columns, with their own numbers.
#pragma once

#include "checking/device/rules.h"
#include "cuda/batched/tile.cuh"

namespace batched {

template <class S> struct ScaleExponents {
    int16_t of_row[S::SIZE][S::MEMBERS], of_col[S::SIZE][S::MEMBERS];
    bool scaled[S::MEMBERS];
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

// Of values that aren't negative, or NaN if any is. Doubles keep 20 bits.
template <class S, class R> __device__ inline R subwarp_largest(const R (&values)[S::ROWS])
{
    unsigned largest = 0;
#pragma unroll
    for (int r = 0; r < S::ROWS; r++)
        largest = max(largest, rough_size(values[r]));
    largest = subwarp_max<S::LANES>(largest);
    if constexpr (sizeof(R) == 4)
        return __uint_as_float(largest);
    else
        return __hiloint2double(int(largest), 0);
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

// Calls see(which of the lane's columns, row, entry) on the way.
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
    return subwarp_reduce<S::LANES>(largest, [](double a, double b) { return worse(a, b); });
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

// The rare, exact way: rows, then the columns of the result.
template <class S>
__device__ inline void rescale(const ThreadCoords<S> &coords, Tile<S> &tile, ScaleExponents<S> &scales, int n)
{
    bool scaled = false;
#pragma unroll 1
    for (int of_cols = 0; of_cols < 2; of_cols++) {
        auto &table = of_cols ? scales.of_col : scales.of_row;
        int least = -NO_EXPONENT, greatest = NO_EXPONENT;
#pragma unroll 1
        for (int r = 0; r < S::ROWS; r++) {
            const int line = coords.row(r);
            int exponent = NO_EXPONENT;
#pragma unroll 1
            for (int k = 0; k < n; k++) {
                const int found =
                    entry_exponent(of_cols ? tile(coords.subwarp, k, line) : tile(coords.subwarp, line, k));
                exponent =
                    max(exponent, of_cols && found != NO_EXPONENT ? found + scales.of_row[k][coords.subwarp] : found);
            }
            least = exponent == NO_EXPONENT ? least : min(least, exponent);
            greatest = max(greatest, exponent);
            table[line][coords.subwarp] = int16_t(line_scale(exponent));
        }
        const bool needed = lines_need_scaling(TYPE_OF<typename S::T>, -subwarp_signed_max<S::LANES>(-least),
                                               subwarp_signed_max<S::LANES>(greatest));
#pragma unroll
        for (int r = 0; r < S::ROWS; r++)
            if (!needed)
                table[coords.row(r)][coords.subwarp] = 0;
        scaled |= needed;
        __syncwarp();
    }
    scales.scaled[coords.subwarp] = scaled;
    apply_scales(coords, tile, n, scales.of_row, scales.of_col, [](typename S::T) {});
}

// Scales the members that need it, and returns the 1-norm of the result.
template <class S>
__device__ inline double scale_tile(const ThreadCoords<S> &coords, Tile<S> &tile, ScaleExponents<S> &scales, int n)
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
    scales.scaled[coords.subwarp] = false;
    const auto exponent = [](unsigned size) {
        return sizeof(Real<T>) == 4 ? int(size >> 23) - 127 : int(size >> 20) - 1023;
    };
    const bool uneven = lines_need_scaling(TYPE_OF<T>, exponent(subwarp_min<S::LANES>(least)),
                                           exponent(subwarp_max<S::LANES>(greatest)));
    if (!__any_sync(ALL_LANES, uneven && coords.subwarp < coords.members))
        return norm;
    rescale(coords, tile, scales, n);
    return one_norm(coords, tile, n);
}

} // namespace batched
