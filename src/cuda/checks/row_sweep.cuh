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
    static constexpr int THREAD_BITS = 9, THREADS = 1 << THREAD_BITS;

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
    template <int BYTES_IN_FLIGHT = 64, class Visit> __device__ void for_each(Visit visit) const
    {
        Cursor at{&a.member(member)(row, slice), static_cast<const int32_t *>(column_of(&col_scales, 0, member).data),
                  slice, scale_at(column_of(&row_scales, 0, member), row)};
        take_batches<BYTES_IN_FLIGHT / sizeof(T)>(at, visit);
        if constexpr (BYTES_IN_FLIGHT / sizeof(T) > 4)
            take_batches<4>(at, visit);
        take_batches<1>(at, visit);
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

  private:
    struct Cursor {
        const T *entry;
        const int32_t *scales; // or null
        int64_t col;
        int row_scale;
    };

    // Most matrices have no scales, and their batches are spared the arithmetic on them.
    template <int SIZE, class Visit> __device__ void take_batches(Cursor &at, Visit visit) const
    {
        const int slices = 1 << slice_bits;
        const int64_t step = slices * a.col_stride;
#pragma unroll 1
        for (; at.col + (SIZE - 1) * slices < a.cols; at.col += SIZE * slices) {
            T entries[SIZE];
#pragma unroll
            for (int k = 0; k < SIZE; k++, at.entry += step)
                entries[k] = conjugate_if(a.conjugated, *at.entry);
            int any_scale = at.row_scale;
#pragma unroll
            for (int k = 0; k < SIZE && at.scales; k++)
                any_scale |= (at.scales + at.col)[k * slices];
            if (any_scale == 0) {
#pragma unroll
                for (int k = 0; k < SIZE; k++)
                    visit(entries[k], 0, at.col + k * slices);
            } else {
#pragma unroll
                for (int k = 0; k < SIZE; k++)
                    visit(entries[k], at.row_scale + (at.scales ? (at.scales + at.col)[k * slices] : 0),
                          at.col + k * slices);
            }
        }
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
