// Deals out the columns of a leaf solve, WIDTH a block: first those whose rows are only moved, then those solved for.
#pragma once

#include "cuda/kernels/launch.cuh"

template <class T, int WIDTH> struct Slabs {
    Matrix<T> left, right;
    unsigned on_the_left, in_all;

    Slabs(view left, view right)
        : left(left), right(right), on_the_left(unsigned(divide_up(left.cols, WIDTH))),
          in_all(on_the_left + unsigned(divide_up(right.cols, WIDTH)))
    {
    }

    int64_t blocks() const { return in_all * right.count; }

    __device__ int member() const { return blockIdx.x / in_all; }
    __device__ bool solves() const { return blockIdx.x % in_all >= on_the_left; }

    __device__ Matrix<T> mine() const
    {
        Matrix<T> slab = (solves() ? right : left).member(member());
        const int64_t first = int64_t(blockIdx.x % in_all - (solves() ? on_the_left : 0)) * WIDTH;
        slab.data += first * slab.col_stride;
        slab.cols = smaller(WIDTH, slab.cols - first);
        return slab;
    }
};
