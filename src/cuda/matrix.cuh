// A view with its type, as kernels take it.
#pragma once

#include "base/view.h"
#include "cuda/number.cuh"

template <class T> struct Matrix {
    T *data;
    int64_t rows, cols, count;
    int64_t row_stride, col_stride, batch_stride;
    bool conjugated, along_rows;

    Matrix() = default;

    explicit Matrix(view a)
        : data(static_cast<T *>(a.data)), rows(a.rows), cols(a.cols), count(a.count), row_stride(a.row_stride),
          col_stride(a.col_stride), batch_stride(a.batch_stride), conjugated(is_conjugated(a)),
          along_rows(runs_along_rows(a))
    {
    }

    __device__ Matrix member(int64_t index) const
    {
        Matrix one = *this;
        one.data += index * batch_stride;
        return one;
    }

    // The entry as it is stored.
    __device__ T &operator()(int64_t row, int64_t col = 0) const { return data[row * row_stride + col * col_stride]; }

    // The entry as the view means it.
    __device__ T value(int64_t row, int64_t col = 0) const { return conjugate_if(conjugated, (*this)(row, col)); }
};
