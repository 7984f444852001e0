// The matrices of a panel step, whose layout is known when it is compiled.
#pragma once

#include "cuda/matrix.cuh"
#include "cuda/ptx/grid.cuh"

// Aligned rows start and end at multiples of 16 bytes.
enum class Layout { COLUMNS, ROWS, ALIGNED_ROWS };

// A matrix whose rows or columns are contiguous, and whose offsets fit 32 bits, which saves registers.
template <class T, Layout LAYOUT> struct Dense {
    static constexpr bool BY_ROWS = LAYOUT != Layout::COLUMNS;
    // The entries of a row that one access takes. L1 needs a clock for each line that an access touches, which bounds
    // the update in f32. In f64 the bound is L2.
    static constexpr int RUN = LAYOUT == Layout::ALIGNED_ROWS ? Pack<T>::SIZE : 1;
    struct alignas(RUN * sizeof(T)) Run {
        T entries[RUN];
    };

    T *data;
    int rows, cols, pitch;

    explicit Dense(view a)
        : data(static_cast<T *>(a.data)), rows(int(a.rows)), cols(int(a.cols)),
          pitch(int(BY_ROWS ? a.row_stride : a.col_stride))
    {
    }

    __device__ T &operator()(int row, int col) const { return data[BY_ROWS ? row * pitch + col : col * pitch + row]; }

    __device__ Run &run(int row, int col) const { return reinterpret_cast<Run &>((*this)(row, col)); }

    __device__ Dense slab(int index) const
    {
        Dense part = *this;
        part.data += int64_t(index) * WARP * (BY_ROWS ? 1 : pitch), part.cols = min(WARP, cols - index * WARP);
        return part;
    }

    // The same, which the compiler takes for a new one. It would otherwise keep an address for each column in a loop.
    __device__ Dense renewed() const
    {
        Dense same = *this;
        same.pitch = kept_in_register(pitch);
        return same;
    }

    __device__ Matrix<T> general() const
    {
        Matrix<T> a{};
        a.data = data, a.rows = rows, a.cols = cols, a.along_rows = BY_ROWS;
        a.row_stride = BY_ROWS ? pitch : 1, a.col_stride = BY_ROWS ? 1 : pitch;
        return a;
    }
};
