// Reducing each row of a scaled matrix, for norms, scales and residuals.
//
// A block takes 16 rows, and 32 threads share each one, laid out so that neighbouring threads read neighbouring memory
// whichever way the matrix runs. Each thread has several loads in flight. The order of a sum depends on nothing but
// the length of the row.
#pragma once

#include "checking/device/column.h"
#include "cuda/checks/checks.h"
#include "cuda/launch.cuh"

template <class T> struct RowSweep {
    static constexpr int ROWS = 16, SLICES = 32, THREADS = ROWS * SLICES;
    static constexpr int IN_FLIGHT = sizeof(T) == 16 ? 4 : 8;

    Matrix<T> a;
    view row_scales, col_scales;

    RowSweep(view matrix, scale_exponents s) : a(matrix), row_scales(s.rows), col_scales(s.cols) {}

    Grid grid() const { return {divide_up(a.rows, ROWS) * a.count, THREADS}; }

    __device__ int line() const { return a.along_rows ? threadIdx.x / SLICES : threadIdx.x % ROWS; }
    __device__ int slice() const { return a.along_rows ? threadIdx.x % SLICES : threadIdx.x / ROWS; }
    __device__ unsigned blocks_a_member() const { return unsigned(divide_up(a.rows, ROWS)); }
    __device__ int64_t member() const { return blockIdx.x / blocks_a_member(); }
    __device__ int64_t row() const { return int64_t(blockIdx.x % blocks_a_member()) * ROWS + line(); }
    __device__ bool delivers() const { return slice() == 0 && row() < a.rows; }

    // Calls visit(entry, scale, column) for this thread's share of its row.
    template <class Visit> __device__ void for_each(Visit visit) const
    {
        if (row() >= a.rows)
            return;
        const T *next = &a.member(member())(row(), slice());
        const int64_t step = SLICES * a.col_stride;
        const column scales = column_of(&col_scales, 0, member());
        const int row_scale = scale_at(column_of(&row_scales, 0, member()), row());
        int64_t col = slice();
        for (; col + (IN_FLIGHT - 1) * SLICES < a.cols; col += IN_FLIGHT * SLICES, next += IN_FLIGHT * step) {
            T entries[IN_FLIGHT];
            int scale[IN_FLIGHT];
#pragma unroll
            for (int k = 0; k < IN_FLIGHT; k++) {
                entries[k] = next[k * step];
                scale[k] = row_scale + scale_at(scales, col + k * SLICES);
            }
#pragma unroll
            for (int k = 0; k < IN_FLIGHT; k++)
                visit(conjugate_if(a.conjugated, entries[k]), scale[k], col + k * SLICES);
        }
#pragma unroll 1
        for (; col < a.cols; col += SLICES, next += step)
            visit(conjugate_if(a.conjugated, *next), row_scale + scale_at(scales, col), col);
    }

    // The whole block calls it. The result is for the threads that deliver.
    __device__ double combine(double mine, bool takes_largest) const
    {
        __shared__ double parts[ROWS][SLICES + 1];
        __syncthreads();
        parts[line()][slice()] = mine;
        __syncthreads();
        for (int k = 1; k < SLICES && slice() == 0; k++)
            mine = takes_largest ? worse(mine, parts[line()][k]) : mine + parts[line()][k];
        return mine;
    }
};

// In double precision, with no arithmetic on the imaginary part of a real entry.
template <class T> __device__ inline auto widened(T x, int scale)
{
    if constexpr (IS_COMPLEX<T>)
        return Complex<double>{widened(x.re, scale), widened(x.im, scale)};
    else
        return scale == 0 ? double(x) : fast_ldexp(double(x), scale);
}
