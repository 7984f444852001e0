// Reducing each row of a scaled matrix, for norms, scales and residuals.
//
// The rows of all members are dealt out together, so that small members fill a block too. Up to 32 threads share a row,
// laid out so that neighbouring threads read neighbouring memory whichever way the matrix runs. Each thread has several
// loads in flight. The order of a sum depends on nothing but the length of the row.
#pragma once

#include "checking/device/column.h"
#include "cuda/checks/checks.h"
#include "cuda/launch.cuh"

template <class T> struct RowSweep {
    static constexpr int THREAD_BITS = 9, THREADS = 1 << THREAD_BITS, IN_FLIGHT = 64 / sizeof(T);

    Matrix<T> a;
    view row_scales, col_scales;
    int slice_bits; // log2 of the threads that share a row
    // These are set by start().
    int line, slice;
    int64_t member, row;

    RowSweep(view matrix, scale_exponents s)
        : a(matrix), row_scales(s.rows), col_scales(s.cols), slice_bits(a.cols <= 8     ? 0
                                                                        : a.cols <= 32  ? 2
                                                                        : a.cols <= 512 ? 3
                                                                                        : 5)
    {
    }

    Grid grid() const { return {divide_up(a.rows * a.count, THREADS >> slice_bits), THREADS}; }

    __device__ void start()
    {
        const int line_bits = THREAD_BITS - slice_bits;
        line = a.along_rows ? threadIdx.x >> slice_bits : threadIdx.x & ((1 << line_bits) - 1);
        slice = a.along_rows ? threadIdx.x & ((1 << slice_bits) - 1) : threadIdx.x >> line_bits;
        const int64_t index = (int64_t(blockIdx.x) << line_bits) + line;
        member = index / a.rows, row = index - member * a.rows;
    }

    __device__ bool is_inside() const { return member < a.count; }
    __device__ bool delivers() const { return slice == 0 && is_inside(); }

    // Calls visit(entry, scale, column) for this thread's share of its row, which must be inside.
    template <class Visit> __device__ void for_each(Visit visit) const
    {
        const T *next = &a.member(member)(row, slice);
        const int slices = 1 << slice_bits;
        const int64_t step = slices * a.col_stride;
        const column scales = column_of(&col_scales, 0, member);
        const int row_scale = scale_at(column_of(&row_scales, 0, member), row);
#pragma unroll 1
        for (int64_t first = slice; first < a.cols; first += IN_FLIGHT * slices) {
            const int left = int(smaller(a.cols - first, INT32_MAX));
            const int32_t *const own_scales = static_cast<const int32_t *>(scales.data);
            T entries[IN_FLIGHT];
#pragma unroll
            for (int k = 0; k < IN_FLIGHT; k++, next += step)
                entries[k] = k * slices < left ? *next : T{};
#pragma unroll
            for (int k = 0; k < IN_FLIGHT; k++) {
                if (k % 4 == 0 && k * slices >= left)
                    break;
                if (const int64_t col = first + k * slices; k * slices < left)
                    visit(conjugate_if(a.conjugated, entries[k]), row_scale + (own_scales ? own_scales[col] : 0), col);
            }
        }
    }

    // The whole block calls it. The result is for the threads that deliver.
    __device__ double combine(double mine, bool takes_largest) const
    {
        __shared__ double parts[THREADS + WARP];
        const int pitch = (THREADS >> slice_bits) + 1;
        if (slice_bits == 0)
            return mine;
        __syncthreads();
        parts[slice * pitch + line] = mine;
        __syncthreads();
        for (int k = 1; k < 1 << slice_bits && slice == 0; k++)
            mine = takes_largest ? worse(mine, parts[k * pitch + line]) : mine + parts[k * pitch + line];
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
